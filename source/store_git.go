package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kxray/kxray/internal/git"
)

func openRevision(ctx context.Context, name, repo, rev string) (*Tree, error) {
	blobs, err := git.ListTree(ctx, repo, rev)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	objects, err := git.OpenObjects(ctx, repo)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := newListedStore(objects.Close)
	for _, b := range blobs {
		if !fs.ValidPath(b.Path) {
			continue
		}
		e := listedEntry{entry: entry{size: b.Size}, load: func() ([]byte, error) { return objects.Read(b.ID) }}
		if b.IsLink && b.Size <= MaxFileSize {
			target, err := e.load()
			if err != nil {
				return nil, errors.Join(fmt.Errorf("%s: %s: %w", name, b.Path, err), s.close())
			}
			e.mode, e.target = fs.ModeSymlink, string(target)
		}
		s.add(b.Path, e)
	}
	return newTree(name, s), nil
}
