package cpp

import (
	"slices"

	"github.com/kxray/kxray/internal/clex"
)

// A stack is the tokens that are still to be read, the next one last.
type stack []token

func (s *stack) push(tokens []token) {
	*s = slices.Grow(*s, len(tokens))
	for _, t := range slices.Backward(tokens) {
		*s = append(*s, t)
	}
}

// pop returns the next token, and notes which expansions have ended before it.
func (e *expander) pop(s *stack) (token, bool) {
	for n := len(*s); n > 0; n-- {
		t := (*s)[n-1]
		if *s = (*s)[:n-1]; !t.leave {
			return t, true
		}
		e.active = e.active[:len(e.active)-1]
	}
	return token{}, false
}

func (s stack) opensParenthesis() bool {
	for _, t := range slices.Backward(s) {
		if !t.leave {
			return t.text == "("
		}
	}
	return false
}

// until takes tokens through the first that is outside brackets and is one of two.
func (e *expander) until(s *stack, a, b string) []token {
	taken := e.memory.list(min(len(*s), 256))
	for depth := 0; ; {
		t, ok := e.pop(s)
		if !ok {
			return taken
		}
		if taken, depth = append(taken, t), depth+t.nesting(); depth <= 0 && (t.text == a || t.text == b) {
			return taken
		}
	}
}

func (t token) nesting() int {
	if len(t.text) == 1 {
		switch t.text[0] {
		case '(', '{', '[':
			return 1
		case ')', '}', ']':
			return -1
		}
	}
	return 0
}

// arguments splits "(a, b)".
func (p *parsed) arguments(group []token) [][]token {
	args := make([][]token, 0, len(p.params)+1)
	start, depth := 1, 0
	for i, t := range group {
		switch t.text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 && i > 0 || t.text == "," && depth == 1 && (!p.variadic || len(args)+1 < len(p.params)) {
			args, start = append(args, group[start:i]), i+1
		}
	}
	for len(args) < len(p.params) {
		args = append(args, nil)
	}
	return args
}

// substitute returns a macro's body with the arguments of a group in it.
func (e *expander) substitute(p *parsed, group []token) []token {
	args := p.arguments(group)
	out := e.memory.list(len(p.body) + 2*len(group))
	leftEmpty := true
	for i := 0; i < len(p.body) && len(out) < e.budget; i++ {
		t := p.body[i]
		pastes := i > 0 && p.body[i-1].text == "##"
		piece := p.body[i : i+1]
		switch {
		case t.text == "##":
			continue
		case t.text == "#" && i+1 < len(p.body) && p.body[i+1].param > 0:
			piece, i = []token{{text: `""`, kind: clex.Literal}}, i+1
		case t.param > 0:
			piece = args[t.param-1]
		}
		afterComma := pastes && !leftEmpty && out[len(out)-1].text == ","
		pasted := !afterComma && (pastes || i+1 < len(p.body) && p.body[i+1].text == "##")
		if pasted && slices.ContainsFunc(piece, func(t token) bool { return t.pending }) {
			// In C this happened before the macros that are now active were entered.
			active := e.active
			e.active = make([]string, len(active)+1) // only their number counts, towards maxDepth
			piece, e.active = e.fully(piece), active
		}
		empty := len(piece) == 0
		switch {
		case afterComma && empty:
			out = out[:len(out)-1] // GNU C's ", ##__VA_ARGS__"
		case pastes && !afterComma && !leftEmpty && !empty:
			if last := &out[len(out)-1]; len(last.text) < maxName {
				last.text += piece[0].text
			}
			piece = piece[1:]
		}
		for _, next := range piece {
			next.param, next.pending = 0, t.param > 0 && !pasted
			out = append(out, next)
		}
		leftEmpty = empty && (leftEmpty || !pastes || afterComma)
	}
	e.budget -= len(out) + 1
	return out
}
