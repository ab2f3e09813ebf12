package kbuild

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A condition is terms that must all hold. A term with "||" is in parentheses.
type condition []string

// maxTerm bounds the length of a term, past which it is left undecided.
const maxTerm = 8 << 10

func (c condition) String() string { return strings.Join(c, " && ") }

func (c condition) and(other condition) condition {
	c = slices.Clip(c)
	for _, term := range other {
		if !slices.Contains(c, term) {
			c = append(c, term)
		}
	}
	return c
}

// either joins alternatives, and puts what they share in front.
func either(all []condition) condition {
	var shared condition
	for _, term := range all[0] {
		if !slices.ContainsFunc(all, func(c condition) bool { return !slices.Contains(c, term) }) {
			shared = append(shared, term)
		}
	}
	var rests []string
	for _, c := range all {
		rest := slices.DeleteFunc(slices.Clone(c), func(term string) bool { return slices.Contains(shared, term) })
		if len(rest) == 0 {
			return shared
		}
		if !slices.Contains(rests, rest.String()) {
			rests = append(rests, rest.String())
		}
	}
	term := "(" + strings.Join(rests, " || ") + ")"
	if len(term) > maxTerm {
		term = undecided("many")
	}
	return append(shared, term)
}

func negate(term string) string {
	if positive, ok := strings.CutPrefix(term, "!"); ok {
		return positive
	}
	return "!" + term
}

func undecided(text string) string { return "MAKE(" + strconv.Quote(text) + ")" }

// symbolReference matches $(CONFIG_X), and the ways to write it with "m" turned into "y".
var symbolReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\$[({](?:(CONFIG_\w+)|(CONFIG_\w+):m=y|subst m,y, ?\$\((CONFIG_\w+)\))[)}]$`)
})

func symbolOf(text string) (symbol string, asYes bool) {
	m := symbolReference().FindStringSubmatch(text)
	if m == nil {
		return "", false
	}
	return m[1] + m[2] + m[3], m[1] == ""
}

// test turns a conditional, such as "ifeq ($(CONFIG_X),y)", into a term.
func test(keyword, rest string) string {
	term := undecided(rest)
	switch {
	case strings.HasSuffix(keyword, "def"):
		if symbol, _ := symbolOf("$(" + rest + ")"); symbol != "" {
			term = isSet(symbol)
		}
	case strings.HasPrefix(rest, "(") && strings.HasSuffix(rest, ")"):
		if sides := splitOutside(rest[1:len(rest)-1], ","); len(sides) == 2 {
			a, b := strings.TrimSpace(sides[0]), strings.TrimSpace(sides[1])
			term = cmp.Or(equals(a, b), equals(b, a), term)
		}
	}
	if keyword == "ifndef" || keyword == "ifneq" {
		return negate(term)
	}
	return term
}

// isSet is true of "y" and "m", and of a string or a number too.
func isSet(symbol string) string { return "IS_SET(" + symbol + ")" }

func equals(reference, value string) string {
	symbol, asYes := symbolOf(reference)
	switch {
	case symbol == "":
	case value == "":
		return negate(isSet(symbol))
	case value == "y" && asYes:
		return "IS_ENABLED(" + symbol + ")"
	case value == "y":
		return "IS_BUILTIN(" + symbol + ")"
	case value == "m" && !asYes:
		return "IS_MODULE(" + symbol + ")"
	}
	return ""
}
