package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/source/graph"
)

// toy is a made-up kernel with one of each thing that the index knows.
var toy = kerneltest.Files{
	"Kbuild":      "obj-y += fs/ mm/\nobj-$(CONFIG_NET) += net/\n",
	"fs/Makefile": "obj-y += core.o\nobj-$(CONFIG_BOX) += box.o\nbox-y := box_io.o\nbox-$(CONFIG_BOX_LOG) += box_log.o\n",
	"mm/Makefile": "obj-y += pool.o\n",
	"include/linux/toy.h": `#ifndef TOY_H
#define TOY_H
struct device { int (*wake)(void); };
struct ops { int (*put)(int); struct device dev; };
#define GLUE_(a, b) a##b
#define GLUE(a, b) GLUE_(a, b)
#define FLAG(name) static inline int Is##name(void) { return test_flag(F_##name); }
#ifdef CONFIG_SMP
#define lock(l) smp_lock(l)
#define COUNTER(name) int name##_read(void) { return sum(); } int name##_fold(void) { return 0; }
#else
#define lock(l) do { } while (0)
#define COUNTER(name) int name##_read(void) { return 0; }
#endif
#define guarded(l) ({ lock(l); })
#define retry(fn, arg) while (fn(arg))
#define retry_twice(fn) retry(fn, 2)
#define sized(n) read_##n()
#define self who_am_i()
#define REPORT(list) report list
#define hold(kind) int held __attribute__((__cleanup__(kind##_put))) = kind##_get
#endif
`,
	"fs/core.c": `#include <linux/toy.h>
FLAG(Dirty)
COUNTER(opens);
static int helper(int n) { return n; }
int smp_lock(int l) { return l; }
int who_am_i(void) { return 1; }
int read_8(void) { return 8; }
int core_put(int n)
{
	struct ops *table;
	int (*callback)(int) = 0;
	guarded(n);
	retry_twice(helper);
#ifdef CONFIG_AUDIT
	audit(self);
#endif
#if 0
	never();
#endif
	table->put(n);
	callback(n); /* in_comment() */
	table->put = helper;
	return sized(8) + sizeof("in_string()");
}
SYSCALL_DEFINE1(put, int, n)
{
	return core_put(n);
}
`,
	"fs/box.h": "static inline int box_size(void) { return 4; }\n",
	"fs/box_io.c": `#include "box.h"
#define WIDTH 32
#define READER(kind) static int GLUE(kind, WIDTH)(void) { return box_size(); }
READER(load)
static int helper(int n) { return core_put(n); }
static int box_wake(void) { return helper(1); }
const struct ops box_ops = {
	.put = helper,
	.dev = { .wake = box_wake },
};
`,
	"fs/box_log.c":          "void box_log(void) { }\n#ifdef DEBUG\nvoid box_dump(void) { }\n#endif\n",
	"mm/pool.c":             "int pool;\nint drain(int pool) { return pool; }\nint fill(void) { flush(); return pool; }\n",
	"arch/x86/Kbuild":       "obj-y += flush.o entry.o\n",
	"arch/x86/flush.c":      "void flush(void) { }\n",
	"arch/x86/entry.S":      "SYM_FUNC_START(enter)\n\tcall flush\nSYM_FUNC_END(enter)\n",
	"arch/arm64/Kbuild":     "obj-y += flush.o\n",
	"arch/arm64/flush.c":    "void flush(void) { }\n",
	"tools/lib/imitation.c": "int core_put(int n) { return n; }\nint main(void) { return core_put(0); }\n",
}.Whole()

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t testing.TB, files kerneltest.Files) *graph.Index {
	t.Helper()
	index, _, err := graph.Update(t.Context(), files.Tree(t), t.TempDir(), graph.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, index.Close()) })
	return index
}

// kernel is a configuration of "SYMBOL=value" words.
func kernel(arch, settings string) graph.Config {
	values := map[string]string{}
	for setting := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(setting, "=")
		values["CONFIG_"+name] = value
	}
	return graph.Config{Arch: arch, Value: func(symbol string) (string, bool) { return values[symbol], true }}
}

func notes(pairs ...string) string {
	text := ""
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" && pairs[i+1] != "false" {
			text += " " + strings.TrimSuffix(pairs[i]+" "+pairs[i+1], " true")
		}
	}
	return text
}

func spellDefinitions(defs []graph.Definition) []string {
	var lines []string
	for _, d := range defs {
		lines = append(lines, fmt.Sprintf("%s:%d %s", d.Path, d.Line, d.Name)+
			notes("via", d.Via, "if", d.When.String(), "built", d.Kbuild, "uncertain", fmt.Sprint(d.Uncertain)))
	}
	return lines
}

func spellEdges(edges []graph.Edge) []string {
	var lines []string
	for _, e := range edges {
		lines = append(lines, fmt.Sprintf("%s:%d %s %s %s:%s", e.From.Path, e.Line, e.From.Name, e.Kind, e.To.Path, e.To.Name)+
			notes("via", strings.Join(e.Via, ">"), "in", e.Field, "if", e.When.String(), "uncertain", fmt.Sprint(e.Uncertain)))
	}
	return lines
}

func same(t testing.TB, what string, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
