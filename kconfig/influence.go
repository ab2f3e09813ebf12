package kconfig

// gates returns the lines whose conditions must all hold for p to apply.
func (m *Model) gates(p *property) []*property {
	var all []*property
	if p.cond != nil {
		all = append(all, p)
	}
	for n := p.owner; n != nil; n = n.parent {
		for _, q := range n.props {
			hides := q.kind == propVisible && p.kind == propPrompt ||
				q.kind == propPrompt && n.kind == nodeChoice && n != p.owner && m.choiceModes
			if q.cond != nil && (q.kind == propDepends || hides) {
				all = append(all, q)
			}
		}
	}
	return all
}

// influences calls visit for each symbol that the value of s is computed from,
// with the line that brings it in. One symbol may come more than once.
func (m *Model) influences(s *symbol, visit func(from *symbol, via *property)) {
	var via *property
	each := func(from *symbol) bool {
		visit(from, via)
		return true
	}
	around := func(n *node, prompted bool) {
		for ; n != nil; n = n.parent {
			for _, via = range n.props {
				if via.kind == propDepends || via.kind == propVisible && prompted || n.kind == nodeChoice && via.kind == propPrompt && m.choiceModes {
					via.cond.walk(each)
				}
			}
		}
	}
	for _, def := range s.defs {
		for _, via = range def.props {
			if via.kind == propPrompt || via.kind == propDefault || via.kind == propRange {
				_ = via.cond.walk(each) && via.value.walk(each) && via.high.walk(each)
			}
		}
		around(def, def.first(propPrompt) != nil)
	}
	if s.choice != nil {
		for _, via = range s.choice.node.props {
			if via.kind == propDefault {
				via.cond.walk(each)
			}
		}
		return // a select does nothing to a member
	}
	for _, incoming := range [][]*property{s.selectedBy, s.impliedBy} {
		for _, p := range incoming {
			via = p
			visit(p.owner.sym, p)
			p.cond.walk(each)
		}
	}
}
