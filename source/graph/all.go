package graph

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/ifexpr"
	"github.com/kxray/kxray/internal/suggest"
)

// A FileDefinitions is what one file defines.
type FileDefinitions struct {
	Path        string
	Hash        uint64 // of the file's content
	Definitions []Definition
}

// Files yields the definitions of every file that is compiled, by path. It ends after an error.
func (x *Index) Files(ctx context.Context) iter.Seq2[FileDefinitions, error] {
	return func(yield func(FileDefinitions, error) bool) {
		q := x.query(ctx)
		for _, e := range q.catalogue().entries {
			clear(q.records)
			file := FileDefinitions{Path: e.path, Hash: e.hash}
			if q.filter != nil && q.ruledOut(e.slot) {
				continue
			}
			r := q.recordOf(Definition{slot: e.slot})
			if q.compiled(r) == ifexpr.False {
				continue
			}
			file.Definitions = make([]Definition, 0, len(r.defs))
			for i := range r.defs {
				if d, ok := q.definition(r, int32(i)); ok {
					file.Definitions = append(file.Definitions, d)
				}
			}
			if q.err != nil {
				break
			}
			slices.SortStableFunc(file.Definitions, func(a, b Definition) int { return a.StartLine - b.StartLine })
			if !yield(file, nil) {
				return
			}
		}
		if q.err != nil {
			yield(FileDefinitions{}, q.err)
		}
	}
}

// Closest returns a defined name that is one slip of the keyboard from a symbol's, or "".
func (x *Index) Closest(ctx context.Context, symbol string) (string, error) {
	q := x.query(ctx)
	name := parseSymbol(symbol).name
	var found []string
	for _, other := range slips(name) {
		if other != "" && other != name && len(q.named(other)) > 0 {
			found = append(found, other)
		}
	}
	return suggest.Closest(name, slices.Values(found)), q.err
}

// slips returns the names that are one edit away, in lower case.
func slips(name string) []string {
	const letters, longest = "abcdefghijklmnopqrstuvwxyz_", 48
	all := []string{strings.ToLower(name), strings.ToUpper(name), "__" + name}
	for i := 0; i <= len(name) && len(name) <= longest; i++ {
		before, after := name[:i], name[min(i+1, len(name)):]
		all = append(all, before+after)
		if after != "" {
			all = append(all, before+after[:1]+name[i:i+1]+after[1:])
		}
		for _, c := range letters {
			all = append(all, before+string(c)+after, before+string(c)+name[i:])
		}
	}
	return all
}
