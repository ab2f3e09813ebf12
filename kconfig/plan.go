package kconfig

import (
	"errors"
	"fmt"
	"slices"
)

// Why there is no [Plan].
var (
	// ErrImpossible means that no configuration of this architecture and toolchain gives the value.
	ErrImpossible = errors.New("no configuration gives that")
	// ErrNoPlan means that the search gave up. There may still be a way.
	ErrNoPlan = errors.New("no set of changes was found, though one may exist")
)

// planBudget bounds the search for one plan of each length.
const planBudget = 20_000

// A Plan is a set of changes that was resolved on top of a configuration, and
// seen to give a symbol the value that was wanted. It is short, and none of its
// changes can be left out; it need not be the shortest there is.
type Plan struct {
	Changes []Setting `json:"changes"` // to append to the configuration
	Value   string    `json:"value"`   // the symbol's, afterwards

	// Assumes holds what the plan takes for probes that have no answer, and for
	// symbols that a partial model lacks.
	Assumes []Setting `json:"assumes,omitempty"`

	TurnsOn  []string `json:"turns_on,omitempty"`  // the other symbols that follow
	TurnsOff []string `json:"turns_off,omitempty"` // likewise
}

// Plan finds changes that give a bool or a tristate the value "y", "m" or "n". The
// value "" asks for y or m, or for a number or a string to be there at all.
func (r *Result) Plan(name, value string) (Plan, error) {
	sym, err := r.v.find(name)
	if err != nil {
		return Plan{}, err
	}
	g := atLeast(mod)
	if value != "" {
		if g = (goal{levelOf(value), levelOf(value)}); !sym.typ.isLogic() || g.lo.String() != value || !sym.typ.accepts(Setting{Value: value}) {
			return Plan{}, fmt.Errorf("%s is of type %s, and there can be no plan to make it %q", sym.name, sym.typ, value)
		}
	}
	s := r.newSearcher()
	met := func(v *evaluator) bool { return g.has(v.state(sym).value.is) || !sym.typ.isLogic() && v.isOn(sym) }
	search := func() bool { return s.reach(&sym.leaf, g, func() bool { return true }) }
	possible := g.overlaps(s.bounds.state(sym).value)
	if !sym.typ.isLogic() {
		lines := slices.AppendSeq(slices.Collect(sym.properties(propPrompt)), sym.properties(propDefault))
		possible = slices.ContainsFunc(lines, func(p *property) bool { return s.bounds.applies(p).hi > no })
		search = func() bool {
			return slices.ContainsFunc(lines, func(p *property) bool {
				return s.all(s.conditions(p), atLeast(mod), func() bool { return met(s.evaluator) })
			})
		}
	}
	if !possible && !r.v.partial {
		return Plan{}, ErrImpossible
	}
	moves, found := s.shortest(planBudget, search)
	if !found {
		return Plan{}, ErrNoPlan
	}
	plan, after := r.try(s.needed(moves, met))
	if !met(after.v) {
		return Plan{}, ErrNoPlan
	}
	plan.Value = after.v.listed(sym)
	r.noteEffects(&plan, after, sym)
	return plan, nil
}

// needed drops each move that the goal is met without.
func (s *searcher) needed(moves []move, met func(*evaluator) bool) []move {
	var works func(rest []move) bool
	works = func(rest []move) (ok bool) {
		if len(rest) == 0 {
			return met(s.evaluator)
		}
		s.budget = moveCost
		s.set(rest[0].sym, rest[0].value, func() bool { ok = works(rest[1:]); return false })
		return ok
	}
	for i := len(moves) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(moves), i, i+1); works(fewer) {
			moves = fewer
		}
	}
	return moves
}

// try resolves moves as a user would apply them: as lines of a configuration.
func (r *Result) try(moves []move) (Plan, *Result) {
	plan, clues := Plan{Changes: []Setting{}}, slices.Clone(r.clues)
	for _, m := range moves {
		setting := Setting{Name: m.sym.name, Value: m.value, Quoted: m.sym.typ == String}
		if !m.sym.defined() {
			plan.Assumes, clues[m.sym.id] = append(plan.Assumes, setting), wish{text: m.value}
			continue
		}
		// With the old member off, the changes work in any order, and when edited in place too.
		if c := m.sym.choice; c != nil && m.value == "y" {
			if old := r.v.pick(c).member; old != nil && old != m.sym && r.v.wishes[old.id].set {
				plan.Changes = append(plan.Changes, Setting{Name: old.name, Value: "n"})
			}
		}
		plan.Changes = append(plan.Changes, setting)
	}
	return plan, r.with(NewConfig("the changes", plan.Changes...), clues)
}

func (r *Result) noteEffects(plan *Plan, after *Result, target *symbol) {
	for _, s := range r.v.defined {
		was, is := r.v.state(s).value.is > no, after.v.state(s).value.is > no
		switch {
		case was == is || s == target || slices.ContainsFunc(plan.Changes, func(c Setting) bool { return c.Name == s.name }):
		case is:
			plan.TurnsOn = append(plan.TurnsOn, s.name)
		default:
			plan.TurnsOff = append(plan.TurnsOff, s.name)
		}
	}
}
