package refcheck

import (
	"fmt"

	"github.com/kxray/kxray/source/symbols"
)

// A newcomer is a definition whose name its file did not have before.
type newcomer struct {
	symbols.Definition
	file  *kernelFile
	grams []uint64
}

func (u upgrader) newcomers(name string) []newcomer {
	return u.arrivals.Get(name, func() []newcomer {
		after, earlier := u.to.open(name), u.from.open(name)
		if after.err != nil {
			return nil
		}
		var all []newcomer
		for _, d := range after.unit().Definitions {
			if earlier.err != nil || len(earlier.unit().Lookup(d.Name)) == 0 {
				all = append(all, newcomer{d, after.kernelFile, after.grams(d)})
			}
		}
		return all
	})
}

// guessRename looks in some files for a new definition that is much like the lost one.
func (u upgrader) guessRename(m *Move, files []string) {
	before := u.from.open(m.Citation.Path)
	was, ok := before.holder(m.Old)
	if !ok {
		return
	}
	want := before.grams(was)
	best, bestLikeness := newcomer{}, likeEnoughToBeRenamed
	for _, name := range files {
		for _, is := range u.newcomers(name) {
			alike := similarity(want, is.grams)
			if is.Kind != was.Kind || alike <= bestLikeness || len(before.unit().Lookup(is.Name)) > 0 {
				continue
			}
			// Where the code says little, the names must be alike too.
			if len(want) < fewTokens {
				alike = min(alike, 0.4+similarity(nameParts(was.Name), nameParts(is.Name)))
			}
			if alike > bestLikeness {
				best, bestLikeness = is, alike
			}
		}
	}
	if best.file == nil {
		return
	}
	m.Path, m.Line, m.Definition = best.file.Path, best.Line, &best.Definition
	m.compare(before.kernelFile, best.file)
	m.Outcome, m.Renamed = OutcomeRenamed, best.String()
	m.Reason = fmt.Sprintf("%s is gone from %s, and was probably renamed to %s at %s (%.0f%% alike)", was, m.Citation.Path, m.Renamed, best.file.place(best.Line), 100*bestLikeness)
}
