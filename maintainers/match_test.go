package maintainers_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/kxray/kxray/maintainers"
)

func TestCoversIsNotFnmatch(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"fs/*", "fs/open.c", true},
		{"fs/*", "fs/proc/base.c", false},
		{"fs/", "fs/proc/base.c", true},
		{"fs/", "fsx/a.c", false},
		{"fs/proc", "fs/proc/base.c", true},
		{"etc/conf.d", "etc/conf.d/a", false},
		{"include/drm/drm", "include/drm/drm_device.h", true},
		{"fs/a.c", "fs/a.c.orig", true},
		{"fs/a.c", "fs/abc", false},
		{"drivers/*/qcom/", "drivers/media/platform/qcom/x.c", true},
		{"drivers/*/qcom", "drivers/media/platform/qcom", false},
		{"fs/**/x.c", "fs/a/b/x.c", true},
		{"fs/**.h", "fs/a/b/x.c", false},
		{"fs/x.[ch]", "fs/x.h", true},
		{"fs/x.[ch]", "fs/x.S", false},
		{"fs/[a-c].c", "fs/b.c", true},
		{"fs/[^a].c", "fs/a.c", false},
		{"fs/?.c", "fs/é.c", true},
		{"fs/c++", "fs/c++", false}, // a regular expression, and not one of Go's
		{"*", "README", true},
		{"*", "fs/a.c", false},
		{"*/", "fs/a/b.c", true},
	} {
		if got := maintainers.Covers(c.pattern, c.path); got != c.want {
			t.Errorf("Covers(%q, %q) = %v", c.pattern, c.path, got)
		}
	}
}

func draw(r *rand.Rand, most int, pieces ...string) string {
	var b strings.Builder
	for range 1 + r.IntN(most) {
		b.WriteString(pieces[r.IntN(len(pieces))])
	}
	return b.String()
}

// plainCovers is the rule as a regular expression, with nothing done for speed.
func plainCovers(pattern, path string) bool {
	if !strings.ContainsAny(pattern, ".*?[") && strings.HasPrefix(path, pattern+"/") {
		return true
	}
	expr := "^" + strings.NewReplacer(".", `\.`, "*", ".*", "?", ".").Replace(pattern)
	anyDepth := strings.HasSuffix(pattern, "/") || strings.Contains(pattern, "**")
	return regexp.MustCompile(expr).MatchString(path) && (anyDepth || strings.Count(pattern, "/") == strings.Count(path, "/"))
}

func TestMatcherAndIndexAgreeWithAPlainRegex(t *testing.T) {
	r, covered := rand.New(rand.NewPCG(4, 2)), 0
	const rounds = 20_000
	for range rounds {
		pattern := draw(r, 6, "a", "a", "b", "/", "/", ".", "*", "*", "?", "[ab]", "[a-b]", "é")
		path := draw(r, 8, "a", "a", "b", "/", ".", "é")
		want := plainCovers(pattern, path)
		if indexed := len(parse("A\nF:\t"+pattern).Lookup(path)) > 0; maintainers.Covers(pattern, path) != want || indexed != want {
			t.Fatalf("%q on %q: want %v", pattern, path, want)
		}
		if want {
			covered++
		}
	}
	if covered < rounds/20 {
		t.Errorf("only %d of the cases match", covered)
	}
}

func TestKeywordShortcutsAgreeWithAPlainRegex(t *testing.T) {
	r, matched := rand.New(rand.NewPCG(4, 3)), 0
	const rounds = 10_000
	for range rounds {
		expr := draw(r, 5, "a", "ab", "B", "|", "(a|bb)", "(?i:ab)", `\b`, `\s`, "[^a]", ".", "b?", "a+", "(ab)*", "^")
		text := draw(r, 8, "a", "b", "A", "B", " ", "\n", "ab")
		book, want := parse("A\nK:\t"+expr), regexp.MustCompile(expr).MatchString(text)
		if got := len(book.Keywords(text)) > 0; got != want {
			t.Fatalf("%q on %q: want %v", expr, text, want)
		}
		if got := len(parse("A\nN:\t"+expr).Lookup(text)) > 0; got != want {
			t.Fatalf("%q on the path %q: want %v", expr, text, want)
		}
		line := "+" + strings.ReplaceAll(text, "\n", "")
		if got := len(book.PatchKeywords(nil, []string{line})) > 0; got != regexp.MustCompile("^[+-].*"+expr).MatchString(line+"\n") {
			t.Fatalf("%q on the changed line %q: got %v", expr, line, got)
		}
		if want {
			matched++
		}
	}
	if matched < rounds/20 {
		t.Errorf("only %d of the cases match", matched)
	}
}
