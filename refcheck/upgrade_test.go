package refcheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/refcheck"
)

func TestUpgradeSaysWhatBecameOfTheCode(t *testing.T) {
	type files = kerneltest.Files
	bySymbol, byLine := entry(2, `symbol = "store"`), entry(1, `anchor = "if (count > STORE_LIMIT)"`)
	changed, renamed := edited(t, store, "flush(", "sync("), edited(t, store, "store(", "keep(")
	for _, c := range []struct {
		name, citation string
		old, new       files
		want           string // outcome, status, path, and the path that writing leaves
	}{
		{"unchanged", bySymbol, nil, files{"fs/store.c": "\n" + store}, "unchanged ok fs/store.c fs/store.c"},
		{"changed", bySymbol, nil, files{"fs/store.c": changed}, "changed changed fs/store.c fs/store.c +\tsync(box);"},
		{"signature", bySymbol, nil, files{"fs/store.c": edited(t, store, "long count", "int count")}, "signature-changed changed fs/store.c fs/store.c +static long store(struct box *box, int count)"},
		{"moved", bySymbol, nil, files{"fs/store.c": "", "mm/new.c": store}, "relocated relocated mm/new.c mm/new.c"},
		{"its file moved", byLine, nil, files{"mm/new.c": store}, "relocated relocated mm/new.c mm/new.c"},
		{"moved and changed", bySymbol, nil, files{"mm/new.c": changed}, "changed changed mm/new.c fs/store.c +\tsync(box);"},
		{"moved to two files", bySymbol, nil, files{"mm/a.c": store, "mm/b.c": store}, "ambiguous ambiguous fs/store.c fs/store.c"},
		{"gone, and its copy stays", bySymbol, files{"mm/copy.c": store}, files{"mm/copy.c": store}, "gone gone fs/store.c fs/store.c"},
		{"moved, and its copy stays", bySymbol, files{"mm/copy.c": store}, files{"mm/copy.c": store, "mm/new.c": store}, "relocated relocated mm/new.c mm/new.c"},
		{"moved, says a partial tree", bySymbol, files{".kxray-partial": ""}, files{"mm/new.c": store}, "ambiguous ambiguous fs/store.c fs/store.c"},
		{"gone, and a variable has its name", bySymbol, nil, files{"mm/new.h": "char *store = \"x\";"}, "gone gone fs/store.c fs/store.c"},
		{"gone, and a tool has it", bySymbol, nil, files{"tools/a.c": store}, "gone gone fs/store.c fs/store.c"},
		{"renamed", bySymbol, nil, files{"fs/store.c": renamed}, "probably-renamed gone fs/store.c fs/store.c +static long keep(struct box *box, long count)"},
		{"gone", bySymbol, nil, files{"fs/store.c": "long keep(void) { return 0; }\n"}, "gone gone fs/store.c fs/store.c"},
		{"the anchor lost", byLine, nil, files{"fs/store.c": edited(t, store, "count > ", "count >= ")}, "changed gone fs/store.c fs/store.c +\tif (count >= STORE_LIMIT)"},
	} {
		old := files{"fs/store.c": store}
		for name, content := range c.old {
			old[name] = content
		}
		from := old.Whole().Tree(t)
		f := refcheck.Parse("a.refs.toml", []byte(confirm(t, from, c.citation)))
		moves, err := refcheck.Upgrade(t.Context(), from, c.new.Whole().Tree(t), f.Citations, nil)
		if err != nil {
			t.Fatal(err)
		}
		m := moves[0]
		written, err := f.Confirm([]refcheck.Result{m.Result})
		got := fmt.Sprint(m.Outcome, " ", m.Status, " ", m.Path, " ", refcheck.Parse("a", written).Citations[0].Path)
		for line := range strings.Lines(m.Diff) {
			if line[0] == '+' && line[1] != '+' {
				got += " " + strings.TrimSuffix(line, "\n")
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, err, diff)
		}
	}
}

func TestUpgradeHoldsAnUnconfirmedCitationToTheOldTreeAndDoesNotConfirmIt(t *testing.T) {
	f := refcheck.Parse("a.refs.toml", []byte(entry(2, `symbol = "store"`)+strings.Replace(entry(2, `symbol = "other"`)[11:], "R1", "R2", 1)))
	to := kerneltest.Files{"mm/new.c": edited(t, store, "return 0", "return 1")}.Whole().Tree(t)
	moves, err := refcheck.Upgrade(t.Context(), treeOf(t, store), to, f.Citations, nil)
	if err != nil || moves[0].Status != refcheck.Relocated || moves[1].Status != refcheck.Changed {
		t.Fatal(moves, err)
	}
	written, _ := f.Confirm([]refcheck.Result{moves[0].Result})
	if c := refcheck.Parse("a", written).Citations[0]; c.Path != "mm/new.c" || c.Confirmed {
		t.Errorf("wrote\n%s", written)
	}
}

func TestAStubIsNotFollowedToAnotherStub(t *testing.T) {
	const stub, grown = "void setup(void) { }\n", "void setup(void) { prepare(); }\n"
	from := kerneltest.Files{"arch/x86/a.c": stub}.Whole().Tree(t)
	for want, files := range map[string]kerneltest.Files{
		"changed arch/x86/b.c":   {"arch/x86/b.c": grown, "arch/riscv/b.c": stub},
		"ambiguous arch/x86/a.c": {"arch/x86/b.c": grown, "mm/generic.c": stub},
	} {
		moves, err := refcheck.Upgrade(t.Context(), from, files.Whole().Tree(t), []refcheck.Citation{{Path: "arch/x86/a.c", Symbol: "setup"}}, nil)
		if got := fmt.Sprint(moves[0].Status, " ", moves[0].Path); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestUpgradeCallsNothingUnchangedThatItHasNotCompared(t *testing.T) {
	moves, err := refcheck.Upgrade(t.Context(), kerneltest.Files{"a": ""}.Tree(t), treeOf(t, store), []refcheck.Citation{{Path: "fs/store.c", Symbol: "store"}}, nil)
	if m := moves[0]; err != nil || m.Status != refcheck.Unchecked || m.Outcome != refcheck.OutcomeUnchecked {
		t.Errorf("got %s %s, %v", m.Status, m.Outcome, err)
	}
}
