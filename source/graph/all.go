package graph

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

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

// eachRecord calls do on all cores.
func (x *Index) eachRecord(ctx context.Context, do func(worker int, r *record)) error {
	return inParallel(ctx, x.slotCount(), func(worker, slot int) error {
		if !x.live(slot) {
			return nil
		}
		r, err := x.record(slot)
		if err == nil {
			do(worker, r)
		}
		return x.noted(err)
	})
}

// Counts says how often each name of a tree is referred to.
type Counts struct{ byKey map[uint64]count }

type count struct{ callers, users int32 }

// countKey tells apart a tag, any other name, and a name that is one file's own.
func countKey(name string, tag bool, ownFile string) uint64 {
	return xxh3.HashStringSeed(name, xxh3.HashString(ownFile)+uint64(flag(tag, 1)))
}

// Counts counts the references of the whole tree in one pass, for ranking. They
// go by name, but for what is private to a .c file, and take no account of
// macros' bodies or of a configuration.
func (x *Index) Counts(ctx context.Context) (*Counts, error) {
	parts := make([]map[uint64]count, runtime.GOMAXPROCS(0))
	for i := range parts {
		parts[i] = map[uint64]count{}
	}
	err := x.eachRecord(ctx, func(worker int, r *record) { r.count(parts[worker]) })
	for _, part := range parts[1:] {
		for key, c := range part {
			sum := parts[0][key]
			parts[0][key] = count{sum.callers + c.callers, sum.users + c.users}
		}
	}
	return &Counts{parts[0]}, err
}

func (r *record) count(counts map[uint64]count) {
	private := make([][2]string, len(r.names)) // as another name, and as a tag
	for _, s := range r.defs {
		if d := (Definition{Kind: storedKinds[s.kind], Static: s.static, Path: r.path}); d.ownFile() != "" {
			private[s.name][flag(d.Kind.IsTag(), 1)] = r.path
		}
	}
	var refs []ref
	for name := range int32(len(r.names)) {
		refs = r.appendRefs(refs[:0], name)
		var sums [2]count
		lastCaller, lastUser := int32(-1), [2]int32{-1, -1}
		for _, one := range refs {
			tag := flag(one.kind == refTag, 1)
			if one.kind <= refFill && one.owner != lastUser[tag] {
				sums[tag].users, lastUser[tag] = sums[tag].users+1, one.owner
			}
			if one.kind == refCall && one.owner != lastCaller {
				sums[0].callers, lastCaller = sums[0].callers+1, one.owner
			}
		}
		for tag, c := range sums {
			if c.users > 0 {
				key := countKey(r.name(name), tag == 1, private[name][tag])
				sum := counts[key]
				counts[key] = count{sum.callers + c.callers, sum.users + c.users}
			}
		}
	}
}

// ownFile is the definition's file if no other can see it, and else "".
func (d *Definition) ownFile() string {
	if isHeader(d.Path) || linked(d) {
		return ""
	}
	return d.Path
}

// Of returns how many definitions call d, and how many name it in any way.
func (c *Counts) Of(d Definition) (callers, users int) {
	n := c.byKey[countKey(d.Name, d.Kind.IsTag(), d.ownFile())]
	return int(n.callers), int(n.users)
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
