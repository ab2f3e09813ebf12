package graph_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/kxray/kxray/internal/atomicfile"
	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/source/graph"
)

// update indexes a folder as a new process would.
func update(t testing.TB, dir, cache string) ([]string, graph.Changes) {
	t.Helper()
	index, changes, err := graph.Update(t.Context(), kerneltest.Open(t, dir), cache, graph.Options{})
	must(t, err)
	defer func() { must(t, index.Close()) }()
	return everything(t, index), changes
}

// randomFile draws on few names, so that macros often redefine, call and paste each other.
func randomFile(r *rand.Rand) (name, content string) {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	name = pick("fs/a.c", "fs/b.c", "mm/c.c", "arch/x86/d.c", "fs/e.h", "include/linux/f.h", "include/linux/g.h", "arch/x86/include/asm/h.h", "fs/Makefile", "Kbuild")
	for range r.IntN(7) {
		m, n, f := pick("A", "B", "C", "D"), pick("A", "B", "C", "D"), pick("p", "q", "p_x", "q_x")
		define := pick(
			"#define "+m+"(x) int x##_x(void) { return "+n+"("+f+"); }", "#define "+m+"(x) "+n+"(x)", "#define "+m+"(x) x()",
			"#define "+m+"(x) "+n+"(x##_x)", "#define "+m+" "+n, "#define "+m+"(x) "+f+"()",
		)
		line := pick(m+"("+f+");", "static int "+f+"(void) { return "+m+"("+pick("p", "q")+"); }", "int "+f+"(void) { "+n+"(q); }", `#include "e.h"`)
		switch {
		case !strings.Contains(name, "."):
			line = "obj-" + pick("y", "$(CONFIG_A)", "$(CONFIG_B)") + " += " + pick("a.o", "b.o", "fs/", "mm/")
		case r.IntN(8) == 0, strings.HasSuffix(name, ".h") && r.IntN(4) > 0:
			line = define
		}
		if strings.Contains(name, ".") && r.IntN(5) == 0 {
			line = "#ifdef CONFIG_A\n" + line + "\n#endif"
		}
		content += line + "\n"
	}
	return name, content
}

func TestAnUpdatedIndexEqualsOneBuiltFromScratch(t *testing.T) {
	t.Parallel()
	users := 0
	// The first seed gives two chains of macros from one line to one function.
	for n := range uint64(kerneltest.Size(9, 200)) {
		seed := 102 + n
		r := rand.New(rand.NewPCG(seed, 1))
		// With more files, more updates go into the head before a new base is made.
		files := kerneltest.Files{}
		for i := range int(seed%3) * 20 {
			files[fmt.Sprintf("lib/idle%d.c", i)] = ""
		}
		dir, cache := files.Dir(t), t.TempDir()
		for step := range 20 {
			for range 1 + r.IntN(2) {
				if name, content := randomFile(r); r.IntN(6) == 0 {
					must(t, os.RemoveAll(filepath.Join(dir, name)))
				} else {
					must(t, kerneltest.Files{name: content}.Write(dir))
				}
			}
			got, changes := update(t, dir, cache)
			want, _ := update(t, dir, t.TempDir())
			if same(t, fmt.Sprintf("seed %d, step %d", seed, step), want, got); t.Failed() {
				return
			}
			users += changes.Users
		}
	}
	if users == 0 {
		t.Error("no edit changed a macro that another file uses")
	}
}

func TestAnUpdateReadsOnlyWhatChanged(t *testing.T) {
	dir, cache := toy.Dir(t), t.TempDir()
	_, first := update(t, dir, cache)
	header := toy["include/linux/toy.h"]
	for _, c := range []struct {
		edit kerneltest.Files
		want graph.Changes
	}{
		{kerneltest.Files{"mm/pool.c": toy["mm/pool.c"]}, graph.Changes{}},
		{kerneltest.Files{"mm/pool.c": strings.Replace(toy["mm/pool.c"], "drain", "drown", 1)}, graph.Changes{Changed: 1}},
		{kerneltest.Files{"include/linux/toy.h": strings.Replace(header, "smp_lock", "big_lock", 1)}, graph.Changes{Changed: 1}},
		{kerneltest.Files{"include/linux/toy.h": strings.Replace(header, "Is##", "Has##", 1)}, graph.Changes{Changed: 1, Users: 1}},
	} {
		must(t, c.edit.Write(dir))
		index, err := graph.Open(kerneltest.Open(t, dir), cache)
		must(t, err)
		if err := index.Check(t.Context()); errors.Is(err, graph.ErrStale) != (c.want.Changed > 0) {
			t.Errorf("after %v, Check = %v", c.edit, err)
		}
		must(t, index.Close())
		c.want.Files = first.Files
		if _, got := update(t, dir, cache); got != c.want {
			t.Errorf("after %v: got %+v, want %+v", c.edit, got, c.want)
		}
	}
}

func TestDamageIsAnErrorAndNeverAWrongAnswer(t *testing.T) {
	t.Parallel()
	dir, cache := toy.Dir(t), t.TempDir()
	tree := kerneltest.Open(t, dir)
	want, _ := update(t, dir, cache)
	r, noticed := rand.New(rand.NewPCG(1, 2)), 0
	for round := range 60 {
		names, err := filepath.Glob(filepath.Join(graph.Dir(tree, cache), "*"))
		must(t, err)
		name := names[r.IntN(len(names))]
		data, err := os.ReadFile(name)
		must(t, err)
		switch round % 4 {
		case 0:
			data = data[:r.IntN(len(data))]
		case 1:
			data[r.IntN(1000)] ^= 1 << r.IntN(8)
		default:
			at := r.IntN(len(data))
			clear(data[at:min(at+4096, len(data))])
		}
		must(t, os.WriteFile(name, data, 0o666))

		var got []string
		index, err := graph.Open(tree, cache)
		if err == nil {
			got, err = tryEverything(index)
			must(t, index.Close())
		}
		if errors.Is(err, graph.ErrDamaged) {
			noticed++
		} else {
			must(t, err)
			same(t, "answers of a damaged index", want, got)
		}
		got, _ = update(t, dir, cache)
		same(t, "answers after an update", want, got)
	}
	if noticed < 30 {
		t.Errorf("only %d cases of damage were noticed", noticed)
	}
}

func TestAnInterruptedUpdateLeavesTheOldIndexWhole(t *testing.T) {
	files := kerneltest.Files{}
	for i := range 600 {
		files[fmt.Sprintf("fs/f%d.c", i)] = ""
	}
	dir, cache := files.Dir(t), t.TempDir()
	tree := kerneltest.Open(t, dir)
	want, _ := update(t, dir, cache)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := graph.Update(ctx, tree, cache, graph.Options{Rebuild: true, Progress: func(string, int64, int64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	left := filepath.Join(graph.Dir(tree, cache), "base-killed.new")
	must(t, os.WriteFile(left, []byte("half"), 0o666))
	index, err := graph.Open(tree, cache)
	must(t, err)
	same(t, "the old index", want, everything(t, index))
	must(t, index.Close())

	must(t, kerneltest.Files{"fs/new.c": ""}.Write(dir))
	update(t, dir, cache)
	if _, err := os.Stat(left); err == nil {
		t.Error("what a killed run left is still there")
	}
}

func TestASecondProcessIsToldAndWaits(t *testing.T) {
	tree, cache := kerneltest.Open(t, toy.Dir(t)), t.TempDir()
	must(t, os.MkdirAll(graph.Dir(tree, cache), 0o777))
	unlock, err := atomicfile.LockDir(t.Context(), graph.Dir(tree, cache))
	must(t, err)
	var once sync.Once
	told := ""
	index, _, err := graph.Update(t.Context(), tree, cache, graph.Options{Progress: func(step string, _, _ int64) {
		once.Do(func() { told = step; unlock() })
	}})
	must(t, err)
	must(t, index.Close())
	if !strings.HasPrefix(told, "waiting for another") {
		t.Errorf("it said %q", told)
	}
}
