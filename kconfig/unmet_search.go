package kconfig

import (
	"context"
	"slices"
)

// unmetBudget bounds the search for one select, and unmetMoves the changes in it.
const (
	unmetBudget = 400
	unmetMoves  = 12
)

// SearchUnmetSelects looks for changes to r that make a select force its target on
// against the target's dependencies. It tries each select in a file that keep
// accepts, or all if keep is nil, and each problem names the changes, which it has
// resolved. The search is bounded: finding nothing proves nothing.
func (r *Result) SearchUnmetSelects(ctx context.Context, keep func(path string) bool) ([]Problem, error) {
	var problems []Problem
	s, sure := r.newSearcher(), map[*symbol]map[string]bool{}
	for _, target := range r.v.defined {
		if !target.typ.isLogic() || target.choice != nil {
			continue
		}
		needs := r.v.needsOf(target)
		for _, p := range target.selectedBy {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if keep != nil && !keep(p.pos().Path) {
				continue
			}
			if r.v.isUnmet(p) {
				problems = append(problems, r.v.unmetProblem(p, ""))
				continue
			}
			moves, found := s.breakSelect(p, r.v.unguarded(p, needs, sure))
			if !found {
				continue
			}
			if plan, after := r.try(moves); after.v.isUnmet(p) {
				problems = append(problems, after.v.unmetProblem(p, ", after "+summarise(plan.Changes)))
			}
		}
	}
	return problems, nil
}

// needsOf returns the conditions of the first definition that has any.
func (m *Model) needsOf(s *symbol) []*expr {
	i := slices.IndexFunc(s.defs, (*node).isConditional)
	if i < 0 {
		return nil
	}
	return m.conditions(&property{kind: propDefault, owner: s.defs[i]})
}

// unguarded drops the needs that plainly hold whenever p is in force. It spares the
// search most selects, and misses only the cases where y selects what allows m.
func (m *Model) unguarded(p *property, needs []*expr, sure map[*symbol]map[string]bool) []*expr {
	if len(needs) == 0 {
		return nil
	}
	givens := append(m.conditions(p), &p.owner.sym.leaf)
	return slices.DeleteFunc(slices.Clone(needs), func(need *expr) bool {
		spelling := need.String()
		return slices.ContainsFunc(givens, func(given *expr) bool {
			return given.String() == spelling || given.sym != nil && m.comesWith(given.sym, sure)[spelling]
		})
	})
}

// comesWith returns the conditions that hold whenever s is on in a sound configuration.
func (m *Model) comesWith(s *symbol, known map[*symbol]map[string]bool) map[string]bool {
	if set, ok := known[s]; ok || len(s.defs) != 1 {
		return set
	}
	set := map[string]bool{}
	known[s] = set
	follows := m.needsOf(s)
	for p := range s.properties(propSelect) {
		if p.cond == nil {
			set[p.value.String()] = true
		}
	}
	for _, e := range follows {
		if set[e.String()] = true; e.sym != nil {
			for spelling := range m.comesWith(e.sym, known) {
				set[spelling] = true
			}
		}
	}
	return set
}

// breakSelect looks for moves that put p in force while one of needs fails.
func (s *searcher) breakSelect(p *property, needs []*expr) ([]move, bool) {
	on := append(s.conditions(p), &p.owner.sym.leaf)
	broken := func(v *evaluator) bool { return v.isUnmet(p) }
	for _, need := range needs {
		s.budget, s.maxMoves = unmetBudget, unmetMoves
		if s.bounds.cond(need).lo > no {
			continue
		}
		if s.all(append(slices.Clip(on), &expr{op: opNot, args: []*expr{need}}), atLeast(mod), func() bool { return broken(s.evaluator) }) {
			moves := slices.Clone(s.moves)
			for len(s.moves) > 0 {
				s.undo()
			}
			return s.needed(moves, broken), true
		}
	}
	return nil, false
}
