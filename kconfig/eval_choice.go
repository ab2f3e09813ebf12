package kconfig

import "slices"

// A pick is the outcome of a choice.
type pick struct {
	epoch  uint32
	member *symbol   // nil if none is visible
	by     *property // the default that named it
	sure   bool

	mode memo // with choiceModes
}

// choiceMode is the value of a choice itself, where choices have one: at y it has
// one member on, and at m any number as modules.
func (v *evaluator) choiceMode(c *choice) tri {
	m := &v.picks[c.id].mode
	if m.epoch == v.epoch {
		return m.value
	}
	*m = memo{epoch: v.epoch}
	visible := exactly(no)
	for _, p := range c.node.props {
		if p.kind == propPrompt {
			visible = visible.or(v.applies(p))
		}
	}
	value := v.wishedMode(c).and(v.fit(c.typ, visible))
	if !c.optional {
		value = value.or(visible.and(exactly(mod)))
	}
	m.value = v.fit(c.typ, value)
	return m.value
}

// wishedMode is the highest value that the input gives any member.
func (v *evaluator) wishedMode(c *choice) tri {
	if v.free {
		return unsure(no)
	}
	fill, fills := v.mode.fill()
	peak, firstYes, lastMod := no, 0, 0
	for _, s := range c.members {
		w := &v.wishes[s.id]
		peak, lastMod = max(peak, w.peak), max(lastMod, w.lastMod)
		if w.firstYes > 0 && (firstYes == 0 || w.firstYes < firstYes) {
			firstYes = w.firstYes
		}
	}
	// An m after a y contradicts it, and conf starts the choice afresh.
	if contradicted := firstYes > 0 && lastMod > firstYes; !v.seeded && peak == no || contradicted && (fills || v.mode == OldDefconfig) {
		return exactly(fill)
	}
	return exactly(peak)
}

// picked is the value that its choice gives a member.
func (v *evaluator) picked(s *symbol, visible tri) tri {
	if visible.hi == no {
		return visible
	}
	p, value := v.pick(s.choice), no
	if p.member == s {
		value = yes
	}
	if p.sure && !v.free {
		return exactly(value)
	}
	return unsure(value)
}

func (v *evaluator) pick(c *choice) *pick {
	p := &v.picks[c.id]
	if p.epoch == v.epoch {
		return p
	}
	p.epoch, p.member, p.by, p.sure = v.epoch, nil, nil, true
	if v.choiceModes && v.choiceMode(c).is != yes {
		p.sure = v.choiceMode(c).hi != yes
		return p
	}
	// Only what is looked at on the way can put the outcome in doubt.
	shown := func(s *symbol) bool {
		visible := v.visibility(s)
		p.sure = p.sure && visible.rounded().sure()
		return visible.is > no
	}
	if p.member = v.askedMember(c, shown); p.member != nil {
		return p
	}
	p.member, p.by = v.defaultMember(c, shown, &p.sure)
	if refused := func(s *symbol) bool { return v.wishes[s.id].set }; !v.choiceModes && p.member != nil && refused(p.member) {
		p.member, p.by = v.fallbackMember(c, shown), nil
	}
	return p
}

// askedMember is the visible member that was last set to y. Older releases look
// at that one alone, and later ones go on to those set before it.
func (v *evaluator) askedMember(c *choice, shown func(*symbol) bool) *symbol {
	var asked []*symbol
	for _, s := range c.members {
		if w := &v.wishes[s.id]; w.yesOrder > 0 && (v.choiceModes || w.level == yes) {
			asked = append(asked, s)
		}
	}
	slices.SortFunc(asked, func(a, b *symbol) int { return v.wishes[b.id].yesOrder - v.wishes[a.id].yesOrder })
	if v.choiceModes {
		asked = asked[:min(1, len(asked))]
	}
	return firstOf(asked, shown)
}

func (v *evaluator) defaultMember(c *choice, shown func(*symbol) bool, sure *bool) (*symbol, *property) {
	for _, p := range c.node.props {
		if p.kind != propDefault || p.value.op != opSymbol {
			continue
		}
		on := v.applies(p)
		if *sure = *sure && on.rounded().sure(); on.is > no && shown(p.value.sym) {
			return p.value.sym, p
		}
	}
	return firstOf(c.members, shown), nil
}

// fallbackMember is for a default that was turned off: the first member that the
// input does not mention, or else the one that was turned off longest ago.
func (v *evaluator) fallbackMember(c *choice, shown func(*symbol) bool) *symbol {
	byAge := slices.Clone(c.members)
	slices.SortStableFunc(byAge, func(a, b *symbol) int { return v.wishes[a.id].order - v.wishes[b.id].order })
	return firstOf(byAge, shown)
}

func firstOf(symbols []*symbol, ok func(*symbol) bool) *symbol {
	if i := slices.IndexFunc(symbols, ok); i >= 0 {
		return symbols[i]
	}
	return nil
}
