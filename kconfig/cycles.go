package kconfig

import (
	"fmt"
	"strings"
)

// Cycles finds the symbols whose values rest on each other, which conf refuses as
// a recursive dependency. Each problem spells out one loop, line by line.
func (m *Model) Cycles() []Problem {
	f := cycleFinder{Model: m, place: make([]int, len(m.symbols))}
	for _, s := range m.defined {
		f.visit(s)
	}
	return f.found
}

// A cycleFinder walks depth first. The members of a choice count as one symbol.
type cycleFinder struct {
	*Model
	place []int // by symbol id: 0 unseen, -1 done, or else 1 + its index in path
	path  []edge
	found []Problem
}

type edge struct {
	sym, on *symbol
	via     *property
}

func (f *cycleFinder) visit(s *symbol) {
	group := []*symbol{s}
	if s.choice != nil {
		group = s.choice.members
	}
	key := group[0].id
	if at := f.place[key]; at > 0 {
		f.report(f.path[at-1:])
		f.place[key] = -1 // one report for a symbol is enough
	}
	if f.place[key] != 0 {
		return
	}
	f.place[key] = len(f.path) + 1
	for _, member := range group {
		f.influences(member, func(from *symbol, via *property) {
			// conf does not follow the ends of a range.
			if isEnd := via.kind == propRange && (from == via.value.sym || from == via.high.sym); from.defined() && !isEnd {
				f.path = append(f.path, edge{member, from, via})
				f.visit(from)
				f.path = f.path[:len(f.path)-1]
			}
		})
	}
	f.place[key] = -1
}

func (f *cycleFinder) report(loop []edge) {
	const shown = 12
	var steps []string
	for _, e := range loop[:min(len(loop), shown)] {
		steps = append(steps, fmt.Sprintf("%s %s %s (%s)", e.sym.name, e.verb(), e.on.name, e.via.pos()))
	}
	if len(loop) > shown {
		steps = append(steps, fmt.Sprintf("and %d more steps", len(loop)-shown))
	}
	if first, last := loop[0].sym, loop[len(loop)-1].on; first != last {
		steps = append(steps, last.name+" is in one choice with "+first.name)
	}
	f.found = append(f.found, Problem{loop[0].via.pos(), CodeCycle, "recursive dependency: " + strings.Join(steps, ", ") + "; remove one of these, or turn a select into a depends on"})
}

func (e edge) verb() string {
	own := e.via.owner.sym == e.on
	switch kind := e.via.kind; {
	case kind == propSelect && own:
		return "is selected by"
	case kind == propImply && own:
		return "is implied by"
	case kind == propSelect || kind == propImply:
		return "is turned on under a condition on"
	case kind == propDefault:
		return "takes its default from"
	}
	return "depends on"
}
