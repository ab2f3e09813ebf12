// Package kconfigtest makes up Kconfig files for property and conformance tests.
package kconfigtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Made is a Kconfig file with no cycle, and a careless configuration for it.
type Made struct{ Kconfig, Config string }

// A symbol may rest only on those before it, and select only those after it.
type generator struct {
	*rand.Rand
	legacy  bool
	out     strings.Builder
	logic   []string
	numbers []string
	strings []string
	all     []string
	next    int
}

// Generate makes the same files for the same seed. With legacy it also uses the
// choices that Linux 6.1 has and 6.12 has not.
func Generate(seed uint64, legacy bool) Made {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), legacy: legacy, logic: []string{"MODULES"}, all: []string{"MODULES"}}
	g.line("config MODULES\n\tbool \"modules\"\n\tdefault %s\n\tmodules", g.of("y", "y", "n"))
	g.block(0, 12)
	var config strings.Builder
	for range 2 * len(g.all) {
		name := g.of(g.all...)
		value := g.of("y", "y", "m", "n")
		switch name[0] {
		case 'N':
			value = g.of("3", "12", "40", "-2", "0x1f", "1f", "010", "n")
		case 'T':
			value = g.of(`"a"`, `"12"`, `""`, `"q\"\\"`, "bare")
		}
		if value == "n" {
			fmt.Fprintf(&config, "# CONFIG_%s is not set\n", name)
		} else {
			fmt.Fprintf(&config, "CONFIG_%s=%s\n", name, value)
		}
	}
	return Made{g.out.String(), config.String()}
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.out, format+"\n", args...) }
func (g *generator) of(words ...string) string       { return words[g.IntN(len(words))] }
func (g *generator) oneIn(n int) bool                { return g.IntN(n) == 0 }

func (g *generator) name(prefix string) string {
	g.next++
	g.all = append(g.all, fmt.Sprint(prefix, g.next))
	return g.all[len(g.all)-1]
}

func (g *generator) expr(depth int) string {
	switch n := g.IntN(14); {
	case n < 2 && depth < 2:
		return g.expr(depth+1) + " && " + g.expr(depth+1)
	case n < 5 && depth < 2:
		return "(" + g.expr(depth+1) + " || " + g.expr(depth+1) + ")"
	case n == 5:
		return "!" + g.of(g.logic...)
	case n == 6:
		// A bool's "!= y" is left out, because it can crash the conf of 6.12.
		return g.of(g.logic...) + g.of(" = y", " = n", " != n", " >= m", g.of(" = ", " != ", " < ")+g.of(g.logic...))
	case n == 7 && g.numbers != nil:
		return g.of(g.numbers...) + g.of(" < ", " >= ", " = ", " != ") + g.of("12", "0x10", "3", g.of(g.numbers...))
	case n == 8 && g.strings != nil:
		return g.of(g.strings...) + g.of(" = ", " != ", " < ") + g.of(`"a"`, `""`, "12", g.of(g.strings...))
	case n == 9 && g.oneIn(2):
		return g.of("m", "y", "UNDEFINED")
	}
	return g.of(g.logic...)
}

func (g *generator) maybeIf() string {
	if g.oneIn(3) {
		return " if " + g.expr(1)
	}
	return ""
}

func (g *generator) maybeDepends() {
	if g.oneIn(3) {
		g.line("\tdepends on %s", g.expr(0))
	}
}

func (g *generator) block(depth, size int) {
	for range size {
		switch n := g.IntN(16); {
		case n == 0 && depth < 2:
			g.line("if %s", g.expr(0))
			g.block(depth+1, 3)
			g.line("endif")
		case n == 1 && depth < 2:
			g.line("menu \"menu %d\"", g.next)
			if g.maybeDepends(); g.oneIn(2) {
				g.line("\tvisible if %s", g.of(g.logic...))
			}
			g.block(depth+1, g.IntN(4))
			g.line("endmenu")
		case n == 2:
			g.line("comment \"comment %d\"", g.next)
			g.maybeDepends()
		case n < 5:
			g.choice()
		case n < 7:
			g.number()
		case n == 7:
			name := g.name("T")
			g.entry(name, "string", func() string { return g.of(append(g.strings, `"a"`, `"b c"`, "12")...) })
			g.strings = append(g.strings, name)
		default:
			g.switched()
		}
	}
}

func (g *generator) entry(name, typ string, value func() string) {
	g.line("config %s\n\t%s", name, typ)
	if !g.oneIn(4) {
		g.line("\tprompt \"%s\"%s", name, g.maybeIf())
	}
	g.maybeDepends()
	for range g.IntN(3) {
		g.line("\tdefault %s%s", value(), g.maybeIf())
	}
}

func (g *generator) switched() {
	name, typ := g.name("S"), g.of("bool", "tristate", "tristate")
	for range 1 + g.IntN(6)/5 {
		g.entry(name, typ, func() string { return g.of("y", "m", "n", g.expr(1)) })
		g.selects()
	}
	g.logic = append(g.logic, name)
}

// selects names symbols that may or may not come to be defined.
func (g *generator) selects() {
	for range g.IntN(3) {
		g.line("\t%s S%d%s", g.of("select", "select", "imply"), g.next+1+g.IntN(5), g.maybeIf())
	}
}

func (g *generator) number() {
	name, typ := g.name("N"), g.of("int", "int", "hex")
	g.entry(name, typ, func() string { return g.of(append(g.numbers, "1", "12", "50")...) })
	for range g.IntN(3) {
		g.line("\trange %s %s%s", g.of("0", "5"), g.of("10", "20"), g.maybeIf())
	}
	g.numbers = append(g.numbers, name)
}

func (g *generator) choice() {
	typ := "bool"
	if g.legacy && g.oneIn(2) {
		typ = "tristate"
	}
	g.line("choice\n\tprompt \"choice %d\"%s", g.next, g.maybeIf())
	if g.maybeDepends(); g.legacy && g.oneIn(4) {
		g.line("\toptional")
	}
	var members []string
	for range 2 + g.IntN(3) {
		members = append(members, g.name("C"))
	}
	for range g.IntN(3) {
		g.line("\tdefault %s%s", g.of(members...), g.maybeIf())
	}
	for _, name := range members {
		g.line("config %s\n\t%s \"%s\"%s", name, g.of(typ, typ, typ, "bool"), name, g.maybeIf())
		g.maybeDepends()
		g.selects()
	}
	g.line("endchoice")
	g.logic = append(g.logic, members...)
}
