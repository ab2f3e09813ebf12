// Package citations_test holds citations, upgrades and mentions to real kernels.
package citations_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/internal/parallel"
	"github.com/kxray/kxray/refcheck"
	"github.com/kxray/kxray/source"
)

// The independent reader: Universal Ctags for the spans, and a scanner that shares
// nothing with kxray's lexer for the text.

var core = []string{"fs", "mm", "kernel", "net"}

type function struct{ path, name string }

// A census has the code of each definition of each function, without comments or white space.
type census map[function][]string

var ctagsArguments = []string{"--language-force=C", "--kinds-C=f", "--fields=ne", "--excmd=number", "--sort=no", "-f", "-", "-L", "-"}

var (
	// Ctags takes a macro before a brace for a function of that name.
	macroName = regexp.MustCompile(`^[A-Z_0-9]+$`)
	typeLine  = regexp.MustCompile(`^[\w*]+$`)
)

func takeCensus(t testing.TB, dir string, files []string) census {
	t.Helper()
	cmd := kerneltest.Command(t, dir, kerneltest.Tool(t, "ctags-universal"), ctagsArguments...)
	cmd.Stdin = strings.NewReader(strings.Join(files, "\n"))
	found := census{}
	var loaded string
	var lines [][]byte
	for tag := range strings.Lines(kerneltest.Output(t, cmd)) {
		fields := strings.Fields(tag) // name, path, address, line:N, end:N
		if len(fields) < 5 || macroName.MatchString(fields[0]) {
			continue
		}
		f := function{fields[1], fields[0]}
		if f.path != loaded {
			data, err := os.ReadFile(filepath.Join(dir, f.path))
			if err != nil {
				t.Fatal(err)
			}
			loaded, lines = f.path, bytes.Split(bare(data), []byte("\n"))
		}
		first, _ := strconv.Atoi(strings.TrimPrefix(fields[3], "line:"))
		last, _ := strconv.Atoi(strings.TrimPrefix(fields[4], "end:"))
		// Ctags starts at the name, and the return type may stand above it.
		for first > 1 && typeLine.Match(lines[first-2]) {
			first--
		}
		found[f] = append(found[f], string(bytes.Join(lines[first-1:last], nil)))
	}
	return found
}

// bare drops comments, and white space outside quotes, but keeps the line ends.
func bare(code []byte) []byte {
	var out []byte
	var quote byte
	for i := 0; i < len(code); i++ {
		c, rest := code[i], code[i:]
		switch {
		case c == '\n':
			out, quote = append(out, c), 0
		case quote != 0 && c == '\\' && len(rest) > 1:
			out, i = append(out, rest[:2]...), i+1
		case quote != 0:
			if out = append(out, c); c == quote {
				quote = 0
			}
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			out, i = append(out, bytes.Repeat([]byte("\n"), bytes.Count(comment, []byte("\n")))...), i+len(comment)+3
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			i += len(comment) - 1
		case c == '"' || c == '\'':
			out, quote = append(out, c), c
		case c > ' ' && c != '\\':
			out = append(out, c)
		}
	}
	return out
}

func cFiles(t testing.TB, tree *source.Tree, dirs ...string) []string {
	t.Helper()
	files, err := tree.Files()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		return !slices.Contains(dirs, top) || !strings.HasSuffix(name, ".c") && !strings.HasSuffix(name, ".h")
	})
}

var censuses struct {
	sync.Mutex
	old, new census
}

// coreCensuses reads fs, mm, kernel and net of both kernels, once for all tests.
func coreCensuses(t testing.TB) (before, after census) {
	t.Helper()
	trees := []*source.Tree{kerneltest.Real(t, kerneltest.Old), kerneltest.Real(t, kerneltest.New)}
	kerneltest.Tool(t, "ctags-universal")
	censuses.Lock()
	defer censuses.Unlock()
	if censuses.old == nil {
		both := parallel.Map(trees, func(tree *source.Tree) census { return takeCensus(t, tree.Dir(), cFiles(t, tree, core...)) })
		censuses.old, censuses.new = both[0], both[1]
	}
	return censuses.old, censuses.new
}

// unique lists, sorted, the functions that their file defines once.
func (c census) unique() []function {
	var all []function
	for f, bodies := range c {
		if len(bodies) == 1 {
			all = append(all, f)
		}
	}
	slices.SortFunc(all, func(a, b function) int { return strings.Compare(a.path+" "+a.name, b.path+" "+b.name) })
	return all
}

// confirmed cites functions by symbol, and leaves out those that do not resolve.
func confirmed(t testing.TB, tree *source.Tree, functions []function, watch refcheck.Watch) []refcheck.Citation {
	t.Helper()
	var citations []refcheck.Citation
	for _, f := range functions {
		citations = append(citations, refcheck.Citation{Path: f.path, Symbol: f.name, Watch: watch})
	}
	results, err := refcheck.Check(t.Context(), tree, citations)
	if err != nil {
		t.Fatal(err)
	}
	citations = nil
	for _, r := range results {
		if c := r.Citation; r.Status == refcheck.Unconfirmed {
			c.Confirmed, c.Context, c.Body = true, r.Context, r.Body
			citations = append(citations, c)
		}
	}
	return citations
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
