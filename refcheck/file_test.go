package refcheck_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/refcheck"
)

var shapes = []struct{ content, want string }{
	{entry(2, `symbol = "store"`), ""},
	{"schema = 2\nreferences = [{ id = 'a-R1', path = 'fs/store.c', symbol = 'store' }]\n", ""},
	{"schema = 2\nreferences = []\n", ""},
	{entry(2, "symbol = \"store\"\nanchor = \"lock(\""), ""},
	{entry(2, "symbol = \"store\"\nnotes = \"x\""), "7:1 unknown-key"},
	{entry(2, "symbol = \"store\"\nBody = \"0123456789ab\""), "7:1 unknown-key unchecked"},
	{entry(2, `anchor = "lock(box);"`), "6:1 short-anchor"},
	{entry(2, `anchor = 681`), "6:1 line-anchor unchecked"},
	{entry(2, `anchor = "fs/store.c:681"`), "6:1 line-anchor unchecked"},
	{entry(2, `anchor = "L10-L12"`), "6:1 line-anchor unchecked"},
	{entry(2, `anchor = "one line\nand another"`), "6:1 bad-value unchecked"},
	{entry(2, `note = "x"`), "3:1 missing-key unchecked"},
	{entry(2, "symbol = \"store\"\n  line = \"5\""), "7:3 type unchecked"},
	{entry(2, "symbol = \"store\"\nbody = \"xyz\""), "7:1 bad-value unchecked"},
	{entry(2, "symbol = \"store\"\nwatch = \"body\""), "7:1 bad-value unchecked"},
	{entry(1, "anchor = \"if (count > STORE\"\nsymbol = \"store\""), "7:1 unknown-key unchecked"},
	{entry(3, `symbol = "store"`), "1:1 schema unchecked"},
	{entry(2, `symbol = "store"`)[11:], "1:1 schema unchecked"},
	{entry(2, `symbol = "store"`) + entry(2, `symbol = "other"`)[11:], "9:1 duplicate-id"},
	{strings.Replace(entry(2, `symbol = "store"`), "fs/", "/src/fs/", 1), "5:1 absolute-path unchecked"},
	{strings.Replace(entry(2, `symbol = "store"`), "fs/", "fs/../../", 1), "5:1 absolute-path unchecked"},
	{strings.Replace(entry(2, `symbol = "store"`), "fs/", `C:\\fs\\`, 1), "5:1 absolute-path unchecked"},
	{strings.Replace(entry(2, `symbol = "store"`), "fs/", `fs\\`, 1), "5:1 bad-value unchecked"},
	{strings.Replace(entry(2, `symbol = "store"`), ".c", ".c:5", 1), "5:1 bad-value unchecked"},
	{strings.Replace(entry(2, `symbol = "store"`), ".c", ".rst", 1), "6:1 bad-value unchecked"},
	{strings.Replace(entry(2, `symbol = "store"`), "references", "reference", 1), "3:1 unknown-key"},
	{strings.Replace(entry(2, `symbol = "store"`), "[[references]]", "[references]", 1), "3:1 type"},
	{entry(2, `symbol = store`), "6:10 syntax"},
}

func TestEachFaultOfShapeHasItsPlace(t *testing.T) {
	for _, c := range shapes {
		for _, content := range []string{c.content, "\uFEFF" + strings.ReplaceAll(c.content, "\n", "\r\n")} {
			f := refcheck.Parse("a.refs.toml", []byte(content))
			var got []string
			for _, p := range f.Problems {
				got = append(got, fmt.Sprintf("%d:%d %s", p.Line, p.Column, p.Code))
			}
			if results, _ := refcheck.Check(t.Context(), treeOf(t, store), f.Citations); len(results) > 0 && errors.Is(results[0].Err, refcheck.ErrMalformed) {
				got = append(got, string(results[0].Status))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, " ")); diff != "" {
				t.Errorf("%q (-want +got):\n%s%v", content, diff, f.Problems)
			}
		}
	}
}

var anyHash = regexp.MustCompile(`"[0-9a-f]{12}"`)

func TestConfirmChangesOnlyTheValuesThatItOwns(t *testing.T) {
	before := "\uFEFF# Top.\r\nschema = 2\r\n\r\n[[references]] # first\r\nline    = 0 # to come\r\ncontext = ''\r\nconfirmed = false\r\nid = 'a-R1'\r\npath = './fs/store.c'\r\nsymbol = 'store'\r\n\r\n# Gone.\r\n[[references]]\r\nid = 'a-R2'\r\npath = 'fs/store.c'\r\nsymbol = 'nothing'"
	want := edited(t, before, "= 0 #", "= 5 #", "context = ''", "context = HASH", "false", "true", "'store'\r\n", "'store'\r\nkernel = \"6.12.1\"\r\nbody = HASH\r\n")
	tree := treeOf(t, store)
	once := confirm(t, tree, before)
	if diff := cmp.Diff(want, anyHash.ReplaceAllString(once, "HASH")); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(once, confirm(t, tree, once)); diff != "" {
		t.Errorf("a second run changed it:\n%s", diff)
	}
}

func TestAChangedCitationIsRecordedOnlyWhenAccepted(t *testing.T) {
	confirmed := confirm(t, treeOf(t, store), entry(2, `symbol = "store"`))
	changed := treeOf(t, edited(t, store, "done = 0", "done = 1"))
	for name, content := range map[string]string{
		"as confirmed":         confirmed,
		"marked unconfirmed":   edited(t, confirmed, "true", "false"),
		"with its watch moved": confirmed + "watch = \"lines\"\n",
		"with its body taken":  strings.Split(confirmed, "body")[0],
	} {
		if got := confirm(t, changed, content, "a-R2"); got != content {
			t.Errorf("%s, it was stamped again:\n%s", name, got)
		}
		if _, results := check(t, changed, confirm(t, changed, content, "a-R1")); results[0].Status != refcheck.OK {
			t.Errorf("%s and accepted, it is %s", name, results[0].Status)
		}
	}
}

func TestAnEntryEditedSinceTheCheckIsLeftAlone(t *testing.T) {
	_, results := check(t, treeOf(t, store), entry(2, `symbol = "store"`))
	now := entry(2, `symbol = "other"`)
	if got, err := refcheck.Parse("a.refs.toml", []byte(now)).Confirm(results); string(got) != now || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSchemaOneStaysSchemaOneUntilAsked(t *testing.T) {
	tree := treeOf(t, store)
	one := confirm(t, tree, entry(1, "anchor = \"int other(int first\"\nconfirmed = true"))
	if want := entry(1, "anchor = \"int other(int first\"\nconfirmed = true\nkernel = \"6.12.1\"\nline = 21\ncontext = HASH"); anyHash.ReplaceAllString(one, "HASH") != want {
		t.Errorf("confirm wrote\n%s", one)
	}
	two, err := refcheck.Parse("a.refs.toml", []byte(one)).Migrate(t.Context(), tree)
	if f, results := check(t, tree, string(two)); err != nil || f.Schema != 2 || results[0].Status != refcheck.OK || f.Citations[0].Body == "" {
		t.Errorf("migration wrote\n%s%v", two, err)
	}
	_, err = refcheck.Parse("a.refs.toml", []byte(one)).Migrate(t.Context(), treeOf(t, edited(t, store, "return 0", "return 1")))
	if err == nil || !strings.Contains(err.Error(), "a-R1 is changed") {
		t.Errorf("migration over a change gives %v", err)
	}
}

func FuzzConfirmKeepsAFileWholeAndSettles(f *testing.F) {
	for _, c := range shapes {
		f.Add(c.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		tree := treeOf(t, store)
		round := func(content string) (*refcheck.File, string) {
			file := refcheck.Parse("a.refs.toml", []byte(content))
			results, _ := refcheck.Check(t.Context(), tree, file.Citations)
			data, err := file.Confirm(results)
			if err != nil {
				t.Skip("refused, so nothing is written")
			}
			return file, string(data)
		}
		before, once := round(content)
		after, twice := round(once)
		if once != twice || len(after.Citations) != len(before.Citations) || len(after.Problems) != len(before.Problems) {
			t.Fatalf("once:\n%s\ntwice:\n%s", once, twice)
		}
	})
}
