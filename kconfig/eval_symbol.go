package kconfig

// visibility is the highest value that a person could give s.
func (v *evaluator) visibility(s *symbol) tri {
	if s.transitional {
		return exactly(yes)
	}
	sum := exactly(no)
	for p := range s.properties(propPrompt) {
		shown := v.applies(p)
		// What can be a module at most is no candidate for a choice that is y.
		if s.choice != nil && v.choiceModes && s.typ == Tristate && shown.is == mod && v.choiceMode(s.choice).is == yes {
			shown = tri{no, no, shown.hi}
			if v.applies(p).sure() && v.choiceMode(s.choice).sure() {
				shown = exactly(no)
			}
		}
		sum = sum.or(shown)
	}
	return v.fit(s.typ, sum)
}

// allowed is the highest value that the dependencies of s permit. As in conf, a
// definition with no dependency at all does not lift those of another.
func (v *evaluator) allowed(s *symbol) tri {
	sum, limited := exactly(no), false
	for _, def := range s.defs {
		if def.isConditional() {
			sum, limited = sum.or(v.needs(def)), true
		}
	}
	if !limited {
		return exactly(yes)
	}
	return v.fit(s.typ, sum)
}

// push is how far one select or imply raises its target.
func (v *evaluator) push(p *property) tri {
	from := v.state(p.owner.sym).value
	if from.hi == no {
		return from
	}
	return from.and(v.applies(p))
}

// pushed is how far a symbol's selects, or its implies, raise it.
func (v *evaluator) pushed(s *symbol, by []*property) tri {
	sum := exactly(no)
	for i := 0; i < len(by) && sum.lo < yes; i++ {
		sum = sum.or(v.push(by[i]))
	}
	return v.fit(s.typ, sum)
}

// activeLine returns the first line of a kind that is in force, and whether it is surely that one.
func (v *evaluator) activeLine(s *symbol, kind propertyKind) (active *property, sure bool) {
	sure = true
	for p := range s.properties(kind) {
		on := v.applies(p)
		if sure = sure && on.rounded().sure(); on.is > no {
			return p, sure
		}
	}
	return nil, sure
}

// byDefault is the value of the first default in force.
func (v *evaluator) byDefault(s *symbol) tri {
	type candidate struct{ on, value tri }
	candidates := make([]candidate, 0, 4)
	for p := range s.properties(propDefault) {
		if on := v.applies(p); on.hi > no {
			if candidates = append(candidates, candidate{on, v.value(p.value).and(on.given())}); on.lo > no {
				break
			}
		}
	}
	sum := exactly(no)
	for i := len(candidates) - 1; i >= 0; i-- {
		sum = candidates[i].on.choose(candidates[i].value, sum)
	}
	return sum
}

// unasked is the value of a bool or a tristate that nobody sets or selects, and
// whether something implies it.
func (v *evaluator) unasked(s *symbol) (value tri, implied bool) {
	value = v.byDefault(s)
	if s.choice != nil || len(s.impliedBy) == 0 {
		return value, false
	}
	by := v.pushed(s, s.impliedBy)
	return by.choose(value.or(by).and(v.allowed(s)), value), by.is > no
}

// wished is what the input or the mode asks of a bool or a tristate.
func (v *evaluator) wished(s *symbol) (tri, bool) {
	if v.free {
		return unsure(no), true
	}
	if w := &v.wishes[s.id]; w.set {
		return exactly(w.level), true
	}
	fill, ok := v.mode.fill()
	return exactly(fill), ok && !s.transitional
}

func (v *evaluator) logic(s *symbol) state {
	visible := v.visibility(s)
	st := state{visible: visible, written: visible.is > no}
	if s.choice != nil && !v.choiceModes {
		st.value = v.picked(s, visible)
		return st
	}
	asked, isAsked := v.wished(s)
	if !isAsked || visible.lo == no {
		var implied bool
		st.value, implied = v.unasked(s)
		st.written = st.written || implied || st.value.is > no
	}
	if isAsked {
		st.value = visible.choose(asked.and(visible.given()), st.value)
	}
	if s.choice != nil {
		// A select does nothing to a member, and the choice decides for one that can be y.
		st.value = v.fit(s.typ, visible.not().choose(st.value, v.picked(s, visible)))
		return st
	}
	st.value = v.fit(s.typ, st.value.or(v.pushed(s, s.selectedBy)))
	if v.raisedElsewhere(s, st.value) {
		st.value = st.value.or(tri{asked.is, no, asked.is})
	}
	st.written = st.written || st.value.is > no
	return st
}

// raisedElsewhere reports a symbol with no prompt that the input has higher than
// the files at hand explain. In a partial model a missing select is the likely cause.
func (v *evaluator) raisedElsewhere(s *symbol, explained tri) bool {
	return v.partial && !v.free && v.wishes[s.id].level > explained.is && !s.hasPrompt()
}

func (v *evaluator) text(s *symbol) state {
	visible := v.visibility(s)
	st := state{visible: visible, written: visible.is > no}
	if w := &v.wishes[s.id]; w.set && visible.is > no {
		st.text, st.doubt = w.text, visible.lo == no
	} else {
		var hasDefault bool
		st.text, st.doubt, hasDefault = v.defaultText(s)
		st.written, st.doubt = st.written || hasDefault, st.doubt || w.set && visible.hi > no
	}
	bound, sure := v.outOfRange(s, st.text)
	if st.doubt = st.doubt || !sure || v.free && visible.hi > no; bound != nil {
		st.text = v.textOf(bound)
	}
	return st
}

// textOf is what a number or a string takes from a symbol. From a bool, conf takes n whatever its value.
func (v *evaluator) textOf(s *symbol) string {
	if s.defined() && s.typ.isLogic() {
		return "n"
	}
	return v.state(s).text
}

func (v *evaluator) defaultText(s *symbol) (text string, doubt, found bool) {
	p, sure := v.activeLine(s, propDefault)
	if found = p != nil && p.value.op == opSymbol; found {
		from := p.value.sym
		if text, sure = v.textOf(from), sure && !v.state(from).doubt; text != "" || !v.isUnknown(from) {
			return text, !sure, true
		}
	}
	switch {
	case s.typ == String || v.emptyNumbers && !found:
	case s.typ == Hex:
		text = "0x0"
	default:
		text = "0"
	}
	return text, !sure, found
}

// outOfRange returns the end of the range in force that text lies beyond, or nil.
func (v *evaluator) outOfRange(s *symbol, text string) (bound *symbol, sure bool) {
	p, sure := v.activeLine(s, propRange)
	if p == nil || s.typ != Int && s.typ != Hex {
		return nil, sure
	}
	end := func(b *symbol) int64 {
		if sure = sure && !v.state(b).doubt; b.typ == Int || b.typ == Hex {
			return leadingNumber(v.textOf(b), b.typ)
		}
		return leadingNumber(v.textOf(b), s.typ)
	}
	switch n, low, high := leadingNumber(text, s.typ), end(p.value.sym), end(p.high.sym); {
	case n < low:
		bound = p.value.sym
	case n > high:
		bound = p.high.sym
	}
	return bound, sure
}
