package symbols

import "slices"

// maxTerms bounds the expressions kept for one condition, so that a file of
// endless #elif or nested #if costs linear time. Linux 6.12 needs fewer than 100.
const maxTerms = 256

// An arm is one branch of an #if. The nil arm is the file outside any #if.
type arm struct {
	outer    *arm
	previous *arm   // the branch before it in the same #if
	expr     string // "" for #else
	opened   int    // the offset of the #if, which identifies it
	depth    int
	guard    bool // it is a header's include guard
	resolved Condition
}

func (a *arm) nesting() int {
	if a == nil {
		return 0
	}
	return a.depth
}

func (a *arm) condition() Condition {
	if a == nil {
		return nil
	}
	if a.resolved == nil {
		var terms Condition
		for at := a; at != nil && len(terms) < maxTerms; at = at.outer {
			if at.expr != "" && !at.guard {
				terms = append(terms, at.expr)
			}
			for before := at.previous; before != nil && len(terms) < maxTerms; before = before.previous {
				if before.expr != "0" {
					terms = append(terms, negate(before.expr))
				}
			}
		}
		slices.Reverse(terms)
		a.resolved = slices.Clip(terms)
	}
	return a.resolved
}

// level returns the arms that hold a and b and have the same outer arm, or two
// equal arms if one of a and b holds the other.
func level(a, b *arm) (*arm, *arm) {
	for a.nesting() > b.nesting() {
		a = a.outer
	}
	for b.nesting() > a.nesting() {
		b = b.outer
	}
	for a != b && a.outer != b.outer {
		a, b = a.outer, b.outer
	}
	return a, b
}

// common is the innermost arm that holds both a and b.
func common(a, b *arm) *arm {
	if a, b = level(a, b); a != b {
		return a.outer
	}
	return a
}

// exclusive reports whether a and b lie in different branches of one #if.
func exclusive(a, b *arm) bool {
	a, b = level(a, b)
	return a != b && a.opened == b.opened
}
