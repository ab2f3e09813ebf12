package graph

import (
	"context"
	"slices"

	"github.com/kxray/kxray/internal/ifexpr"
	"github.com/kxray/kxray/internal/realm"
	"github.com/kxray/kxray/source/symbols"
)

// A use is a name in a file, called or not.
type use struct {
	slot   int
	name   string
	called bool
}

// A hit is a function or a macro that a use leads to.
type hit struct {
	to         *Definition
	candidates int
	via        []string
	when       symbols.Condition // of the macros in via
	truth      ifexpr.Truth
}

const (
	maxVia       = 16   // macros in a chain
	maxUndefined = 2048 // hits, past which names with no definition are dropped
)

// reach follows a use through the bodies of macros, breadth first. If only is
// not nil, it follows no other names.
//
// A name in a macro's body means what it would in the file that uses the macro.
func (q *query) reach(from *record, start use, only map[string]bool) []hit {
	if hits, ok := q.reached[start]; ok {
		return hits
	}
	type step struct {
		hit
		name   string
		called bool
		arch   string // of a macro on the way
	}
	var hits []hit
	best := map[*Definition]ifexpr.Truth{}
	for queue := []step{{name: start.name, called: start.called, hit: hit{truth: ifexpr.True}}}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		inside := slices.Contains(s.via, s.name) // a macro does not expand within itself
		defs := q.resolve(from, s.name, func(d *Definition) bool {
			if d.Kind == symbols.Macro {
				return !inside && (s.called || !d.parameters) && realm.Compatible(s.arch, realm.Arch(d.Path))
			}
			return s.called && d.isFunction() && realm.Compatible(s.arch, realm.Arch(d.Path))
		})
		if len(defs) == 0 && s.called && len(hits) < maxUndefined {
			hits = append(hits, hit{to: &Definition{Name: s.name, slot: -1}, via: s.via, when: s.when, truth: s.truth})
		}
		for _, d := range defs {
			h := hit{to: d, candidates: len(defs), via: s.via, when: s.when, truth: s.truth}
			if d.Uncertain {
				h.truth = ifexpr.Unknown
			}
			if best[d] >= h.truth {
				continue
			}
			if best[d] = h.truth; s.called {
				hits = append(hits, h)
			}
			if d.Kind != symbols.Macro || len(s.via) == maxVia {
				continue
			}
			next := step{hit: hit{via: append(slices.Clip(s.via), d.Name), when: slices.Concat(s.when, d.When), truth: h.truth}, arch: s.arch}
			if arch := realm.Arch(d.Path); arch != "" {
				next.arch = arch
			}
			body := q.recordOf(*d)
			for _, r := range body.refsOf(d.number) {
				next.name, next.called = body.name(r.name), r.kind == refCall || r.kind == refAlias && s.called
				if r.kind <= refAlias && (only == nil || only[next.name]) {
					queue = append(queue, next)
				}
			}
		}
	}
	q.reached[start] = hits
	return hits
}

// edge makes an edge of a reference, unless the kernel does not compile it.
func (q *query) edge(kind EdgeKind, p placedRef, h hit) (Edge, bool) {
	from, ok := q.definition(p.record, p.owner)
	e := Edge{Kind: kind, From: from, To: *h.to, Candidates: h.candidates, Line: int(p.line), When: p.record.conditions[p.when], Via: h.via}
	truth := min(h.truth, q.filter.holds(e.When))
	e.Uncertain = truth == ifexpr.Unknown || from.Uncertain || h.to.Uncertain
	for _, term := range h.when {
		if !slices.Contains(e.When, term) {
			e.When = append(slices.Clip(e.When), term)
		}
	}
	switch {
	case p.kind == refFill:
		e.Field = p.record.name(p.detail)
	case p.kind == refCall && p.detail != 0:
		e.Via = slices.Concat([]string{p.record.name(p.detail)}, h.via)
	}
	return e, ok && truth != ifexpr.False
}

// hitsOf is reach for a reference that can lead to a call.
func (q *query) hitsOf(p placedRef, only map[string]bool) []hit {
	if p.kind > refAlias {
		return nil
	}
	return q.reach(p.record, use{p.record.slot, p.record.name(p.name), p.kind != refMention}, only)
}

// Callees returns what the functions and macros of a name call, in the order of the source.
//
// A macro that they call is listed, and so is each function that its body leads
// to. A name that the tree does not define is listed only if it is called directly.
func (x *Index) Callees(ctx context.Context, symbol string) ([]Edge, error) {
	q := x.query(ctx)
	var edges []Edge
	for _, d := range q.lookup(parseSymbol(symbol)) {
		edges = append(edges, q.callees(d)...)
	}
	return answer(q, edges)
}

func (q *query) callees(d Definition) []Edge {
	if !d.isFunction() && d.Kind != symbols.Macro {
		return nil
	}
	var edges []Edge
	r := q.recordOf(d)
	for _, one := range r.refsOf(d.number) {
		p := placedRef{one, r}
		for _, h := range q.hitsOf(p, nil) {
			if direct := len(h.via) == 0 && p.detail == 0; !h.to.isFunction() && !direct {
				continue
			}
			if e, ok := q.edge(Calls, p, h); ok {
				edges = append(edges, e)
			}
		}
	}
	return distinct(edges, func(e *Edge) edgeKey { return edgeKey{e.From.id(), e.To.id(), e.To.Name, e.Line} })
}

type edgeKey struct {
	from, to definitionID
	name     string
	line     int
}

// distinct sorts edges, and keeps one of those that share a key: a certain one, through the fewest macros.
func distinct(edges []Edge, key func(*Edge) edgeKey) []Edge {
	order := make([]*Edge, len(edges))
	for i := range edges {
		order[i] = &edges[i]
	}
	slices.SortStableFunc(order, compareEdges)
	kept, at := make([]Edge, 0, len(edges)), make(map[edgeKey]int, len(edges))
	for _, e := range order {
		k := key(e)
		if i, ok := at[k]; !ok {
			at[k], kept = len(kept), append(kept, *e)
		} else if kept[i].Uncertain && !e.Uncertain {
			kept[i] = *e
		}
	}
	return kept
}

// Callers returns each line on which a function calls a name, itself or through
// the bodies of macros, by path and line. The name need not be defined in the tree.
func (x *Index) Callers(ctx context.Context, symbol string) ([]Edge, error) {
	q := x.query(ctx)
	s := parseSymbol(symbol)
	targets := q.lookup(s)
	if len(targets) == 0 && (s.path != "" || len(q.named(s.name)) > 0) {
		return answer[Edge](q, nil)
	}
	name := s.name
	if len(targets) > 0 {
		name = targets[0].Name
	}
	return answer(q, q.callers(name, targets, s.path == "" && s.Kind == ""))
}

// callers finds the calls of some definitions of a name, and if unresolved is
// set, those calls of the name too that lead to no definition.
func (q *query) callers(name string, targets []Definition, unresolved bool) []Edge {
	// Gather by name alone the macros that may lead there; reach then decides for each file.
	only := map[string]bool{name: true}
	var sites []placedRef
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		bare := slices.ContainsFunc(q.named(queue[0]), func(d Definition) bool { return d.Kind == symbols.Macro && !d.parameters })
		for _, p := range q.refsTo(queue[0]) {
			if p.kind > refAlias || p.kind == refMention && !bare || p.owner < 0 || q.filter.holds(p.record.conditions[p.when]) == ifexpr.False {
				continue
			}
			owner := p.record.defs[p.owner]
			switch macro := p.record.name(owner.name); storedKinds[owner.kind] {
			case symbols.Function, symbols.Syscall:
				sites = append(sites, p)
			case symbols.Macro:
				if !only[macro] {
					only[macro], queue = true, append(queue, macro)
				}
			default:
			}
		}
	}
	wanted := map[definitionID]bool{}
	for _, d := range targets {
		wanted[d.id()] = true
	}
	// What was reached under this limit must not answer another question.
	defer func(unlimited map[use][]hit) { q.reached = unlimited }(q.reached)
	q.reached = map[use][]hit{}

	edges := make([]Edge, 0, len(sites))
	for _, p := range sites {
		var best *hit
		hits := q.hitsOf(p, only)
		for i, h := range hits {
			if (wanted[h.to.id()] || unresolved && h.to.slot < 0 && h.to.Name == name) && (best == nil || h.truth > best.truth) {
				best = &hits[i]
			}
		}
		if best == nil {
			continue
		}
		if e, ok := q.edge(Calls, p, *best); ok {
			edges = append(edges, e)
		}
	}
	return distinct(edges, bySite)
}

// bySite tells edges apart by their line. The body under a macro such as
// SYSCALL_DEFINE3 belongs both to sys_write and to __do_sys_write, and counts once.
func bySite(e *Edge) edgeKey {
	key := edgeKey{from: e.From.id(), name: e.Field, line: e.Line}
	if e.From.Via != "" && e.From.isFunction() && e.Line != e.From.Line {
		key.from.number = -1
	}
	return key
}

// CallPath returns a shortest chain of calls from one function to another, of at
// most limit calls, or nil if there is none. It follows no function pointer.
func (x *Index) CallPath(ctx context.Context, from, to string, limit int) ([]Edge, error) {
	q := x.query(ctx)
	goals := map[definitionID]bool{}
	for _, d := range q.lookup(parseSymbol(to)) {
		goals[d.id()] = true
	}
	level := q.lookup(parseSymbol(from))
	came := map[definitionID]*Edge{}
	for _, d := range level {
		came[d.id()] = nil
	}
	for ; limit > 0 && len(level) > 0 && len(goals) > 0 && q.err == nil; limit-- {
		var next []Definition
		for _, d := range level {
			for _, e := range q.callees(d) {
				if goals[e.To.id()] {
					chain := []Edge{e}
					for back := came[d.id()]; back != nil; back = came[back.From.id()] {
						chain = append(chain, *back)
					}
					slices.Reverse(chain)
					return answer(q, chain)
				}
				if _, seen := came[e.To.id()]; !seen && e.To.isFunction() {
					came[e.To.id()], next = &e, append(next, e.To)
				}
			}
		}
		level = next
	}
	return answer[Edge](q, nil)
}
