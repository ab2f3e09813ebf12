package maintainers

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// An exprRule is an N: or K: line. Go's regexp is slow to compile and to run, so
// it is asked only about text that holds one of the literals which a match needs.
type exprRule struct {
	section *Section
	field   *Field

	needles []needle // a match holds one of these; nil if nothing is known
	pairs   pairSet  // a match holds all of these
	oneLine bool     // a match depends on nothing outside its line
	plain   func() *regexp.Regexp
	changed func() *regexp.Regexp // for a line of a hunk
}

// exprRules leaves out the lines that do not compile, which Check reports.
func (b *Book) exprRules(tag Tag) []*exprRule {
	var rules []*exprRule
	for _, s := range b.Sections {
		for i := range s.Fields {
			if s.Fields[i].Tag != tag {
				continue
			}
			if r, err := newExprRule(s, &s.Fields[i]); err == nil {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

func newExprRule(s *Section, f *Field) (*exprRule, error) {
	expr, _ := fromExtended(f.Value)
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	r := &exprRule{
		section: s, field: f, needles: needles(tree), oneLine: staysInLine(tree),
		plain: lazyRegexp(expr),
		// The script puts no group around the pattern, so in "a|b" only the a must be on a changed line.
		changed: lazyRegexp("^[+-].*" + expr),
	}
	if len(r.needles) == 1 && !r.needles[0].foldCase {
		r.pairs = pairsOf(r.needles[0].text)
	}
	return r, nil
}

// A pairSet is a Bloom filter of the pairs of adjacent bytes in a short text. It
// rules out nearly every N: line for a path, at the cost of a few instructions each.
type pairSet [4]uint64

func pairsOf(text string) (set pairSet) {
	for i := 1; i < len(text); i++ {
		hash := text[i-1]*37 + text[i]
		set[hash/64] |= 1 << (hash % 64)
	}
	return set
}

func (s *pairSet) hasAll(of *pairSet) bool {
	return of[0]&^s[0]|of[1]&^s[1]|of[2]&^s[2]|of[3]&^s[3] == 0
}

func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		re, err := regexp.Compile(expr)
		if err != nil { // it has parsed, but the prefix may take it past a limit of size
			return regexp.MustCompile(`[^\s\S]`)
		}
		return re
	})
}

// fromExtended rewrites a pattern under Perl's /x for Go, and also returns the
// white space and the comment that /x drops.
func fromExtended(pattern string) (expr, dropped string) {
	var out strings.Builder
	classStart := -1 // where the members of an open class start
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && i+1 < len(pattern):
			out.WriteString(pattern[i : i+2])
			i++
		case classStart >= 0:
			if c == '^' && pattern[i-1] == '[' && i == classStart {
				classStart++
			} else if c == ']' && i > classStart && pattern[i-1] != ':' {
				classStart = -1
			}
			out.WriteByte(c)
		case c == '[':
			classStart = i + 1
			out.WriteByte(c)
		case c == '#':
			return out.String(), dropped + pattern[i:]
		case c == ' ' || c == '\t':
			dropped += string(c)
		case c == '$': // Perl's also matches before a last line end
			out.WriteString(`(?:\n?$)`)
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), dropped
}

type needle struct {
	text     string
	foldCase bool // text is in lower case, and so must the haystack be
}

func needles(re *syntax.Regexp) []needle {
	switch re.Op {
	case syntax.OpLiteral:
		text, fold := string(re.Rune), re.Flags&syntax.FoldCase != 0
		if !isASCII(text) {
			return nil
		}
		if fold {
			text = strings.ToLower(text)
		}
		return []needle{{text, fold}}
	case syntax.OpCapture, syntax.OpPlus:
		return needles(re.Sub[0])
	case syntax.OpConcat:
		var best []needle
		for _, sub := range re.Sub {
			if these := needles(sub); shortest(these) > shortest(best) {
				best = these
			}
		}
		return best
	case syntax.OpAlternate:
		var all []needle
		for _, sub := range re.Sub {
			these := needles(sub)
			if these == nil {
				return nil
			}
			all = append(all, these...)
		}
		return all
	}
	return nil
}

func shortest(needles []needle) int {
	if len(needles) == 0 {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}

func staysInLine(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpBeginText, syntax.OpEndText:
		return false
	case syntax.OpLiteral:
		return !slices.Contains(re.Rune, '\n')
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				return false
			}
		}
	}
	return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !staysInLine(sub) })
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return false
		}
	}
	return true
}

// A haystack is a text and, once it is needed, its lower case with the same offsets.
type haystack struct{ text, lower string }

func (h *haystack) view(n needle) string {
	if !n.foldCase {
		return h.text
	}
	if h.lower == "" {
		lower := []byte(h.text)
		for i, c := range lower {
			if 'A' <= c && c <= 'Z' {
				lower[i] = c + 'a' - 'A'
			}
		}
		h.lower = string(lower)
	}
	return h.lower
}

func (r *exprRule) mayMatch(h *haystack) bool {
	for _, n := range r.needles {
		if strings.Contains(h.view(n), n.text) {
			return true
		}
	}
	return r.needles == nil
}
