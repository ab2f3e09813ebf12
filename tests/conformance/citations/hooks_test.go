package citations_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
)

func TestTheHooksRunUnderTheRealPreCommit(t *testing.T) {
	kerneltest.Path(t, kerneltest.New) // it builds kxray twice over, so it runs only with the slow tests
	preCommit, repo := kerneltest.Tool(t, "pre-commit"), t.TempDir()
	// A repository of the files as they are now, committed or not.
	for name := range strings.SplitSeq(kerneltest.Output(t, kerneltest.Command(t, kerneltest.Repo(t), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")), "\x00") {
		if content, err := os.ReadFile(filepath.Join(kerneltest.Repo(t), name)); err == nil {
			if err := (kerneltest.Files{name: string(content)}).Write(repo); err != nil {
				t.Fatal(err)
			}
		}
	}
	kerneltest.Commit(t, repo)
	revision := kerneltest.Output(t, kerneltest.Command(t, repo, "git", "rev-parse", "HEAD"))
	bin := t.TempDir()
	kerneltest.Output(t, kerneltest.Command(t, kerneltest.Repo(t), "go", "build", "-o", bin, "./cmd/refcheck"))

	// The hook's GOPATH is its own. Sharing the module cache saves downloading everything again.
	t.Setenv("GOMODCACHE", strings.TrimSpace(kerneltest.Output(t, kerneltest.Command(t, repo, "go", "env", "GOMODCACHE"))))
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	t.Setenv("KXRAY_CACHE", t.TempDir())
	t.Setenv("KXRAY_TREE", kerneltest.Files{"fs/a.c": ""}.Whole().Dir(t))
	for _, hook := range []string{"refcheck", "refcheck-system"} {
		if hook == "refcheck-system" {
			t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
		}
		project := kerneltest.Files{
			".pre-commit-config.yaml": "repos:\n- repo: file://" + repo + "\n  rev: " + revision + "  hooks:\n  - id: " + hook + "\n",
			"a.md":                    "See fs/a.c.\n",
		}.Dir(t)
		kerneltest.Commit(t, project)
		kerneltest.Output(t, kerneltest.Command(t, project, preCommit, "install"))
		for text, status := range map[string]int{"See fs/a.c again.\n": 0, "See fs/gone.c.\n": 1} {
			if err := (kerneltest.Files{"a.md": text}).Write(project); err != nil {
				t.Fatal(err)
			}
			commit := kerneltest.Command(t, project, "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-am", "test")
			out, _ := commit.CombinedOutput()
			if commit.ProcessState.ExitCode() != status || strings.Contains(string(out), "a.md:1:5: fs/gone.c is not in Linux") != (status == 1) {
				t.Errorf("%s on %q: want status %d, got %d\n%s", hook, text, status, commit.ProcessState.ExitCode(), out)
			}
		}
	}
}
