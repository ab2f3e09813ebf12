package search

import (
	"context"

	"github.com/kxray/kxray/source/graph"
)

// Compiled is an [Options.Keep] for what one kernel compiles. The view is from
// [graph.Index.For]. What its configuration does not decide is kept, and marked Uncertain.
func Compiled(ctx context.Context, view *graph.Index) func(*Hit) (bool, error) {
	return func(hit *Hit) (bool, error) {
		defs, err := view.Definitions(ctx, hit.Path+":"+hit.String())
		for _, d := range defs {
			if d.Line == hit.Line {
				hit.Uncertain = d.Uncertain
				return true, nil
			}
		}
		return false, err
	}
}
