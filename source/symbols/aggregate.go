package symbols

import "github.com/kxray/kxray/internal/clex"

// A tagHead is the "struct name" before a "{".
type tagHead struct {
	kind  Kind // "" for braces that belong to no struct, union or enum
	start int
	name  item // the zero item if there is none
	body  int
}

// maxHeadItems bounds the look back from a "{", attributes included.
const maxHeadItems = 64

// tagHead reports whether s ends in "struct name", "enum" or the like.
func (p *parser) tagHead(s []item) (tagHead, bool) {
	for i := len(s) - 1; i >= max(0, len(s)-maxHeadItems); i-- {
		if s[i].class != tag {
			continue
		}
		head := tagHead{kind: Kind(p.text(s[i])), start: s[i].Start}
		for j := i + 1; j < len(s) && s[j].punct != ':'; j += s[j].width {
			switch {
			case s[j].class == attribute, s[j].punct == '(' && s[j-1].class == attribute:
			case s[j].Kind == clex.Word:
				head.name = s[j]
			default:
				return tagHead{}, false
			}
		}
		return head, true
	}
	return tagHead{}, false
}

// aggregate reads the braces of a struct, union or enum, and records it, the
// named types inside it and its enumerators. It returns the braces as one item.
func (p *parser) aggregate(head tagHead, open item) item {
	outer, brackets := p.statement, p.open
	p.statement, p.open = p.statement[len(outer):], nil
	defer func() { p.statement, p.open, p.assigned, p.restart = outer, brackets, false, false }()

	head.body = open.Start
	for stack := []tagHead{head}; ; {
		p.braces = len(stack)
		t := p.lex.Next()
		it, top := p.item(t), stack[len(stack)-1]
		switch {
		case t.Kind == clex.Directive:
			// An arm's last enumerator needs no comma.
			if n := len(p.statement); top.kind == Enum && n > 0 && len(p.open) == 0 && p.statement[n-1].Kind != clex.Punct {
				p.member(top)
			}
			p.directive(t)
		case it.punct == '{':
			inner, _ := p.tagHead(p.statement)
			inner.body = t.Start
			stack = append(stack, inner)
			p.reset()
		case it.punct == '}' || t.Kind == clex.EOF:
			p.member(top)
			open.tag = 0
			if top.name.Kind == clex.Word {
				p.add(top.name, Definition{Kind: top.kind, Start: top.start, Body: top.body, End: t.End, Unclosed: t.Kind == clex.EOF})
				open.tag = len(p.found)
			}
			if stack = stack[:len(stack)-1]; len(stack) == 0 {
				p.braces, open.End = 0, t.End
				return open
			}
		case it.punct == ';' && len(p.open) == 0, it.punct == ',' && len(p.open) == 0:
			p.member(top)
		default:
			p.push(it)
		}
	}
}

// member ends one member of an aggregate, and records it if it is an enumerator.
func (p *parser) member(of tagHead) {
	s := p.statement
	for of.kind == Enum && len(s) > 1 && s[1].punct == '(' {
		s = s[1+s[1].width:] // a macro that expands to enumerators
	}
	if of.kind == Enum && len(s) > 0 && s[0].Kind == clex.Word {
		p.add(s[0], Definition{Kind: Enumerator, Start: s[0].Start, Body: s[0].End, End: s[len(s)-1].End})
	}
	p.reset()
}
