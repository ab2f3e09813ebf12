package clex

// Most of a kernel is the bodies of functions and macros. These methods cross
// them several times faster than Next, by looking only at the bytes that matter.

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

var (
	braceStops     = byteSet("{}#/\"'")
	directiveStops = byteSet("\n\\/\"'")
)

// NextBrace returns the next brace, Directive or EOF. It must not be called inside a directive.
func (l *Lexer) NextBrace() Token {
	src := l.Src
	for i := l.Pos; i < len(src); {
		c := src[i]
		if !braceStops[c] {
			i++
			continue
		}
		switch c {
		case '/':
			i = max(CommentEnd(src, i), i+1)
		case '"', '\'':
			i = literalEnd(src, i)
		case '#':
			if !startsLine(src, i) {
				i++
				continue
			}
			l.Pos, l.midLine, l.inDirective = i+1, true, true
			return Token{Directive, i, i + 1}
		default:
			l.Pos, l.midLine = i+1, true
			return Token{Punct, i, i + 1}
		}
	}
	l.Pos = len(src)
	return Token{EOF, l.Pos, l.Pos}
}

// startsLine reports whether only blanks, or the end of a comment, stand before src[i] on its line.
func startsLine(src []byte, i int) bool {
	for i > 0 && (src[i-1] == ' ' || src[i-1] == '\t' || src[i-1] == '\f') {
		i--
	}
	return i == 0 || src[i-1] == '\n' || i > 1 && src[i-1] == '/' && src[i-2] == '*'
}

// SkipDirective passes the rest of the directive that the lexer is in, if it is
// in one, and returns the end of the directive's last token.
func (l *Lexer) SkipDirective() (end int) {
	src, i := l.Src, l.Pos
	end = i
	for l.inDirective && i < len(src) && src[i] != '\n' {
		c, next := src[i], i+1
		switch {
		case !directiveStops[c]:
			if c > ' ' {
				end = next
			}
		case c == '\\' && spliceEnd(src, i) > i:
			next = spliceEnd(src, i)
		case c == '/' && CommentEnd(src, i) > i:
			next = CommentEnd(src, i)
		case c == '"' || c == '\'':
			next = literalEnd(src, i)
			end = next
		default:
			end = next
		}
		i = next
	}
	l.Pos, l.inDirective = i, false
	return end
}
