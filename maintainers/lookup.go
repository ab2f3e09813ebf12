package maintainers

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/kxray/kxray/source"
)

// A Match is a line of a section that applies to a path or a text.
type Match struct {
	Section *Section
	Tag     Tag    // Files, NameRegex or Keyword; from Explain also Excluded
	Pattern string // as written
	Line    int    // in MAINTAINERS

	// Depth says how specific an F: or X: pattern is: the number of its parts,
	// or -1 if it starts with a star. It is 0 for N: and K:.
	Depth int

	// Text is the line in which a K: pattern matched, trimmed.
	Text string
}

// Lookup lists every section that covers a path, in file order, each with the
// deepest of its lines that matched. The path counts from the top of the tree and
// need not exist; a directory's ends in a slash.
func (b *Book) Lookup(path string) []Match {
	all := b.Explain(path)
	best := all[:0]
	for len(all) > 0 {
		deepest, excluded := all[0], false
		for ; len(all) > 0 && all[0].Section == deepest.Section; all = all[1:] {
			excluded = excluded || all[0].Tag == Excluded
			if all[0].Depth > deepest.Depth {
				deepest = all[0]
			}
		}
		if !excluded {
			best = append(best, deepest)
		}
	}
	return best
}

// Specific is [Book.Lookup] without the catch-all, and with the deepest match first.
func (b *Book) Specific(path string) []Match {
	matches := slices.DeleteFunc(b.Lookup(path), func(m Match) bool { return m.Section.IsCatchAll() })
	slices.SortStableFunc(matches, func(x, y Match) int { return cmp.Compare(y.Depth, x.Depth) })
	return matches
}

// Exclusions lists the X: lines that take a path from a section which would otherwise cover it.
func (b *Book) Exclusions(path string) []Match {
	if !slices.ContainsFunc(b.paths().excluded, func(r *globRule) bool { return r.coversIn(b.tree, path) }) {
		return nil
	}
	var found []Match
	all := b.Explain(path)
	for _, x := range all {
		if x.Tag == Excluded && slices.ContainsFunc(all, func(m Match) bool { return m.Section == x.Section && m.Tag != Excluded }) {
			found = append(found, x)
		}
	}
	return found
}

// Explain lists every F:, N: and X: line that matches a path, in file order.
// A section covers the path if it has a line here and none of them is an X:.
func (b *Book) Explain(path string) []Match {
	index := b.paths()
	matches := make([]Match, 0, 4)
	for end := 0; ; {
		for r := index.globs[path[:end]]; r != nil; r = r.next {
			if r.coversIn(b.tree, path) {
				matches = append(matches, newMatch(r.section, r.field, r.depth()))
			}
		}
		next := strings.IndexByte(path[end:], '/')
		if next < 0 {
			break
		}
		end += next + 1
	}
	h, pairs := haystack{text: path}, pairsOf(path)
	for _, r := range index.names {
		if pairs.hasAll(&r.pairs) && r.mayMatch(&h) && r.plain().MatchString(path) {
			matches = append(matches, newMatch(r.section, r.field, 0))
		}
	}
	slices.SortFunc(matches, func(x, y Match) int { return cmp.Compare(x.Line, y.Line) })
	return matches
}

func newMatch(s *Section, f *Field, depth int) Match {
	return Match{Section: s, Tag: f.Tag, Pattern: f.Value, Line: f.Line, Depth: depth}
}

// A pathIndex files each glob under the last directory that it spells out, so a
// lookup visits only those filed under the path's own directories.
type pathIndex struct {
	globs    map[string]*globRule // each the first of a chain
	excluded []*globRule          // the X: lines among them
	names    []*exprRule
}

func (b *Book) indexPaths() *pathIndex {
	index := &pathIndex{globs: make(map[string]*globRule, len(b.Sections)), names: b.exprRules(NameRegex)}
	for _, s := range b.Sections {
		for i, f := range s.Fields {
			if f.Tag == Files || f.Tag == Excluded {
				r := &globRule{glob: newGlob(f.Value), section: s, field: &s.Fields[i]}
				dir := r.text[:strings.LastIndexByte(r.text[:r.literal], '/')+1]
				r.next, index.globs[dir] = index.globs[dir], r
				if f.Tag == Excluded {
					index.excluded = append(index.excluded, r)
				}
			}
		}
	}
	return index
}

// A globRule is an F: or X: line.
type globRule struct {
	glob
	section *Section
	field   *Field
	next    *globRule // under the same directory

	// Asking the tree about every pattern would cost more than all the rest of a lookup.
	ask          sync.Once
	isDir, known bool
}

// coversIn is covers with the slash added that a directory of the tree gets.
func (r *globRule) coversIn(tree *source.Tree, path string) bool {
	// Paths share long starts, so the last letter tells most of them apart.
	if n := r.literal; n > len(path) || n > 0 && path[n-1] != r.text[n-1] || path[:n] != r.text[:n] {
		return false
	}
	if !r.mayNameDir() {
		return r.covers(path)
	}
	r.ask.Do(func() {
		if tree != nil {
			info, err := tree.Stat(r.text)
			r.isDir, r.known = info.IsDir, err == nil || errors.Is(err, fs.ErrNotExist)
		}
	})
	below := strings.HasPrefix(path[len(r.text):], "/")
	if r.isDir || !r.known && below {
		return below
	}
	return r.covers(path)
}
