// Package clex splits C text into preprocessing tokens.
//
// It never fails. A quote that is not closed on its line is a token of its own,
// so that prose under "#if 0" and comments in assembly do no harm.
//
// Citations store hashes of these tokens, so how text is split is part of a
// stored format and must not change.
package clex

import "bytes"

// A Kind is a class of token.
type Kind uint8

// The kinds of token.
const (
	EOF          Kind = iota
	Word              // an identifier or a keyword
	Number            // a preprocessing number
	Literal           // a string or a character constant
	Punct             // an operator, or any other byte
	Directive         // the "#" that opens a directive
	DirectiveEnd      // the end of a directive's last line; it has no text
)

// A Token is the bytes from Start up to End.
type Token struct {
	Kind       Kind
	Start, End int
}

// A Lexer reads tokens from Src, starting at Pos. Lines must end in "\n".
type Lexer struct {
	Src []byte
	Pos int

	inDirective bool
	midLine     bool // a token stands before Pos on this line
}

// Text is the text of a token.
func (l *Lexer) Text(t Token) []byte { return l.Src[t.Start:t.End] }

// IsWordByte reports whether c can be part of an identifier.
func IsWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return set
}()

// Next returns the next token, passing over white space and comments.
func (l *Lexer) Next() Token {
	l.skipBlanks()
	src, start := l.Src, l.Pos
	if start == len(src) || src[start] == '\n' {
		if l.inDirective {
			l.inDirective = false
			return Token{DirectiveEnd, start, start}
		}
		return Token{EOF, start, start}
	}
	kind, c := Punct, src[start]
	switch {
	case isDigit(c) || c == '.' && start+1 < len(src) && isDigit(src[start+1]):
		kind, l.Pos = Number, numberEnd(src, start)
	case wordBytes[c]:
		end := start + 1
		for end < len(src) && wordBytes[src[end]] {
			end++
		}
		kind, l.Pos = Word, end
	case c == '"' || c == '\'':
		if l.Pos = literalEnd(src, start); l.Pos > start+1 {
			kind = Literal
		}
	case c == '#' && !l.midLine:
		kind, l.Pos, l.inDirective = Directive, start+1, true
	default:
		l.Pos = start + operatorLen(src[start:])
	}
	l.midLine = true
	return Token{kind, start, l.Pos}
}

// skipBlanks stops at a token, at the end of the text, or at the line end that ends a directive.
func (l *Lexer) skipBlanks() {
	src, i := l.Src, l.Pos
blanks:
	for i < len(src) {
		switch src[i] {
		case ' ', '\t', '\r', '\f', '\v':
			i++
		case '\n':
			if l.inDirective {
				break blanks
			}
			l.midLine = false
			i++
		case '\\':
			end := spliceEnd(src, i)
			if end == i {
				break blanks
			}
			i = end
		case '/':
			end := CommentEnd(src, i)
			if end == i {
				break blanks
			}
			i = end
		default:
			break blanks
		}
	}
	l.Pos = i
}

// spliceEnd passes a backslash that continues its line, or returns i. Like gcc,
// it allows blanks after the backslash.
func spliceEnd(src []byte, i int) int {
	for j := i + 1; j < len(src); j++ {
		switch src[j] {
		case '\n':
			return j + 1
		case ' ', '\t', '\r':
		default:
			return i
		}
	}
	return i
}

// CommentEnd passes the comment that starts at the slash src[i], or returns i.
func CommentEnd(src []byte, i int) int {
	if i+1 == len(src) {
		return i
	}
	switch src[i+1] {
	case '*':
		// Comments are full of stars and nearly free of slashes.
		for j := i + 3; j < len(src); j++ {
			n := bytes.IndexByte(src[j:], '/')
			if n < 0 {
				break
			}
			if j += n; src[j-1] == '*' {
				return j + 1
			}
		}
		return len(src)
	case '/':
		for j := i; ; j++ {
			n := bytes.IndexByte(src[j:], '\n')
			if n < 0 {
				return len(src)
			}
			if j += n; src[j-1] != '\\' {
				return j
			}
		}
	}
	return i
}

// maxCharConstant bounds the search for a closing apostrophe.
const maxCharConstant = 16

// literalEnd passes the literal that starts at i, or only its quote if it is not closed.
func literalEnd(src []byte, i int) int {
	quote, limit := src[i], len(src)
	if i > 0 && src[i-1] == '\\' {
		return i + 1 // escaped, inside a literal that was not closed
	}
	if quote == '\'' {
		limit = min(limit, i+maxCharConstant)
	}
	for j := i + 1; j < limit; j++ {
		switch src[j] {
		case quote:
			return j + 1
		case '\\':
			j++
		case '\n':
			return i + 1
		}
	}
	return i + 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func numberEnd(src []byte, i int) int {
	for i++; i < len(src); i++ {
		c, before := src[i], src[i-1]|0x20
		isSign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		if !wordBytes[c] && c != '.' && !isSign {
			break
		}
	}
	return i
}

// operatorLen is the length of the longest C operator at the start of s, and at least 1.
func operatorLen(s []byte) int {
	if len(s) < 2 {
		return 1
	}
	c, next := s[0], s[1]
	switch c {
	case '<', '>':
		if next == c && len(s) > 2 && s[2] == '=' {
			return 3
		}
		fallthrough
	case '+', '&', '|':
		if next == c || next == '=' {
			return 2
		}
	case '-':
		if next == '-' || next == '=' || next == '>' {
			return 2
		}
	case '*', '/', '%', '^', '=', '!':
		if next == '=' {
			return 2
		}
	case '#':
		if next == '#' {
			return 2
		}
	case '.':
		if next == '.' && len(s) > 2 && s[2] == '.' {
			return 3
		}
	}
	return 1
}
