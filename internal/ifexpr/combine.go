package ifexpr

import (
	"slices"
	"strings"

	"github.com/kxray/kxray/source/symbols"
)

// maxTerm bounds the length of a term, past which it is left undecided.
const maxTerm = 8 << 10

// And joins two conditions, without repeating a term.
func And(a, b symbols.Condition) symbols.Condition {
	a = slices.Clip(a)
	for _, term := range b {
		if !slices.Contains(a, term) {
			a = append(a, term)
		}
	}
	return a
}

// Either joins alternatives, and puts what they share in front.
func Either(ways []symbols.Condition) symbols.Condition {
	if len(ways) == 1 {
		return ways[0]
	}
	shared := slices.DeleteFunc(slices.Clone(ways[0]), func(term string) bool {
		return slices.ContainsFunc(ways, func(c symbols.Condition) bool { return !slices.Contains(c, term) })
	})
	var rests []string
	for _, way := range ways {
		rest := slices.DeleteFunc(slices.Clone(way), func(term string) bool { return slices.Contains(shared, term) })
		if len(rest) == 0 {
			return shared
		}
		if !slices.Contains(rests, rest.String()) {
			rests = append(rests, rest.String())
		}
	}
	term := strings.Join(rests, " || ")
	if len(term) > maxTerm {
		term = "TOO_MANY_WAYS"
	}
	return append(shared, term)
}
