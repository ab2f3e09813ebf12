package syscalls

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/suggest"
	"github.com/kxray/kxray/source"
)

// The errors of lookups. Test for them with [errors.Is]. Where a partial tree or an
// excerpt may be the cause of a miss, the error is [source.ErrNotInCorpus] instead.
var (
	ErrNotFound    = errors.New("no such system call")
	ErrAmbiguous   = errors.New("differs between ABIs")
	ErrUnknownArch = errors.New("no such architecture")
	ErrUnknownABI  = errors.New("no such ABI")
)

// A Table is the system calls of one architecture. It must not be changed.
type Table struct {
	Arch    string
	ABIs    []string // the usual one first
	Calls   []Call   // by number; a call that ABIs share is here once
	Partial bool     // part of it is an excerpt, or is missing from a partial tree

	views [][]Call // for each ABI, all its calls
}

// A row is a line of a table, or what a header says of one call.
type row struct {
	index             int
	group             string // the second column
	name              string
	entry, compat     string
	noReturn, private bool
	path              string
	line              int
}

func (a architecture) call(b abi, r row, v source.Version) Call {
	c := Call{
		Arch: a.name, ABI: b.name, Number: b.base + r.index, Name: r.name, Entry: r.entry, Compat: r.compat, Base: b.base, Bit: b.bit,
		NoReturn: r.noReturn, Private: r.private, Path: r.path, Line: r.line,
	}
	reached := []string{r.entry}
	switch b.runs {
	case either:
		reached = slices.Compact([]string{r.entry, r.compat})
	case compatOnly:
		reached = []string{cmp.Or(r.compat, r.entry)}
	}
	for _, entry := range slices.DeleteFunc(reached, isStub) {
		wrapper := a.wrapperFor(b, v)
		c.Handlers = append(c.Handlers, Handler{Entry: entry, Symbol: wrapper + strings.TrimPrefix(entry, wrapper)})
	}
	c.Reserved = c.Handlers == nil && !c.Private
	return c
}

// newTable takes the rows of each ABI, and leaves out an ABI that has none.
func newTable(a architecture, rows map[string][]row, v source.Version) *Table {
	t := &Table{Arch: a.name}
	for _, b := range a.abis {
		var view []Call
		for _, r := range rows[b.name] {
			view = append(view, a.call(b, r, v))
		}
		if view != nil {
			slices.SortStableFunc(view, byNumber)
			t.ABIs, t.views = append(t.ABIs, b.name), append(t.views, view)
		}
	}
	t.merge()
	return t
}

func byNumber(a, b Call) int { return cmp.Compare(a.Number, b.Number) }

// merge fills in Calls from the views.
func (t *Table) merge() {
	type origin struct {
		path, name, entry string
		line              int
	}
	position, sharers := map[origin]int{}, map[int]int{}
	for _, c := range slices.Concat(t.views...) {
		key := origin{c.Path, c.Name, c.Entry, c.Line}
		i, shared := position[key]
		if !shared {
			position[key] = len(t.Calls)
			t.Calls = append(t.Calls, c)
			continue
		}
		first := &t.Calls[i]
		first.ABI, first.Reserved = "nospu", first.Reserved && c.Reserved
		if sharers[i]++; sharers[i] == len(t.views)-1 {
			first.ABI = commonABI
		}
		for _, h := range c.Handlers {
			if !slices.ContainsFunc(first.Handlers, func(had Handler) bool { return had.Symbol == h.Symbol }) {
				first.Handlers = append(slices.Clip(first.Handlers), h)
			}
		}
	}
	slices.SortStableFunc(t.Calls, byNumber)
}

// ABI returns the table as the programs of one ABI see it.
func (t *Table) ABI(name string) (*Table, error) {
	i := slices.Index(t.ABIs, strings.ToLower(name))
	if i < 0 {
		has := strings.Join(t.ABIs, ", ")
		if t.Arch == "arm64" {
			has += "; its 32-bit programs are under the architecture aarch32"
		}
		return nil, fmt.Errorf("%s: %w; %s has %s", name, t.miss(ErrUnknownABI), t.Arch, has)
	}
	return &Table{Arch: t.Arch, ABIs: t.ABIs[i : i+1], Calls: t.views[i], Partial: t.Partial, views: t.views[i : i+1]}, nil
}

func (t *Table) miss(err error) error {
	if t.Partial {
		return source.ErrNotInCorpus
	}
	return err
}

// Named lists the calls of a name, such as "write". If there are none, it takes
// the name as that of an entry point, a kallsyms symbol, or a macro such as __NR_write.
func (t *Table) Named(name string) []Call { return named(t.Calls, name) }

func named(calls []Call, name string) []Call {
	bare := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSuffix(name, "()"), "__NR_"), "SYS_")
	if found := filter(calls, func(c Call) bool { return c.Name == bare }); found != nil {
		return found
	}
	return filter(calls, func(c Call) bool {
		return slices.ContainsFunc(c.Handlers, func(h Handler) bool { return h.Entry == bare || h.Symbol == bare })
	})
}

func filter(calls []Call, keep func(Call) bool) []Call {
	var kept []Call
	for _, c := range calls {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Numbered lists the calls that have a number. It knows each ABI's base and bit,
// so 0x900004 is arm's write under oabi, and 0x40000001 is x86_64's under x32.
func (t *Table) Numbered(n int) []Call {
	if found := filter(t.Calls, func(c Call) bool { return c.Number == n }); found != nil {
		return found
	}
	return filter(slices.Concat(t.views...), func(c Call) bool { return c.Number|c.Bit == n })
}

// ByName returns the one call that [Table.Named] finds.
func (t *Table) ByName(name string) (Call, error) {
	found := t.Named(name)
	if found == nil {
		return Call{}, fmt.Errorf("%s on %s: %w%s", name, t.Arch, t.miss(ErrNotFound), didYouMean(name, t.Calls))
	}
	return t.only(name, found)
}

// ByNumber returns the one call that [Table.Numbered] finds.
func (t *Table) ByNumber(n int) (Call, error) {
	found := t.Numbered(n)
	if found == nil {
		var ranges []string
		for i, view := range t.views {
			listed := filter(view, func(c Call) bool { return !c.Private })
			if len(listed) > 0 {
				ranges = append(ranges, fmt.Sprintf("%d to %d (%s)", listed[0].Number, listed[len(listed)-1].Number, t.ABIs[i]))
			}
		}
		return Call{}, fmt.Errorf("%d on %s: %w; the table has some of %s", n, t.Arch, t.miss(ErrNotFound), strings.Join(ranges, ", "))
	}
	return t.only(fmt.Sprint(n), found)
}

// Number returns the number of the call that [Table.ByName] finds.
func (t *Table) Number(name string) (Number, error) {
	c, err := t.ByName(name)
	return c.number(), err
}

func (t *Table) only(asked string, found []Call) (Call, error) {
	if len(found) == 1 {
		return found[0], nil
	}
	var each []string
	for _, c := range found {
		each = append(each, c.Name+" is "+c.number().String())
	}
	return Call{}, fmt.Errorf("%s %w: %s", asked, ErrAmbiguous, strings.Join(each, ", "))
}

func didYouMean(name string, calls []Call) string {
	var names []string
	for _, c := range calls {
		names = append(names, c.Name)
	}
	slices.Sort(names)
	return suggest.DidYouMean(name, slices.Compact(names))
}
