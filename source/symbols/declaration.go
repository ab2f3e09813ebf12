package symbols

// declaration records the variables and typedefs of a statement that ends at end.
// If the file ended instead of the statement, closed is false.
func (p *parser) declaration(end int, closed bool) {
	for _, s := range versions(p.statement) {
		s = p.afterInvocations(s)
		if len(s) == 0 {
			continue
		}
		first := len(p.found)
		if !p.invocation(s, end) && !has(s, external) {
			p.declarators(s, end)
		}
		for i := first; i < len(p.found); i++ {
			p.found[i].Unclosed = !closed
		}
		p.extendTags(s, end, len(p.found) == first)
	}
}

func (p *parser) declarators(s []item, end int) {
	whole := Definition{Kind: Variable, Start: s[0].Start, End: end, Static: has(s, static)}
	if has(s, typedef) {
		whole.Kind = Typedef
	}
	for i, typed := 0, false; i < len(s); i, typed = i+1, true {
		start, value, braces := i, -1, -1
		for ; i < len(s) && s[i].punct != ','; i += s[i].width {
			if (s[i].punct == '.' || s[i].punct == '\\') && value < 0 {
				return // assembly, which headers hold too
			}
			if s[i].punct == '=' && value < 0 {
				value = i
			}
			if s[i].punct == '{' && value < 0 {
				braces = i
			}
		}
		def, head := whole, s[start:i]
		def.Body = end
		switch {
		case value >= 0:
			def.Body, head = s[value].End, s[start:value]
		case braces >= 0:
			def.Body = s[braces].Start
		}
		d := p.declarator(head, typed, 0)
		switch {
		case !typed && !d.typed:
			return // a macro that we do not know
		case d.name == "", def.Kind == Variable && d.params != nil:
		case def.Kind == Variable && !def.Static && value < 0 && braces >= 0 && p.looksLikeAnnotation(d.at):
			// struct s { ... } __an_attribute;
		default:
			def.Name = d.name
			p.add(d.at, def).tentative = def.Kind == Variable && value < 0
		}
	}
}

// extendTags makes "} __packed;" part of the struct, since it changes the layout.
func (p *parser) extendTags(s []item, end int, alone bool) {
	for i := 0; i < len(s); i += s[i].width {
		if s[i].tag == 0 {
			continue
		}
		def := &p.found[s[i].tag-1]
		for j := i + 1; j < len(s) && (s[j].class == attribute || s[j].punct == '(' && s[j-1].class == attribute); j += s[j].width {
			def.End = s[j+s[j].width-1].End
		}
		if alone {
			def.End = end
		}
	}
}
