// Package tests holds one script for each user story, in stories/, and the tests
// of the repository as a whole. Tests on real kernels are under conformance/.
package tests

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kxray/kxray/internal/cli"
	"github.com/kxray/kxray/internal/kerneltest"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts and docs")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"kxray":    func() { os.Exit(cli.Kxray()) },
		"refcheck": func() { os.Exit(cli.Refcheck()) },
	})
}

func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "stories",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("KXRAY_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "Test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.org")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "kernel": kernel, "replace": replace},
	})
}

// exits STATUS COMMAND [ARG...] runs a command and wants exactly that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// kernel DIR... adds to each folder what it lacks of a complete tree of Linux 6.12.1.
func kernel(ts *testscript.TestScript, _ bool, dirs []string) {
	for _, dir := range dirs {
		for name, content := range (kerneltest.Files{}).Whole() {
			if _, err := os.Stat(filepath.Join(ts.MkAbs(dir), name)); err != nil {
				ts.Check(kerneltest.Files{name: content}.Write(ts.MkAbs(dir)))
			}
		}
	}
}

// replace FILE OLD NEW edits a file, which must hold OLD. Both may use \n, \r and \t.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t").Replace
	content, old := ts.ReadFile(args[0]), unescape(args[1])
	if !strings.Contains(content, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, old, unescape(args[2]))), 0o666))
}
