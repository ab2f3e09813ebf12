package getmaintainer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/maintainers"
)

// A subject is what the arguments ask about.
type subject struct {
	paths    []string // a directory's ends in a slash
	keywords []maintainers.Match
	fixes    []string            // commits
	hunks    map[string][]string // by path, as "git blame -L" takes them
}

// readArguments fills in the subject. An argument is a patch unless there is -f or git tracks it.
func (q *query) readArguments() error {
	args := q.args
	if len(args) == 0 || slices.Equal(args, []string{"-"}) {
		if len(args) == 0 && (q.env.Stdin == nil || q.on["file"]) {
			return errors.New("name a patch, or a path after -f; see --help")
		}
		data, err := q.env.readStdin()
		if err != nil {
			return fmt.Errorf("stdin: %w", err)
		}
		if !q.on["file"] {
			q.readPatch("stdin", data)
			return nil
		}
		args = strings.FieldsFunc(data, func(r rune) bool { return r == '\n' })
	}
	paths := make([]string, len(args))
	for i, arg := range args {
		info, err := os.Stat(q.env.abs(arg))
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("file '%s' not found", arg)
		} else if err != nil {
			return err
		}
		paths[i] = q.env.relative(arg, info.IsDir())
	}
	tracked, err := q.tracked(paths)
	if err != nil {
		return err
	}
	for i, path := range paths {
		if q.on["file"] && q.inGit && !tracked(path) {
			q.env.Warn(fmt.Sprintf("file '%s' not found in version control", path))
		}
		if q.on["file"] || tracked(path) {
			q.readFile(path)
			continue
		}
		data, err := readPatchFile(q.env.abs(args[i]))
		if err != nil {
			return err
		}
		q.readPatch(args[i], data)
	}
	return nil
}

// readPatchFile also reads a pipe, as with <(git diff).
func readPatchFile(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return "", nil // so the user hears that it is no patch, and of -f
	}
	data, err := text.ReadAll(f)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return plainText(data), nil
}

func plainText(stored []byte) string {
	return strings.ReplaceAll(string(text.Decode(stored)), "\r\n", "\n")
}

// relative spells an argument from the top of the tree, which itself is "".
func (e Env) relative(arg string, isDir bool) string {
	name := filepath.Clean(arg)
	if rel, err := filepath.Rel(e.Dir, name); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	if isDir {
		name += "/"
	}
	return strings.TrimPrefix(filepath.ToSlash(name), "./")
}

func (q *query) readFile(path string) {
	q.paths = append(q.paths, path)
	if q.on["keywords"] && (q.on["keywords-in-file"] || !q.keywordsOptIn) && path != maintainers.FileName {
		q.keywords = append(q.keywords, q.book.Keywords(q.searchable(q.textOf(path)))...)
	}
}

// textOf is "" for a directory, and for a path that the tree does not hold.
func (q *query) textOf(path string) string {
	if f, err := q.tree.ReadFile(path); err == nil {
		return string(f.Data)
	}
	return ""
}

// searchable hides what is not ASCII from a script that reads bytes, for which none of it is a letter.
func (d dialect) searchable(text string) string {
	if d.unicode {
		return text
	}
	out := []byte(text)
	for i, c := range out {
		out[i] = min(c, 0x7f)
	}
	return string(out)
}

// readPatch goes by the look of each line, as the script does, and not by the
// structure of the diff. So it takes a damaged patch, and it takes a removed
// line "-- x" for the name of a file.
func (q *query) readPatch(name, data string) {
	var message, hunks []string
	searched, current, had := &message, "", len(q.paths)
	for line := range strings.SplitSeq(q.searchable(data), "\n") {
		first, _, _ := strings.Cut(line, " ")
		var words []string
		if first != "" && (first[0] != '+' && first[0] != '-' || strings.HasPrefix(line, "+++") || strings.HasPrefix(line, "---")) || strings.HasPrefix(line, " mode change ") {
			words = strings.Fields(line)
		}
		switch n := len(words); {
		case n == 6 && first == "" && words[3] == "=>", n == 3 && first == "rename" && (words[1] == "from" || words[1] == "to"):
			q.paths = append(q.paths, words[n-1])
		case n == 4 && strings.HasPrefix(line, "diff --git a/") && strings.HasPrefix(words[3], "b/"):
			q.paths = append(q.paths, words[2][2:], words[3][2:])
		case n > 1 && words[0] == "Fixes:" && commitAt(words[1]) != "":
			q.fixes = append(q.fixes, commitAt(words[1]))
		case n > 1 && (words[0] == "---" || words[0] == "+++"):
			current = words[1][strings.IndexByte(words[1], '/')+1:]
			q.paths, searched = append(q.paths, current), &hunks
		case n > 1 && first == "@@" && blameRange(words[1]) != "":
			q.hunks[current] = append(q.hunks[current], blameRange(words[1]))
		default:
			*searched = append(*searched, line)
		}
	}
	if len(q.paths) == had {
		q.env.Warn(fmt.Sprintf("file '%s' doesn't appear to be a patch; for a source file, add -f", name))
	}
	if q.on["keywords"] {
		q.keywords = append(q.keywords, q.book.PatchKeywords(message, hunks)...)
	}
	slices.Sort(q.paths)
	q.paths = slices.Compact(q.paths)
}

// commitAt is the commit ID that a word starts with, or "".
func commitAt(word string) string {
	n := len(word) - len(strings.TrimLeft(word, "0123456789abcdefABCDEF"))
	if n < 6 {
		return ""
	}
	return word[:min(n, 40)]
}

// blameRange turns a hunk's "-12,7" into "12,+7". It is "" for any other word.
func blameRange(word string) string {
	start, count, _ := strings.Cut(strings.TrimPrefix(word, "-"), ",")
	for _, number := range []string{start, count} {
		if _, err := strconv.ParseUint(number, 10, 31); err != nil {
			return ""
		}
	}
	return start + ",+" + count
}
