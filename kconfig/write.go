package kconfig

import (
	"bytes"
	"fmt"
)

// Bytes is the .config, byte for byte as conf writes it.
func (r *Result) Bytes() []byte {
	w := writer{evaluator: r.v, done: make([]bool, len(r.v.symbols))}
	fmt.Fprintf(&w.out, "#\n# Automatically generated file; DO NOT EDIT.\n# %s\n#\n", r.v.title)
	w.block(r.v.root)
	return w.out.Bytes()
}

type writer struct {
	*evaluator
	out       bytes.Buffer
	done      []bool // a symbol stands at its first definition only
	afterMenu bool
}

func (w *writer) block(parent *node) {
	for _, n := range parent.children {
		titled := (n.kind == nodeMenu || n.kind == nodeComment) && w.needs(n).and(w.menuShown(n)).is > no
		if titled {
			w.out.WriteString("\n#\n# " + n.title() + "\n#\n")
			w.afterMenu = false
		}
		if s := n.sym; s != nil && w.state(s).written && !w.done[s.id] {
			if w.afterMenu {
				w.out.WriteByte('\n')
			}
			w.out.WriteString(w.setting(s).String())
			w.out.WriteByte('\n')
			w.done[s.id], w.afterMenu = true, false
		}
		w.block(n)
		if titled && n.kind == nodeMenu {
			w.out.WriteString("# end of " + n.title() + "\n")
			w.afterMenu = true
		}
	}
}

func (v *evaluator) setting(s *symbol) Setting {
	return Setting{Name: s.name, Value: v.shown(s), Quoted: s.typ == String}
}

// Settings are the lines of the .config that set something.
func (r *Result) Settings() []Setting {
	all := []Setting{}
	for _, s := range r.v.defined {
		if r.v.state(s).written {
			all = append(all, r.v.setting(s))
		}
	}
	return all
}
