package tables

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/maintainers"
	"github.com/kxray/kxray/source"
)

func load(t *testing.T, tree *source.Tree) *maintainers.Book {
	t.Helper()
	book, err := maintainers.Load(tree)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

// sameSections compares the library's matches with the titles in the script's --subsystem output.
func sameSections(t *testing.T, book *maintainers.Book, what, output string, matches []maintainers.Match) {
	t.Helper()
	lines := strings.Split(output, "\n")
	want, got := map[string]bool{}, map[string]bool{}
	for _, s := range book.Sections {
		if slices.Contains(lines, s.Name) {
			want[s.Name] = true
		}
	}
	for _, m := range matches {
		got[m.Section.Name] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("sections of %s (-script +library):\n%s", what, diff)
	}
}

func TestEveryLineOfMaintainersIsUnderstood(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		book := load(t, tree)
		problems, err := book.Check()
		if err != nil {
			t.Fatal(err)
		}
		counts := map[string]int{}
		for _, p := range problems {
			if counts[p.Code]++; p.Code == maintainers.Unparsed || p.Code == maintainers.BadPattern {
				t.Errorf("MAINTAINERS:%d: %s", p.Line, p.Message)
			}
		}
		if len(book.Sections) < 2000 {
			t.Errorf("only %d sections", len(book.Sections))
		}
		t.Logf("%d sections in %d lines; problems: %v", len(book.Sections), book.Account.Lines(), counts)
	})
}

func TestFilesGetTheScriptsAnswer(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		book, files := load(t, tree), sample(t, tree, "", kerneltest.Size(60, 2000))
		for i, output := range agreeOnEach(t, oracle(t, tree), tree.Dir(), "--subsystem --status --scm --web -f", files) {
			matches := book.Lookup(files[i])
			if f, err := tree.ReadFile(files[i]); err == nil && !tree.Version().AtLeast(6, 7) {
				matches = append(matches, book.Keywords(string(f.Data))...)
			}
			sameSections(t, book, files[i], output, matches)
		}
	})
}

// realPatches diffs files that changed between the two trees, one to three files a patch.
func realPatches(t *testing.T, n int) []string {
	before, after := kerneltest.Real(t, kerneltest.Old), kerneltest.Real(t, kerneltest.New)
	patches, dir := kerneltest.Files{}, t.TempDir()
	var names []string
	var pending string
	for i, name := range sample(t, after, "", 20*n) {
		old, err := before.ReadFile(name)
		if now, _ := after.ReadFile(name); err != nil || len(names) == n || bytes.Equal(old.Data, now.Data) || len(now.Data) > 200_000 {
			continue
		}
		diff := kerneltest.OutputWithStatus(t, exec.CommandContext(t.Context(), kerneltest.Tool(t, "diff"), "-up", "--label", "a/"+name, "--label", "b/"+name,
			filepath.Join(before.Dir(), name), filepath.Join(after.Dir(), name)), 1)
		if pending += "diff --git a/" + name + " b/" + name + "\n" + diff; i%2 == 0 || strings.Count(pending, "diff --git") >= 3 {
			file := strconv.Itoa(len(names)) + ".patch"
			patches[file], pending = "Subject: [PATCH] "+name+"\n\n"+pending, ""
			names = append(names, filepath.Join(dir, file))
		}
	}
	if err := patches.Write(dir); err != nil || len(names) != n {
		t.Fatalf("%d of %d patches: %v", len(names), n, err)
	}
	return names
}

func TestPatchesGetTheScriptsAnswer(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		book, patches := load(t, tree), realPatches(t, kerneltest.Size(12, 200))
		for i, output := range agreeOnEach(t, oracle(t, tree), tree.Dir(), "--subsystem", patches) {
			changes, err := book.LookupPatch(patches[i], read(t, patches[i]))
			if err != nil {
				t.Fatal(err)
			}
			var matches []maintainers.Match
			for _, c := range changes {
				matches = append(matches, c.Matches...)
			}
			sameSections(t, book, changes[0].Path+" in a patch", output, matches)
		}
	})
}

func TestFlagsMeanWhatTheyDoToTheScript(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		script := oracle(t, tree)
		paths := []string{"-f", "kernel/sched/core.c", "./drivers/parport", "Documentation/devicetree/bindings/arm/cpus.yaml", filepath.Join(tree.Dir(), "sound/core/init.c")}
		flags := []string{
			"--nogit --nogit-fallback --nogit-chief-penguins --norolestats --nol",
			"--nogit --nogit-fallback --nogit-chief-penguins --norolestats --nom",
			"--non --nomoderated --s --git-chief-penguins",
			"--noremove-duplicates --nomailmap --fe --no-r",
			"--pattern-depth 1 --separator=; --roles --norolestats -SCM",
			"--noemail --nomultiline --web --status",
			"--sections", "--letters=ml",
		}
		if tree.Version().AtLeast(6, 12) {
			flags = append(flags, "--kf --bug --status")
		}
		for _, set := range flags {
			args := append(strings.Fields(set), paths...)
			if diff := cmp.Diff(perl(t, tree.Dir(), nil, append([]string{script}, args...)...), ours(t, tree.Dir(), args...)); diff != "" {
				t.Errorf("%s (-script +kxray):\n%s", set, diff)
			}
		}
	})
}

// With a MAINTAINERS of one section the script is quick, so many files can be tried.
func TestAddressesInFilesAreTheScripts(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		tiny := filepath.Join(kerneltest.Files{"M": "ALL\nL:\tall@example.org\nF:\t*/\n"}.Dir(t), "M")
		files := append(sample(t, tree, ".yaml", kerneltest.Size(150, 2000)), sample(t, tree, ".c", kerneltest.Size(50, 500))...)
		agreeOnEach(t, oracle(t, tree), tree.Dir(), "--mpath "+tiny+" --fe -f", files)
	})
}

// The other tests edit the script; this one shows that the edits change only the order.
func TestTheUneditedScriptNamesTheSamePeople(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		args := append([]string{"--norolestats", "--noremove-duplicates", "-f"}, sample(t, tree, ".c", 10)...)
		sorted := func(output string) []string { return slices.Sorted(strings.Lines(output)) }
		want := perl(t, tree.Dir(), nil, append([]string{"scripts/get_maintainer.pl"}, args...)...)
		if diff := cmp.Diff(sorted(want), sorted(ours(t, tree.Dir(), args...))); diff != "" {
			t.Errorf("(-script +kxray):\n%s", diff)
		}
	})
}
