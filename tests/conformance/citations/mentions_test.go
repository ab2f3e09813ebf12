package citations_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kxray"
)

// refCheckScript prepares the kernel's scripts/documentation-file-ref-check, which
// wants a git work tree, without writing to the kernel. It will grep what git tracks.
func refCheckScript(t testing.TB, kernel, tracked string) func() *exec.Cmd {
	t.Helper()
	dir, git, perl := t.TempDir(), kerneltest.Tool(t, "git"), kerneltest.Tool(t, "perl")
	entries, err := os.ReadDir(kernel)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if err := os.Symlink(filepath.Join(kernel, e.Name()), filepath.Join(dir, e.Name())); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"init", "-q"}, {"config", "core.worktree", kernel}, {"add", "--force", "--intent-to-add", tracked}} {
		kerneltest.Output(t, kerneltest.Command(t, dir, git, args...))
	}
	return func() *exec.Cmd { return kerneltest.Command(t, dir, perl, "scripts/documentation-file-ref-check") }
}

func TestMentionsFindAllThatTheKernelsScriptFindsInDocumentation(t *testing.T) {
	for _, series := range []string{kerneltest.Old, kerneltest.New} {
		tree := kerneltest.Real(t, series)
		theirs, err := refCheckScript(t, tree.Dir(), "Documentation")().CombinedOutput()
		if err != nil || len(theirs) == 0 {
			t.Fatalf("the script: %v\n%s", err, theirs)
		}
		cfg := kxray.Config{Root: filepath.Join(tree.Dir(), "Documentation"), Gates: kxray.GateSelection{Only: []string{"mentions"}}}
		report, err := kxray.Run(t.Context(), cfg, tree)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(theirs)) {
			file, reference, _ := strings.Cut(strings.TrimSpace(line), ": ")
			// The script also reports a name that goes on in the next line, and pages that the build generates.
			if strings.HasSuffix(reference, "-") || isGenerated(t, tree.Dir(), target(file, reference)) {
				t.Logf("%s: not a real finding: %s", series, reference)
			} else if !slices.ContainsFunc(report.Findings, func(f kxray.Finding) bool {
				return "Documentation/"+f.File == file && f.Reference != "" && strings.Contains(reference, f.Reference)
			}) {
				t.Errorf("%s: only the script finds %s", series, line)
			}
		}
		t.Logf("%s: the script has %d findings, and the gate %d", tree.Version(), strings.Count(string(theirs), "\n"), len(report.Findings))
	}
}

var docRole = regexp.MustCompile("^:doc:`(?:.*<)?([^/][^>]*)>?`$")

// target is the path that one of the script's references in a file stands for.
func target(file, reference string) string {
	if m := docRole.FindStringSubmatch(reference); m != nil {
		return path.Join(path.Dir(file), m[1]) + ".rst"
	}
	return reference
}

// isGenerated asks git whether the .gitignore files of Documentation/ name a path.
func isGenerated(t *testing.T, kernel, name string) bool {
	t.Helper()
	repo := t.TempDir()
	kerneltest.Output(t, kerneltest.Command(t, repo, "git", "init", "-q"))
	return kerneltest.Command(t, filepath.Join(kernel, "Documentation"), "git", "--git-dir", filepath.Join(repo, ".git"), "--work-tree", ".",
		"check-ignore", "-q", strings.TrimPrefix(name, "Documentation/")).Run() == nil
}
