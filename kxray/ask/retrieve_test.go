package ask

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kxray/ask/search"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/graph"
)

const chooseText = `/* Pick the tenant to evict. */
int toy_choose(struct toy_room *room)
{
	toy_lock();
	return toy_appetite(room->bed_count);
}
`

var toy = kerneltest.Files{
	"mm/lodge.c": "/* How much it eats. */\nstatic int toy_appetite(int n) { return n; }\n\n" + chooseText +
		"\n#ifdef CONFIG_TOY\nvoid toy_panic(void) { toy_choose(0); }\n#else\nvoid toy_panic(void) {}\n#endif\n",
	"kernel/locking/spin.c": "void toy_lock(void) {}\nvoid yield(void) { register_it(\"toy_knob\"); }\nSYSCALL_DEFINE0(nap) { return 0; }\n",
	"include/linux/toy.h":   "struct toy_room { int bed_count; };\nvoid toy_lock(void);\n",
	"mm/Kconfig":            "config ROOMS\n\tbool\n",
	"Kconfig":               "config TOY\n\tbool \"Toy\"\n",
}

// retrieved is the toy kernel, and its sources for a question.
func retrieved(t *testing.T) (*source.Tree, []Source) {
	t.Helper()
	tree, cache := toy.Whole().Tree(t), t.TempDir()
	index, err := search.Open(t.Context(), tree, cache, search.OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = index.Close() }()
	calls, _, err := graph.Update(t.Context(), tree, cache, graph.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = calls.Close() }()
	sources, err := Retrieve(t.Context(), index, calls, "which tenant is evicted", search.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return tree, sources
}

func TestHitsComeWithTheirCommentsAndTheNeighboursOfTheirFile(t *testing.T) {
	_, sources := retrieved(t)
	var got [][2]string
	for _, s := range sources {
		got = append(got, [2]string{s.Relation, s.Text})
	}
	want := [][2]string{
		{"", chooseText},
		{"calls toy_choose", "void toy_panic(void) { toy_choose(0); }\n"},
		{"called by toy_choose", "/* How much it eats. */\nstatic int toy_appetite(int n) { return n; }\n"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
