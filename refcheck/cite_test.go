package refcheck_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/refcheck"
)

func TestCitePicksTheSturdiestCitationThatIsUnique(t *testing.T) {
	tree := treeOf(t, store+"#ifdef CONFIG_A\nint twin(void)\n{\n\tgo(\"a\\\\b\"); /* why */\n\tagain();\n\tagain();\n}\n#else\nint twin(void) { }\n#endif\nstruct other { };\n")
	for _, c := range []struct {
		draft refcheck.Citation
		want  string // symbol|anchor|when|line
	}{
		{refcheck.Citation{Symbol: "store()"}, "store|||5"},
		{refcheck.Citation{Line: 5}, "store|||5"},
		{refcheck.Citation{Line: 12}, "store|if (count > STORE_LIMIT)||12"},
		{refcheck.Citation{Line: 8}, "store|long done = 0;||7"},
		{refcheck.Citation{Line: 10}, "store|prepare(box);||9"}, // "lock(box);" is in "unlock(box);" too
		{refcheck.Citation{Line: 1}, "|#include <store.h>||1"},
		{refcheck.Citation{Line: 20}, "|int other(int first_argument)||21"},
		{refcheck.Citation{Line: 26}, "twin||defined(CONFIG_A)|26"},
		{refcheck.Citation{Line: 29}, `twin|go("a\\b");||28`},
		{refcheck.Citation{Symbol: "twin", When: "!CONFIG_A"}, "twin||!CONFIG_A|33"},
		{refcheck.Citation{Line: 35}, "struct other|||35"},
		{refcheck.Citation{Symbol: "other", Schema: 1}, "|int other(int first_argument)||21"},
	} {
		c.draft.ID, c.draft.Path = "a-R1", "./fs/store.c"
		r, err := refcheck.Cite(tree, c.draft)
		if diff := cmp.Diff(c.want, fmt.Sprint(r.Citation.Symbol, "|", r.Citation.Anchor, "|", r.Citation.When, "|", r.Line)); diff != "" || err != nil {
			t.Errorf("%+v: %v (-want +got):\n%s", c.draft, err, diff)
			continue
		}
		if c.draft.Line > 0 && !r.Watches(c.draft.Line) {
			t.Errorf("%+v: that line is not watched", c.draft)
		}
		data, err := refcheck.Parse("a.refs.toml", []byte(map[int]string{1: "schema = 1"}[c.draft.Schema])).Add(r)
		if _, results := check(t, tree, string(data)); err != nil || results[0].Status != refcheck.OK || confirm(t, tree, string(data)) != string(data) {
			t.Errorf("%+v: Add wrote\n%s%v", c.draft, data, err)
		}
	}
	for draft, want := range map[refcheck.Citation]error{{Symbol: "twin"}: refcheck.ErrAmbiguous, {Symbol: "lock"}: refcheck.ErrNotFound, {Line: 999}: refcheck.ErrNotFound} {
		draft.Path = "fs/store.c"
		if _, err := refcheck.Cite(tree, draft); !errors.Is(err, want) {
			t.Errorf("%+v: got %v, want %v", draft, err, want)
		}
	}
}

func TestAddRefusesWhatWouldBreakTheFile(t *testing.T) {
	r, err := refcheck.Cite(treeOf(t, store), refcheck.Citation{ID: "a-R1", Path: "fs/store.c", Symbol: "store"})
	if err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{entry(2, `symbol = "other"`): "id a-R1 is taken", "schema = \n": "not valid TOML", "schema = 9\n": "schema 9"} {
		if _, err := refcheck.Parse("a.refs.toml", []byte(content)).Add(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
