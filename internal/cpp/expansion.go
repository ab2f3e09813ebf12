package cpp

import (
	"slices"
	"sort"

	"github.com/kxray/kxray/internal/ifexpr"
	"github.com/kxray/kxray/source/symbols"
)

// An Arm is what an invocation yields with one definition of some macro.
type Arm struct {
	when   []string
	forks  [][]*Arm // for each macro in it that has several definitions, their arms
	tokens []token  // what is in no fork
	open   bool     // its last declaration is unfinished
}

// An Expansion is the text of all arms of an invocation, one after another.
type Expansion struct {
	Text []byte
	arms []*Arm
	ends []int
}

func (x *Expansion) write(arm *Arm) {
	for _, t := range arm.tokens {
		x.Text = append(append(x.Text, t.text...), ' ')
	}
	x.Text = append(x.Text, ';', '\n')
	x.arms, x.ends = append(x.arms, arm), append(x.ends, len(x.Text))
	for _, fork := range arm.forks {
		for _, inner := range fork {
			x.write(inner)
		}
	}
}

// ArmAt returns the arm that holds an offset of the text.
func (x *Expansion) ArmAt(offset int) *Arm {
	return x.arms[min(sort.SearchInts(x.ends, offset+1), len(x.arms)-1)]
}

// When returns the condition of something that is in some arms and in no others.
func (x *Expansion) When(arms []*Arm) symbols.Condition {
	terms, _ := x.arms[0].holding(arms)
	return terms
}

// holding returns when, within an arm, one of some arms is taken, and false if never.
func (a *Arm) holding(arms []*Arm) (symbols.Condition, bool) {
	if slices.Contains(arms, a) {
		return nil, true
	}
	var ways []symbols.Condition
	for _, fork := range a.forks {
		always := true
		for _, inner := range fork {
			terms, ok := inner.holding(arms)
			if always = always && ok && len(terms) == 0; ok {
				ways = append(ways, ifexpr.And(inner.when, terms))
			}
		}
		if always {
			return nil, true
		}
	}
	if len(ways) == 0 {
		return nil, false
	}
	return ifexpr.Either(ways), true
}
