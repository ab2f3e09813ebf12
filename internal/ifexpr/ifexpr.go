// Package ifexpr evaluates the expression of an #if for a kernel configuration,
// which decides some names and leaves others open.
package ifexpr

import (
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/internal/realm"
)

// A Truth is ordered so that min is "and" and max is "or".
type Truth uint8

// The truths.
const (
	False Truth = iota
	Unknown
	True
)

// An Env is what is known of a kernel.
type Env struct {
	Arch  string // for ARCH(name); "" if unknown
	Value func(symbol string) (value string, known bool)
}

// Eval evaluates an expression. One that it cannot read is Unknown.
func (e Env) Eval(expr string) Truth {
	p := parser{env: e, lex: clex.Lexer{Src: []byte(expr)}}
	p.next()
	v := p.conditional()
	if p.bad || p.token != "" {
		return Unknown
	}
	return v.truth()
}

type value struct {
	n     int64
	known bool
}

func boolean(b bool) value {
	if b {
		return value{1, true}
	}
	return value{0, true}
}

func (v value) truth() Truth {
	switch {
	case !v.known:
		return Unknown
	case v.n == 0:
		return False
	}
	return True
}

func (t Truth) value() value { return value{int64(t / True), t != Unknown} }

const maxDepth = 200

type parser struct {
	env   Env
	lex   clex.Lexer
	token string
	depth int
	bad   bool
}

func (p *parser) next() string {
	was := p.token
	p.token = string(p.lex.Text(p.lex.Next()))
	return was
}

func (p *parser) want(token string) {
	if p.next() != token {
		p.bad = true
	}
}

func (p *parser) conditional() value {
	test := p.binary(1)
	if p.token != "?" || p.depth > maxDepth {
		return test
	}
	p.depth++
	defer func() { p.depth-- }()
	p.next()
	yes := p.conditional()
	p.want(":")
	switch no := p.conditional(); {
	case test.truth() == True || yes == no:
		return yes
	case test.truth() == False:
		return no
	}
	return value{}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (p *parser) binary(level int) value {
	left := p.unary()
	for precedence[p.token] >= level {
		op := p.next()
		left = apply(op, left, p.binary(precedence[op]+1))
	}
	return left
}

func apply(op string, a, b value) value {
	switch {
	case op == "||":
		return max(a.truth(), b.truth()).value()
	case op == "&&":
		return min(a.truth(), b.truth()).value()
	case !a.known || !b.known, b.n == 0 && (op == "/" || op == "%"), b.n < 0 && (op == "<<" || op == ">>"):
		return value{}
	}
	x, y := a.n, b.n
	switch op {
	case "==":
		return boolean(x == y)
	case "!=":
		return boolean(x != y)
	case "<":
		return boolean(x < y)
	case ">":
		return boolean(x > y)
	case "<=":
		return boolean(x <= y)
	case ">=":
		return boolean(x >= y)
	case "|":
		x |= y
	case "^":
		x ^= y
	case "&":
		x &= y
	case "<<":
		x <<= y
	case ">>":
		x >>= y
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		x /= y
	case "%":
		x %= y
	}
	return value{x, true}
}

func (p *parser) unary() value {
	p.depth++
	defer func() { p.depth-- }()
	token := p.next()
	switch {
	case token == "" || p.depth > maxDepth:
	case token == "!":
		return (True - p.unary().truth()).value()
	case token == "-" || token == "+":
		return apply(token, boolean(false), p.unary())
	case token == "~":
		return apply("^", value{-1, true}, p.unary())
	case token == "(":
		v := p.conditional()
		p.want(")")
		return v
	case '0' <= token[0] && token[0] <= '9':
		return parseNumber(token)
	case token == "defined" && p.token != "(":
		return p.env.call(token, p.next())
	case clex.IsWordByte(token[0]) && p.token == "(":
		return p.env.call(token, p.argument())
	case clex.IsWordByte(token[0]):
		v, _ := p.env.macro(token)
		return v
	}
	p.bad = true
	return value{}
}

func (p *parser) argument() string {
	var text strings.Builder
	p.next()
	for depth := 1; p.token != "" && (p.token != ")" || depth > 1); {
		switch p.token {
		case "(":
			depth++
		case ")":
			depth--
		}
		text.WriteString(p.next())
	}
	p.want(")")
	return text.String()
}

func parseNumber(text string) value {
	n, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 64)
	return value{n, err == nil}
}

// setting is "" for a symbol that is not set.
func (e Env) setting(symbol string) (string, bool) {
	if e.Value == nil || !strings.HasPrefix(symbol, "CONFIG_") {
		return "", false
	}
	s, known := e.Value(symbol)
	if s == "n" {
		s = ""
	}
	return s, known
}

func (e Env) call(function, arg string) value {
	s, known := e.setting(arg)
	switch {
	case function == "defined":
		_, defined := e.macro(arg)
		return defined.value()
	case function == "ARCH" && e.Arch != "":
		return boolean(realm.Compatible(e.Arch, arg))
	case !known:
	case function == "IS_ENABLED", function == "IS_REACHABLE" && s != "m":
		return boolean(s == "y" || s == "m")
	case function == "IS_SET":
		return boolean(s != "")
	case function == "IS_BUILTIN":
		return boolean(s == "y")
	case function == "IS_MODULE":
		return boolean(s == "m")
	}
	return value{}
}

// macro returns what a name stands for in the compiler, and whether it is defined.
func (e Env) macro(name string) (value, Truth) {
	switch name {
	case "__KERNEL__":
		return boolean(true), True
	case "__cplusplus", "__CHECKER__", "__GENKSYMS__", "__BINDGEN__", "__GENERATING_BOUNDS_H":
		return boolean(false), False
	case "BITS_PER_LONG":
		wide := e.call("IS_ENABLED", "CONFIG_64BIT")
		return value{32 + 32*wide.n, wide.known}, True
	}
	s, known := e.setting(name)
	if base, ok := strings.CutSuffix(name, "_MODULE"); ok && s == "" && e.call("IS_MODULE", base).truth() == True {
		return boolean(true), True
	}
	switch {
	case !known:
		return value{}, Unknown
	case s == "" || s == "m":
		return boolean(false), False
	case s == "y":
		return boolean(true), True
	}
	return parseNumber(s), True
}
