package maintainers

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Covers reports whether the pattern of an F: or X: line covers a path.
// A directory's path ends in a slash. The rules are not the shell's:
//
//   - A pattern need only match the start of the path, so "fs/read" covers
//     fs/read_write.c.
//   - "*" is any text and "?" any character, slashes too. "[ch]" is a class.
//   - Unless the pattern ends in a slash or holds "**", it must have as many
//     slashes as the path. So "fs/*" does not cover fs/proc/base.c, and
//     "drivers/*/qcom/" covers drivers/media/platform/qcom/Kconfig.
//   - A directory named without its slash gets one, unless its name has a dot.
//     Covers has only the path to tell it what is a directory; a [Book] asks its tree.
func Covers(pattern, path string) bool {
	g := newGlob(pattern)
	if g.mayNameDir() && strings.HasPrefix(path, pattern+"/") {
		return true
	}
	return g.covers(path)
}

type glob struct {
	text    string
	literal int // the length of the start that has no special character

	// The script hands a pattern to Perl, so "+", "(" and their kin keep the
	// meaning that they have there. Only such a pattern has a regex.
	regex *compiled
}

type compiled struct {
	*regexp.Regexp
	err error
}

func newGlob(text string) glob {
	g := glob{text: text, literal: len(text)}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '*', '?':
			g.literal = min(g.literal, i)
		case '[':
			size := plainClassSize(text[i:])
			if size == 0 {
				return regexGlob(text)
			}
			g.literal = min(g.literal, i)
			i += size - 1
		case '+', '(', ')', '{', '|', '^', '$', '\\':
			return regexGlob(text)
		}
	}
	return g
}

func regexGlob(text string) glob {
	regex, err := regexp.Compile("^" + strings.NewReplacer(".", `\.`, "*", ".*", "?", ".").Replace(text))
	return glob{text: text, regex: &compiled{regex, err}}
}

// plainClassSize is the length of the class that s starts with, or 0 unless it only lists letters and digits.
func plainClassSize(s string) int {
	end := strings.IndexByte(s, ']')
	if end < 2 || strings.ContainsFunc(s[1:end], func(r rune) bool { return !isASCIIWord(r) }) {
		return 0
	}
	return end + 1
}

func isASCIIWord(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}

// mayNameDir reports whether the pattern gets a slash if it names a directory.
// The script looks for the directory after it has escaped the dots, and so finds none that has one.
func (g *glob) mayNameDir() bool {
	return g.literal == len(g.text) && g.text != "" && !strings.HasSuffix(g.text, "/") && !strings.Contains(g.text, ".")
}

// depth is how specific the pattern is.
func (g *glob) depth() int {
	if strings.HasPrefix(g.text, "*") {
		return -1
	}
	return strings.Count(strings.TrimSuffix(g.text, "/"), "/") + 1
}

// covers takes the pattern as it stands, with no slash added.
func (g *glob) covers(path string) bool {
	return g.matchesStart(path) &&
		(strings.HasSuffix(g.text, "/") || strings.Contains(g.text, "**") || strings.Count(g.text, "/") == strings.Count(path, "/"))
}

func (g *glob) matchesStart(path string) bool {
	if g.regex != nil {
		return g.regex.err == nil && g.regex.MatchString(path)
	}
	path, ok := strings.CutPrefix(path, g.text[:g.literal])
	if !ok || g.literal == len(g.text) {
		return ok
	}
	// With no anchor at the end, the first place where each piece fits is the best.
	first, rest, _ := strings.Cut(g.text[g.literal:], "*")
	path, ok = cutPiece(first, path)
	for ok && rest != "" {
		var piece string
		piece, rest, _ = strings.Cut(rest, "*")
		path, ok = findPiece(piece, path)
	}
	return ok
}

// cutPiece matches a piece that has no star against the start of s, and returns what is left.
func cutPiece(piece, s string) (string, bool) {
	for piece != "" {
		if s == "" {
			return "", false
		}
		used, size := 1, 1
		switch piece[0] {
		case '?':
			_, size = utf8.DecodeRuneInString(s)
		case '[':
			used = strings.IndexByte(piece, ']') + 1
			if strings.IndexByte(piece[1:used-1], s[0]) < 0 {
				return "", false
			}
		default:
			if piece[0] != s[0] {
				return "", false
			}
		}
		piece, s = piece[used:], s[size:]
	}
	return s, true
}

func findPiece(piece, s string) (string, bool) {
	if strings.IndexByte(piece, '?') < 0 && strings.IndexByte(piece, '[') < 0 {
		_, rest, ok := strings.Cut(s, piece)
		return rest, ok
	}
	for i := range s {
		if rest, ok := cutPiece(piece, s[i:]); ok {
			return rest, true
		}
	}
	return "", false
}
