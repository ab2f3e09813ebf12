package kconfig

import (
	"cmp"
	"slices"
)

// gatherMembers says which symbols each choice picks from, and settles its type.
// With subordinates, as before Linux 6.11, an entry that hangs on the one before
// it is an ordinary symbol that happens to stand in the choice.
func (b *builder) gatherMembers(subordinates bool) {
	for _, c := range b.choices {
		c.gather(c.node.children, subordinates)
		c.typ = c.node.typ
		for _, member := range c.members {
			c.typ = cmp.Or(c.typ, member.typ)
		}
		c.typ = cmp.Or(c.typ, Bool)
		for _, member := range c.members {
			member.typ = cmp.Or(member.typ, c.typ)
		}
	}
}

func (c *choice) gather(nodes []*node, subordinates bool) {
	var leaders []*node // the last member, and the entries under it that the next may hang on
	for _, n := range nodes {
		for len(leaders) > 0 && !n.hangsOn(leaders[len(leaders)-1]) {
			leaders = leaders[:len(leaders)-1]
		}
		switch {
		case len(leaders) > 0:
		case n.kind == nodeIf:
			c.gather(n.children, subordinates)
		case n.kind == nodeConfig && n.sym.choice == nil:
			n.sym.choice, c.members = c, append(c.members, n.sym)
		}
		if subordinates && n.kind == nodeConfig && n.first(propPrompt) != nil {
			leaders = append(leaders, n)
		}
	}
}

// hangsOn reports whether a menu would indent n under its sibling: n needs the
// sibling's symbol, or mentions it and needs all that the sibling needs.
func (n *node) hangsOn(sibling *node) bool {
	needs, name, mentions := map[string]bool{}, sibling.sym.name, false
	for _, e := range n.ownConditions() {
		needs[e.String()] = true
		mentions = mentions || slices.Contains(slices.Collect(e.symbols()), sibling.sym)
	}
	if needs[name] || needs[name+" = y"] || needs[name+" = m"] || needs[name+" != n"] {
		return true
	}
	return mentions && !slices.ContainsFunc(sibling.ownConditions(), func(e *expr) bool { return !needs[e.String()] })
}

func (n *node) ownConditions() []*expr {
	var all []*expr
	for _, p := range n.props {
		if p.kind == propDepends || p.kind == propPrompt {
			all = append(all, p.cond.conjuncts()...)
		}
	}
	return all
}
