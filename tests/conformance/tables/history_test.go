package tables

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/source"
)

func gitIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := kerneltest.Command(t, dir, kerneltest.Tool(t, "git"), append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.org"}, args...)...)
	cmd.Env = append(cmd.Environ(), "HOME="+dir, "GIT_CONFIG_NOSYSTEM=1")
	return kerneltest.Output(t, cmd)
}

// madeUpHistory makes a repository of seeded commits, because Debian's trees have none.
// It returns that, and a patch that fixes one of the commits.
func madeUpHistory(t *testing.T) (dir, patch string) {
	people := []string{
		"Author A <a@example.org>", "Author A <a@old.example.org>", "Author B <b@example.org>", "B. Again <B@example.org>",
		"Äuthor Ç <c@example.org>", "Author D <d@example.org>", "Author E <e@example.org>", "Author F <f@example.org>",
		"Left Out <out@example.org>", "Storage Team <storage@example.org>", "Linus Torvalds <torvalds@linux-foundation.org>",
	}
	files := kerneltest.Files{
		"MAINTAINERS": "STORAGE\nM:\tStorage Team <storage@example.org>\nS:\tMaintained\nF:\tfs/\n\nTHE REST\nL:\tall@example.org\nF:\t*/\n",
		".mailmap":    "Author A <a@example.org> <a@old.example.org>\n", ".get_maintainer.ignore": "Left Out <out@example.org>\n",
	}
	dir, r := files.Dir(t), rand.New(rand.NewPCG(3, 4))
	gitIn(t, dir, "init", "-q")
	paths, tags := []string{"fs/near.c", "fs/a/b/far.c", "mm/pages.c"}, []string{"Reviewed-by", "Acked-by", "Tested-by", "Cc"}
	commit := func(message, author string) {
		if err := files.Write(dir); err != nil {
			t.Fatal(err)
		}
		gitIn(t, dir, "add", ".")
		gitIn(t, dir, "commit", "-q", "--author", author, "-m", message+"Signed-off-by: "+author)
	}
	for i := range 45 {
		path := paths[r.IntN(len(paths))]
		lines := strings.SplitAfter(files[path], "\n")
		files[path] = strings.Join(lines[min(r.IntN(2), len(lines)-1):], "") + strings.Repeat(fmt.Sprintln("line", i), 1+r.IntN(5))
		commit(fmt.Sprintf("Change %d\n\n%s: %s\n", i, tags[r.IntN(len(tags))], people[r.IntN(len(people))]), people[r.IntN(len(people))])
	}
	files["mm/pages.c"] += "fixed\n"
	commit("Fix it\n\nFixes: "+gitIn(t, dir, "rev-parse", "--short=12", "HEAD~3"), people[0])
	patch = filepath.Join(dir, strings.TrimSpace(gitIn(t, dir, "format-patch", "-1")))
	return dir, patch
}

func TestSignersFromHistoryAreTheScripts(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		dir, patch := madeUpHistory(t)
		script := oracle(t, tree)
		files := kerneltest.Files{"scripts/get_maintainer.pl": string(read(t, filepath.Join(tree.Dir(), "scripts/get_maintainer.pl")))}
		if err := files.Write(dir); err != nil {
			t.Fatal(err)
		}
		for _, flags := range []string{
			"-f fs/near.c", "-f fs/a/b/far.c", "mm/pages.c", "-f fs/ mm/pages.c --git", "--git -f fs/near.c --non", patch, "--nofixes --nogit-fallback " + patch,
			"--git-all-signature-types --git-chief-penguins -f mm/pages.c", "--noremove-duplicates --nomailmap -f mm/pages.c",
			"--git-min-percent 15 --git-max-maintainers 2 --roles --norolestats -f mm/pages.c", "--git-min-signatures 3 -f mm/pages.c",
			"--git-since 2099-01-01 -f mm/pages.c", "--git-blame --nogit-fallback -f fs/near.c mm/pages.c", "--git-blame --nogit-fallback " + patch,
			"--git-blame --nogit-blame-signatures --nogit-fallback -f mm/pages.c",
		} {
			args := strings.Fields("--notree " + flags)
			want := perl(t, dir, nil, append([]string{script}, args...)...)
			if diff := cmp.Diff(want, ours(t, dir, args...)); diff != "" {
				t.Errorf("%s (-script +kxray):\n%s", flags, diff)
			}
			if flags == patch && (!strings.Contains(want, "commit_signer") || !strings.Contains(want, "blamed_fixes")) {
				t.Errorf("the history gave too little to compare:\n%s", want)
			}
		}
	})
}

func TestGitSendEmailTakesItInPlaceOfTheScript(t *testing.T) {
	t.Parallel()
	tree := kerneltest.Real(t, kerneltest.New)
	link := filepath.Join(t.TempDir(), "get_maintainer.pl")
	if err := os.Symlink(kerneltest.Build(t), link); err != nil {
		t.Fatal(err)
	}
	patch := filepath.Join(kerneltest.Files{"0001.patch": "From: Test <test@example.org>\nSubject: [PATCH] net: a change\n\n" +
		"--- a/net/core/dev.c\n+++ b/net/core/dev.c\n@@ -1 +1 @@\n-old\n+bpf_new\n"}.Dir(t), "0001.patch")
	recipients := func(command string) (to []string) {
		// With a program for a server, not even a mistake here could send a mail.
		out := gitIn(t, tree.Dir(), "send-email", "--dry-run", "--confirm=never", "--smtp-server=/bin/false", "--from=test@example.org",
			"--to-cmd="+command+" --norolestats --nol", "--cc-cmd="+command+" --norolestats --nom", patch)
		for line := range strings.Lines(out) {
			if strings.HasPrefix(line, "(to-cmd)") || strings.HasPrefix(line, "(cc-cmd)") {
				who, _, _ := strings.Cut(line, " from: ")
				to = append(to, who)
			}
		}
		return to
	}
	want := recipients("perl " + oracle(t, tree))
	if diff := cmp.Diff(want, recipients(link)); len(want) < 5 || diff != "" {
		t.Errorf("%d recipients (-script +kxray):\n%s", len(want), diff)
	}
}
