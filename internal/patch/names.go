package patch

import (
	"path"
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/layout"
)

// unquote undoes git's C-style quoting of a name with unusual bytes.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// gitNames splits what follows "diff --git". Names may hold spaces, so the cut
// is where both sides agree. Where none does, the rename lines give the names.
func gitNames(both string) (before, after string) {
	// The prefixes are alike in length, or nearly: "a/" and "b/", "old/" and "new/".
	const slack = 64
	for i := max(0, len(both)/2-slack); i < min(len(both), len(both)/2+slack); i++ {
		if both[i] != ' ' {
			continue
		}
		before, after = unquote(both[:i]), unquote(both[i+1:])
		if before == after { // --no-prefix
			return before, after
		}
		if before, after = dropPrefixes(before, after); before == after {
			return before, after
		}
	}
	before, after, _ = strings.Cut(both, " ")
	return dropPrefix(unquote(before)), dropPrefix(unquote(after))
}

// plainNames reads the "---" and "+++" lines of a diff that git did not make.
func plainNames(minus, plus string) (before, after string) {
	before, oldExists := plainName(minus)
	after, newExists := plainName(plus)
	before, after = dropPrefixes(before, after)
	switch {
	case !oldExists:
		return "", after
	case !newExists:
		return before, ""
	}
	// Plain diffs cannot rename: "x.c.orig" and "x.c" are one file.
	if strings.HasPrefix(after, before) {
		return before, before
	}
	return after, after
}

// plainName cuts off the time. "diff -N" dates a missing file at the epoch, in local time.
func plainName(field string) (name string, exists bool) {
	name, stamp, _ := strings.Cut(field, "\t")
	name = unquote(strings.TrimRight(name, " "))
	return name, name != "/dev/null" && !strings.HasPrefix(stamp, "1970-01-01 ") && !strings.HasPrefix(stamp, "1969-12-31 ")
}

// dropPrefixes removes the names of the two trees, which end at the last folder that differs.
func dropPrefixes(before, after string) (string, string) {
	a, b := strings.Split(before, "/"), strings.Split(after, "/")
	same := 0
	for same < min(len(a), len(b)) && a[len(a)-1-same] == b[len(b)-1-same] {
		same++
	}
	if same > 0 && same < min(len(a), len(b)) {
		shared := strings.Join(a[len(a)-same:], "/")
		return shared, shared
	}
	return dropPrefix(before), dropPrefix(after)
}

// dropPrefix is "patch -p1", unless the name plainly starts at the top of a kernel.
func dropPrefix(name string) string {
	first, rest, ok := strings.Cut(name, "/")
	if !ok || rest == "" || layout.IsTopDir(first) {
		return name
	}
	return path.Clean(rest)
}
