package refcheck

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/parallel"
	"github.com/kxray/kxray/kconfig"
	"github.com/kxray/kxray/source/symbols"
)

// How alike two definitions must be, from 0 to 1, to be taken for one.
const (
	likeEnoughToHaveMoved = 0.3 // it has the same name, and is new in its file
	likeEnoughToBeRenamed = 0.7
)

// maxHomes is the most files of one name, or that define one name, that are looked into.
const maxHomes = 200

// follow looks all over the new tree for the code that has left its file.
func (u upgrader) follow(ctx context.Context, moves []Move, finder symbols.Finder) error {
	var lost []*Move
	var names, options []string
	for i := range moves {
		if m := &moves[i]; m.Outcome == OutcomeGone {
			lost = append(lost, m)
			if name := u.lostName(m); name != "" && kconfig.IsFileName(m.Citation.Path) {
				options = append(options, name)
			} else if name != "" {
				names = append(names, name)
			}
		}
	}
	if len(lost) == 0 {
		return nil
	}
	slices.Sort(names)
	homes, err := finder(ctx, slices.Compact(names))
	if err != nil {
		return err
	}
	optionHomes, err := kconfigFinder(ctx, u.to.tree, options)
	if err != nil {
		return err
	}
	files, err := u.to.tree.Files()
	if err != nil {
		return err
	}
	namesakes := map[string][]string{}
	for _, name := range files {
		namesakes[path.Base(name)] = append(namesakes[path.Base(name)], name)
	}
	err = parallel.Each(ctx, lost, func(m *Move) {
		candidates := homes[u.lostName(m)]
		if kconfig.IsFileName(m.Citation.Path) {
			candidates = optionHomes[u.lostName(m)]
		}
		if u.lostName(m) == "" && u.to.open(m.Citation.Path).err != nil {
			candidates = namesakes[path.Base(m.Citation.Path)]
		}
		u.relocate(m, candidates)
	})
	if err != nil {
		return err
	}

	// A renamed definition is looked for in its file, and wherever its neighbours went.
	wentTo := map[string][]string{}
	for _, m := range lost {
		if from := m.Citation.Path; m.Outcome != OutcomeGone && !slices.Contains(wentTo[from], m.Path) {
			wentTo[from] = append(wentTo[from], m.Path)
		}
	}
	return parallel.Each(ctx, lost, func(m *Move) {
		if from := m.Citation.Path; m.Outcome == OutcomeGone {
			u.guessRename(m, append([]string{from}, wentTo[from]...))
		}
	})
}

// lostName is the name of the definition that a citation was in, or "".
func (u upgrader) lostName(m *Move) string {
	if was, ok := u.from.open(m.Citation.Path).holder(m.Old); ok {
		return was.Name
	}
	return symbols.ParseQuery(m.Citation.Symbol).Name
}

// relocate looks for a lost citation's code in the candidate files.
func (u upgrader) relocate(m *Move, candidates []string) {
	from := path.Clean(m.Citation.Path)
	before := u.from.open(from)
	was, hadDefinition := before.holder(m.Old)
	// tools/ keeps copies of kernel code, and code does not move between the two.
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(name string) bool {
		return name == from || strings.HasPrefix(name, "tools/") != strings.HasPrefix(from, "tools/")
	})

	var same, similar []Move
	var likeness []float64
	for _, name := range candidates[:min(len(candidates), maxHomes)] {
		after, earlier := u.to.open(name), u.from.open(name)
		found := Move{Result: after.recheck(m.Old, name), Old: m.Old}
		if found.Status == OK || found.Status == Unconfirmed && m.Old.Line > 0 {
			// A copy that was there all along is not where this one went.
			if copied := earlier.recheck(m.Old, name); copied.Status != OK && copied.Status != Unconfirmed {
				same = append(same, found)
			}
			continue
		}
		if !hadDefinition || after.err != nil {
			continue
		}
		if is, ok := counterpart(before.kernelFile, was, after.kernelFile); ok {
			alike := similarity(before.grams(was), after.grams(is))
			if earlier.err == nil {
				if prior, ok := counterpart(before.kernelFile, was, earlier.kernelFile); ok && alike <= similarity(before.grams(was), earlier.grams(prior))+0.1 {
					continue // a namesake, and no more like the lost one than it always was
				}
			}
			if found.Status != Changed {
				found.Line, found.Definition = is.Line, &is
			}
			// A header's stub can be more like the old code than what that has grown into.
			if path.Ext(name) == path.Ext(from) {
				alike += 0.2
			}
			similar, likeness = append(similar, found), append(likeness, alike)
		}
	}

	switch {
	case len(same) == 1 && len(candidates) <= maxHomes:
		*m = same[0]
		m.Outcome = OutcomeRelocated
		m.Result = m.verdict(Relocated, "path", "%s has moved, unchanged, from %s to %s:%d", m.Citation.subject(), from, m.Path, m.Line)
	case len(same) > 0:
		var places []string
		for _, found := range same[:min(len(same), maxListed)] {
			places = append(places, fmt.Sprintf("%s:%d", found.Path, found.Line))
		}
		m.Outcome = OutcomeAmbiguous
		m.Result = m.verdict(Ambiguous, "path", "%s has left %s, and is unchanged in each of %s; set path to the one that you mean", m.Citation.subject(), from, strings.Join(places, ", "))
	case len(similar) == 1 || len(similar) > 1 && slices.Max(likeness) >= likeEnoughToHaveMoved:
		*m = similar[slices.Index(likeness, slices.Max(likeness))]
		m.compare(before.kernelFile, u.to.open(m.Path).kernelFile)
		what := "code"
		if m.Outcome == OutcomeSignature {
			what = "signature"
		}
		m.Key, m.Reason = "path", fmt.Sprintf("%s has moved from %s to %s:%d, and its %s has changed", was, from, m.Path, m.Line, what)
	case len(candidates) > 0 && u.lostName(m) != "":
		m.Reason = fmt.Sprintf("%s; another %s is in %s", strings.TrimSuffix(m.Reason, "?"), u.lostName(m), strings.Join(candidates[:min(len(candidates), 3)], ", "))
	}
}

// guessRename looks in some files for a new definition that is much like the lost one.
func (u upgrader) guessRename(m *Move, files []string) {
	before := u.from.open(m.Citation.Path)
	was, ok := before.holder(m.Old)
	if !ok {
		return
	}
	want := before.grams(was)
	best, bestFile, bestLikeness := symbols.Definition{}, opened{}, likeEnoughToBeRenamed
	for _, name := range files {
		after, earlier := u.to.open(name), u.from.open(name)
		if after.err != nil {
			continue
		}
		for _, is := range after.unit().Definitions {
			if is.Kind != was.Kind || len(before.unit().Lookup(is.Name)) > 0 || earlier.err == nil && len(earlier.unit().Lookup(is.Name)) > 0 {
				continue
			}
			// Short definitions all look alike, so there the names must too.
			alike := similarity(want, after.grams(is))
			if len(want) < 20 {
				alike = min(alike, 0.4+similarity(nameParts(was.Name), nameParts(is.Name)))
			}
			if alike > bestLikeness {
				best, bestFile, bestLikeness = is, after, alike
			}
		}
	}
	if best.Name == "" {
		return
	}
	m.Path, m.Line, m.Definition = bestFile.Path, best.Line, &best
	m.compare(before.kernelFile, bestFile.kernelFile)
	m.Outcome, m.Renamed = OutcomeRenamed, best.String()
	m.Reason = fmt.Sprintf("%s is gone from %s, and was probably renamed to %s at %s (%.0f%% alike)", was, m.Citation.Path, best, bestFile.place(best.Line), 100*bestLikeness)
}
