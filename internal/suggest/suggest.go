// Package suggest finds what a mistyped name was probably meant to be.
package suggest

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxLength is the longest name that is worth comparing.
const maxLength = 256

// Closest returns the candidate that is fewest edits from name, or "" if none is
// close. Letter case costs nothing, and a tie goes to the first in sorted order.
func Closest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxLength {
		return ""
	}
	lower, best, limit := strings.ToLower(name), "", min(max(1, len(name)/5), 3)
	letters := letterSet(name)
	for c := range candidates {
		// One edit takes at most one letter out of a name, and puts at most one in.
		if c == name || len(c) > len(name)+limit || len(c) < len(name)-limit || bits.OnesCount64(letters^letterSet(c)) > 2*limit {
			continue
		}
		if d := distance(lower, strings.ToLower(c), limit); d < limit || d == limit && (best == "" || c < best) {
			best, limit = c, d
		}
	}
	return best
}

func letterSet(s string) (set uint64) {
	for i := range len(s) {
		if s[i] < utf8.RuneSelf {
			set |= 1 << ((s[i] | 0x20) % 64)
		}
	}
	return set
}

// DidYouMean is "; did you mean X?" for the closest candidate, or "".
func DidYouMean(name string, candidates []string) string {
	if best := Closest(name, slices.Values(candidates)); best != "" {
		return "; did you mean " + best + "?"
	}
	return ""
}

// distance counts insertions, deletions, changes and swaps, and gives up past limit.
func distance(a, b string, limit int) int {
	var rows [3][maxLength + 8]int16
	if len(b) >= len(rows[0]) {
		return limit + 1
	}
	older, old, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		old[j] = int16(j)
	}
	for i := 1; i <= len(a); i++ {
		row[0] = int16(i)
		least := row[0]
		for j := 1; j <= len(b); j++ {
			change := old[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, old[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
			least = min(least, row[j])
		}
		if int(least) > limit {
			return limit + 1
		}
		older, old, row = old, row, older
	}
	return int(old[len(b)])
}
