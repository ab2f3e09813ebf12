package cpp

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/internal/realm"
)

// The limits on one invocation. Past them it yields what it has.
const (
	maxTokens   = 200_000
	maxDepth    = 64
	maxVariants = 48
)

// A Scope is the macros that one place in a file can see.
type Scope struct {
	Table *Table
	File  realm.Viewer
	// Local returns the file's own definitions of a name. It is asked about every
	// name that the result depends on.
	Local func(name string) []*Macro
}

func (s *Scope) lookup(name string) []*Macro {
	own := s.Local(name)
	macros := realm.Visible(s.File, s.Table.byName()[name], func(m *Macro) (string, bool) { return m.Path, false })
	switch {
	case slices.ContainsFunc(macros, (*Macro).isTraceStage):
		return slices.Concat(own, slices.DeleteFunc(slices.Clone(macros), func(m *Macro) bool { return !realm.Public(m.Path) }))
	case len(own) > 0:
		return own
	case len(macros) == 0 || name == lsmHook:
		return rules()[name]
	}
	// A private header that takes a public name means to replace it.
	if len(macros) > 1 && slices.ContainsFunc(macros, func(m *Macro) bool { return !realm.Public(m.Path) }) {
		macros = slices.DeleteFunc(slices.Clone(macros), func(m *Macro) bool { return realm.Public(m.Path) })
	}
	return macros
}

// An Expansion is the text of an invocation, in each variant that its macros allow.
type Expansion struct {
	variants []string
	choices  []map[string]int // for each variant, the definition that it took of each name that has several
	macros   map[string][]*Macro
	file     string
}

// Expand expands the macros of some declarations. It leaves alone what is in
// brackets of any kind or after "=", since that names nothing that they define.
//
// It takes the first definition of every name, and then each other one in turn.
func (s *Scope) Expand(text string) Expansion {
	x := Expansion{macros: map[string][]*Macro{}, file: s.File.Path}
	input := tokenize(text)
	queue, varied := []map[string]int{{}}, map[string]bool{}
	for ; len(queue) > 0 && len(x.variants) < maxVariants; queue = queue[1:] {
		e := expander{scope: s, macros: x.macros, chosen: queue[0], budget: maxTokens}
		var out strings.Builder
		for _, t := range e.expand(input, false) {
			out.WriteString(t.text)
			out.WriteByte(' ')
		}
		x.variants, x.choices = append(x.variants, out.String()), append(x.choices, e.chosen)
		for _, name := range e.open {
			for i := 1; !varied[name] && i < len(x.macros[name]); i++ {
				next := map[string]int{name: i}
				for other, n := range e.chosen {
					if n > 0 {
						next[other] = n
					}
				}
				queue = append(queue, next)
			}
			varied[name] = true
		}
	}
	return x
}

// Texts yields each different text, with the set of the variants that give it.
func (x Expansion) Texts() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		for i, text := range x.variants {
			var same uint64
			for j, other := range x.variants {
				if other == text {
					same |= 1 << j
				}
			}
			if same&(1<<i-1) == 0 && !yield(text, same) {
				return
			}
		}
	}
}

// When returns the condition of something that is in some variants, given as a set of bits.
func (x Expansion) When(variants uint64) []string {
	if variants == 1<<len(x.variants)-1 {
		return nil
	}
	var terms []string
	for _, name := range slices.Sorted(maps.Keys(x.macros)) {
		tried, with, needed := map[int]bool{}, map[int]bool{}, true
		for i, chosen := range x.choices {
			n, used := chosen[name]
			holds := variants>>i&1 == 1
			if needed = needed && (used || !holds); used {
				tried[n] = true
			}
			if used && holds {
				with[n] = true
			}
		}
		if needed && len(with) < len(tried) {
			terms = append(terms, x.anyOf(x.macros[name], with)...)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func (x Expansion) anyOf(macros []*Macro, picked map[int]bool) []string {
	var either []string
	for i, m := range macros {
		if !picked[i] {
			continue
		}
		when := m.When
		if arch := realm.Arch(m.Path); arch != "" && arch != realm.Arch(x.file) {
			if when = "ARCH(" + arch + ")"; m.When != "" {
				when += " && (" + m.When + ")"
			}
		}
		if when == "" || m.isTracing() && !strings.Contains(when, "CONFIG_") {
			return nil
		}
		either = append(either, when)
	}
	return []string{strings.Join(slices.Compact(either), " || ")}
}

type expander struct {
	scope  *Scope
	macros map[string][]*Macro
	chosen map[string]int
	open   []string // the names that had several definitions
	active []string
	budget int
}

func (e *expander) macro(name string) *Macro {
	macros, ok := e.macros[name]
	if !ok {
		macros = e.scope.lookup(name)
		e.macros[name] = macros
	}
	if len(macros) == 0 {
		return nil
	}
	return macros[e.chosen[name]]
}

// take notes that the result rests on the choice of a name's definition.
func (e *expander) take(name string) {
	if len(e.macros[name]) > 1 && !slices.Contains(e.open, name) {
		e.open = append(e.open, name)
		e.chosen[name] += 0
	}
}

func (e *expander) expand(input []token, everywhere bool) []token {
	stack := slices.Clone(input)
	slices.Reverse(stack)
	out := make([]token, 0, 2*len(input))
	depth, assigned := 0, false
	for len(stack) > 0 {
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if t.leave {
			e.active = e.active[:len(e.active)-1]
			continue
		}
		if t.kind == clex.Word && (everywhere || depth == 0 && !assigned) && e.replace(t.text, &stack, everywhere) {
			continue
		}
		switch t.text {
		case "(", "{", "[":
			depth++
		case ")", "}", "]":
			depth = max(0, depth-1)
		case "=", ";":
			if depth == 0 {
				assigned = t.text == "="
			}
		}
		out = append(out, t)
	}
	return out
}

// replace expands the macro whose name has just left the stack, if it is one.
func (e *expander) replace(name string, stack *[]token, everywhere bool) bool {
	next := len(*stack) - 1
	for next >= 0 && (*stack)[next].leave {
		next--
	}
	called := next >= 0 && (*stack)[next].text == "("
	// Alone, a word in lower case is an annotation such as __init, which has many
	// definitions and none that matters.
	if !called && !everywhere && strings.ToUpper(name) != name || e.budget <= 0 || len(e.active) >= maxDepth || slices.Contains(e.active, name) {
		return false
	}
	m := e.macro(name)
	if m == nil || m.HasParameters() && !called {
		return false
	}
	e.take(name)
	var args [][]token
	if m.HasParameters() {
		args = e.arguments(m.parse(), stack)
	}
	body := e.substitute(m.parse(), args)
	e.active = append(e.active, name)
	*stack = append(*stack, token{leave: true})
	for _, t := range slices.Backward(body) {
		*stack = append(*stack, t)
	}
	return true
}

// arguments takes "(a, b)" off the stack.
func (e *expander) arguments(p *parsed, stack *[]token) [][]token {
	var all []token
	var ends []int
	for depth := 0; len(*stack) > 0; {
		t := (*stack)[len(*stack)-1]
		*stack = (*stack)[:len(*stack)-1]
		switch {
		case t.leave:
			e.active = e.active[:len(e.active)-1]
			continue
		case t.text == "(":
			if depth++; depth == 1 {
				continue
			}
		case t.text == ")":
			depth--
		case t.text == "," && depth == 1 && (!p.variadic || len(ends)+1 < len(p.params)):
			ends = append(ends, len(all))
			continue
		}
		if depth == 0 {
			break
		}
		all = append(all, t)
	}
	args, start := make([][]token, max(len(p.params), len(ends)+1)), 0
	for i, end := range append(ends, len(all)) {
		args[i], start = all[start:end], end
	}
	return args
}

func (e *expander) substitute(p *parsed, args [][]token) []token {
	out := make([]token, 0, 2*len(p.body))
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
			e.active = append(e.active, "") // counts towards maxDepth
			piece = e.expand(piece, true)
			e.active = e.active[:len(e.active)-1]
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
