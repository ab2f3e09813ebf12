package tests

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kxray/kxray/internal/kerneltest"
)

const bookSize = 1500

// book is a project whose citations are confirmed on .old. In .new the first eight
// functions have changed, and all the others have moved to another file.
func book(t *testing.T) (dir string, kxray func(...string) *exec.Cmd) {
	t.Helper()
	var refs, old, stayed, moved strings.Builder
	refs.WriteString("schema = 2\n")
	for i := range bookSize {
		fmt.Fprintf(&refs, "\n# Entry %d.\n[[references]]\nid = \"a-R%d\"\npath = \"fs/a.c\"\nsymbol = \"f%d\"\n", i, i, i)
		fmt.Fprintf(&old, "int f%d(void) { return 0; }\n", i)
		if i < 8 {
			fmt.Fprintf(&stayed, "int f%d(void) { return 1; }\n", i)
		} else {
			fmt.Fprintf(&moved, "int f%d(void) { return 0; }\n", i)
		}
	}
	dir = kerneltest.Files{"a.refs.toml": refs.String()}.Dir(t)
	for name, files := range map[string]kerneltest.Files{".old": {"fs/a.c": old.String()}, ".new": {"fs/a.c": stayed.String(), "fs/b.c": moved.String()}} {
		if err := files.Whole().Write(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	cache := t.TempDir()
	return dir, func(args ...string) *exec.Cmd {
		cmd := kerneltest.Command(t, dir, "kxray", args...) // TestMain has put it on PATH
		cmd.Env = append(cmd.Environ(), "KXRAY_CACHE="+cache)
		return cmd
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAKilledWriteLeavesTheOldFileOrTheNew(t *testing.T) {
	t.Parallel()
	dir, kxray := book(t)
	name := filepath.Join(dir, "a.refs.toml")
	random := rand.New(rand.NewPCG(1, 2))
	for _, args := range [][]string{{"confirm", "--tree", ".old"}, {"upgrade", "--from", ".old", "--tree", ".new", "--write"}} {
		before, start := read(t, name), time.Now()
		_ = kxray(args...).Run() // the upgrade leaves findings
		after, took := read(t, name), time.Since(start)
		if after == before {
			t.Fatalf("%s wrote nothing", args[0])
		}
		for range 15 {
			cmd := kxray(args...)
			if err := os.WriteFile(name, []byte(before), 0o666); err != nil || cmd.Start() != nil {
				t.Fatal("cannot start", err)
			}
			time.Sleep(time.Duration(random.Int64N(int64(took))))
			_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
			if got := read(t, name); got != before && got != after {
				t.Fatalf("a killed %s left %d bytes, of neither file", args[0], len(got))
			}
		}
		if _ = kxray(args...).Run(); read(t, name) != after {
			t.Fatalf("%s does not recover from a killed run", args[0])
		}
	}
}

func TestWritersAtOnceLoseNoEdit(t *testing.T) {
	t.Parallel()
	dir, kxray := book(t)
	kerneltest.Output(t, kxray("confirm", "--tree", ".old"))
	if err := (kerneltest.Files{"a.md": ""}).Write(dir); err != nil {
		t.Fatal(err)
	}
	writers := []*exec.Cmd{kxray("upgrade", "--from", ".old", "--tree", ".new", "--write")}
	for i := range 8 {
		writers = append(writers, kxray("confirm", "--tree", ".new", "--accept", fmt.Sprint("a-R", i)), kxray("cite", "--tree", ".new", "a.md", fmt.Sprint("fs/b.c:f", 10+i), "--watch", "lines"))
	}
	for _, cmd := range writers {
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
	}
	for _, cmd := range writers {
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() > 1 {
			t.Errorf("%s could not run", cmd)
		}
	}
	got := kerneltest.Output(t, kxray("check", "--tree", ".new", "--gates", "citations", "--strict"))
	if want := fmt.Sprintf("(%d ok)", bookSize+8); !strings.Contains(got, want) || strings.Count(read(t, filepath.Join(dir, "a.refs.toml")), "# Entry") != bookSize {
		t.Errorf("got %s, want %s and every comment", got, want)
	}
}
