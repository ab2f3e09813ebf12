package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
)

// Each folder of testdata/stored is a project as some release wrote it, with a
// file of every stored format. Add folders; never edit one.
func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	projects, _ := filepath.Glob("testdata/stored/*")
	if len(projects) == 0 {
		t.Fatal("there is no stored project")
	}
	for _, project := range projects {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(project)); err != nil {
			t.Fatal(err)
		}
		run := func(args ...string) string {
			cmd := kerneltest.Command(t, dir, "kxray", args...)
			cmd.Env = append(cmd.Environ(), "KXRAY_CACHE="+t.TempDir(), "KXRAY_TREE=")
			return kerneltest.Output(t, cmd)
		}
		// The file "expected" holds commands, each with a line that it must print.
		for step := range strings.Lines(read(t, filepath.Join(project, "expected"))) {
			command, want, _ := strings.Cut(step, " => ")
			if got := run(strings.Fields(command)...); !strings.Contains(got, want) {
				t.Errorf("%s: kxray %s printed\n%swant\n%s", project, command, got, want)
			}
		}
		refs, _ := filepath.Glob(filepath.Join(project, "*refs.toml"))
		for _, name := range refs {
			if diff := cmp.Diff(read(t, name), read(t, filepath.Join(dir, filepath.Base(name)))); diff != "" {
				t.Errorf("%s was rewritten:\n%s", name, diff)
			}
		}
	}
}
