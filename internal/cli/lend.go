package cli

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/graph"
)

// lendIndex lets the suite use the tree's index, if it has one, until release is
// called. Most runs ask it nothing, so it is brought up to date only on first use.
func (a *app) lendIndex(cfg *kxray.Config, tree *source.Tree) (release func()) {
	if tree.Err() != nil || a.cache().Dir == "" {
		return func() {}
	}
	index, err := graph.Open(tree, a.cache().Dir)
	if err != nil {
		return func() {}
	}
	var mu sync.Mutex
	fresh := false
	refresh := func(ctx context.Context, rebuild bool) error {
		updated, _, err := a.updateIndex(ctx, tree, rebuild)
		if err == nil {
			_ = index.Close()
			index, fresh = updated, true
		}
		return err
	}
	cfg.Index = func(ctx context.Context, names []string) (map[string][]string, error) {
		mu.Lock()
		defer mu.Unlock()
		if !fresh {
			if err := refresh(ctx, false); err != nil {
				return nil, err
			}
		}
		found, err := definers(ctx, index, names)
		if errors.Is(err, graph.ErrDamaged) && refresh(ctx, true) == nil {
			return definers(ctx, index, names)
		}
		return found, err
	}
	return func() { _ = index.Close() }
}

func definers(ctx context.Context, index *graph.Index, names []string) (map[string][]string, error) {
	found := map[string][]string{}
	for _, name := range names {
		// A bare name stands for a struct only where nothing else has it.
		for _, symbol := range []string{name, "struct " + name, "union " + name, "enum " + name} {
			defs, err := index.Definitions(ctx, symbol)
			if err != nil {
				return nil, err
			}
			for _, d := range defs {
				found[name] = append(found[name], d.Path)
			}
		}
		slices.Sort(found[name])
		found[name] = slices.Compact(found[name])
	}
	return found, nil
}
