package symbols

import (
	"bytes"

	"github.com/kxray/kxray/internal/clex"
)

// A declarator is the name that part of a declaration declares.
type declarator struct {
	name   string
	at     item
	params []item // what is between a function's parentheses; nil if it is no function
	typed  bool   // a type stands before the name
}

// maxDeclaratorDepth bounds parentheses around a name, as in (*(*name)(void))(int).
const maxDeclaratorDepth = 16

// declarator finds the name in s, which holds no "," or "=" outside brackets.
//
// With no headers, any word could be a type, an annotation or the name. The
// first unknown word is taken for the type. After that a word with parameters
// wins, and otherwise the last word that does not look like an annotation.
func (p *parser) declarator(s []item, typed bool, depth int) declarator {
	var best declarator
	for i := 0; i < len(s); i += s[i].width {
		it := s[i]
		called := i+1 < len(s) && s[i+1].punct == '('
		switch {
		case it.punct == '(' && depth < maxDeclaratorDepth && best.params == nil && wrapsName(s[i:]):
			inner := p.declarator(inside(s[i:]), true, depth+1)
			if next := s[i+it.width:]; it.width == 3 && len(next) > 0 && next[0].punct == '(' {
				inner.params = inside(next) // int (name)(void)
			}
			return inner
		case it.punct == '[' && best.name != "":
			return best
		case it.class == tag:
			i, typed, best = afterTag(s, i), true, declarator{}
		case it.class == builtin:
			typed, best = true, declarator{}
		case it.class == typeOf && called:
			i, typed = i+1, true
		case it.class == attribute && called && !pointsTo(s[i+1:]):
			i++
		case it.Kind != clex.Word || it.class != plain:
		case called && typed && !pointsTo(s[i+1:]) && wrapsName(s[i+1:]):
			return p.pastedName(s[i:])
		case called && !wrapsName(s[i+1:]):
			params := inside(s[i+1:])
			if best.name == "" || looksLikeParameters(params) || best.params == nil && !p.looksLikeAnnotation(it) {
				best = declarator{name: string(p.text(it)), at: it, params: params, typed: typed}
			}
			i, typed = i+1, true
		case !typed:
			typed = true
		case best.params != nil && (best.typed || p.looksLikeAnnotation(it)):
		case best.name == "" || !p.looksLikeAnnotation(it) || i+1 < len(s) && s[i+1].punct == '[':
			best = declarator{name: string(p.text(it)), at: it, typed: true}
		}
	}
	return best
}

// pastedName reads "FNAME(walk)(...)". Only the macro knows the real name, so
// the function goes by the text that stands for it.
func (p *parser) pastedName(s []item) declarator {
	n := 1 + s[1].width
	var name []byte
	for _, it := range s[:n] {
		name = append(name, p.text(it)...)
	}
	d := declarator{name: string(name), at: s[0], typed: true}
	if s[n].punct == '(' {
		d.params = inside(s[n:])
	}
	return d
}

// inside is what stands between the bracket s[0] and its partner. It is never nil.
func inside(s []item) []item { return s[1:max(1, s[0].width-1)] }

func pointsTo(group []item) bool { return group[0].width > 2 && group[1].punct == '*' }

// wrapsName reports whether the parentheses at s[0] hold a name and not parameters.
func wrapsName(s []item) bool {
	n := s[0].width
	return pointsTo(s) || n > 2 && n < len(s) && (s[n].punct == '(' || s[n].punct == '[')
}

// afterTag is the index of the last item of the "struct name {...}" that starts at s[i].
func afterTag(s []item, i int) int {
	for i+1 < len(s) && s[i+1].class == attribute {
		if i++; i+1 < len(s) && s[i+1].punct == '(' {
			i += s[i+1].width
		}
	}
	if i+1 < len(s) && s[i+1].Kind == clex.Word {
		i++
	}
	return i
}

func looksLikeParameters(params []item) bool {
	for i, it := range params {
		if it.class == builtin || it.Kind == clex.Word && i+1 < len(params) && (params[i+1].Kind == clex.Word || params[i+1].punct == '*') {
			return true
		}
	}
	return len(params) == 0
}

func (p *parser) looksLikeAnnotation(it item) bool {
	word := p.text(it)
	return bytes.HasPrefix(word, []byte("__")) || !hasLower(word)
}

func has(s []item, c class) bool {
	for i := 0; i < len(s); i += s[i].width {
		if s[i].class == c {
			return true
		}
	}
	return false
}
