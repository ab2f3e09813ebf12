package tomldoc_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kxray/kxray/internal/tomldoc"
)

func TestAnEditTouchesOnlyItsValues(t *testing.T) {
	for _, c := range []struct{ name, before, after string }{
		{"comments and quotes stay", "[k] # h\nold  =  'x' # c\nsame = 'y'\n\n# next\n[z]\n", "[k] # h\nold  =  \"new\" # c\nsame = 'y'\nadded = 1\n\n# next\n[z]\n"},
		{"CRLF, a BOM and indentation", "\uFEFF[k]\r\n\tsame = \"y\"\r\n\told = \"\" # c\r\n", "\uFEFF[k]\r\n\tsame = \"y\"\r\n\told = \"new\" # c\r\n\tadded = 1\r\n"},
		{"no last line end", "[k]\nsame = \"y\"\nold = \"x\"", "[k]\nsame = \"y\"\nold = \"new\"\nadded = 1"},
		{"a long string last", "[k]\nold = 'x'\nsame = \"\"\"\ny\"\"\"\n", "[k]\nold = \"new\"\nsame = \"\"\"\ny\"\"\"\nadded = 1\n"},
		{"an inline table", "k = { old = 'x', same = 'y' }\n", "k = { old = \"new\", same = 'y', added = 1 }\n"},
		{"dotted keys", "k.old = 'x'\nk.same = 'y'\nz = 1\n", "k.old = \"new\"\nk.same = 'y'\nk.added = 1\nz = 1\n"},
		{"no such table", "# c", "# c\n\n[k]\nold = \"new\"\nsame = \"y\"\nadded = 1\n"},
		{"no file", "", "[k]\nold = \"new\"\nsame = \"y\"\nadded = 1\n"},
		{"UTF-16", utf16("[k]\nold='x'\nsame='y'\n"), utf16("[k]\nold=\"new\"\nsame='y'\nadded = 1\n")},
	} {
		doc, err := tomldoc.Parse("f", []byte(c.before))
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		table := doc.Table("k")
		table.SetString("old", "new")
		table.SetString("same", "y")
		table.SetInt("added", 1)
		got, err := doc.Bytes()
		if diff := cmp.Diff(c.after, string(got)); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, err, diff)
		}
	}
}

func utf16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00"
}

func TestASyntaxErrorHasItsLineAndItsUsualCause(t *testing.T) {
	for content, want := range map[string][2]string{
		"a = 1\nb = “x”\n":                {"f:2:", "straight quotes"},
		"a = 1\n\na = 2\n":                {"f:3:", "already"},
		"a = 1\n<<<<<<< HEAD\n":           {"f:2:", "merge conflict"},
		"a = \"pr(\"x\")\"\n":             {"f:1:", "single quotes"},
		"a = \"caf\xe9\"\n":               {"f:1:", "UTF-8"},
		"a = \"x\n":                       {"f:1:", "not valid TOML"},
		"a = 1\rb = 2\r":                  {"f:1:", "line ends"},
		strings.Repeat("a.", 1e5) + "a=1": {"f:1:", "limit of 16"},
		"a = " + strings.Repeat("[", 1e6): {"f:1:", "nested"},
		"a = " + strings.Repeat("{a=", 99) + "1" + strings.Repeat("}", 99): {"f:1:", "limit of 16"},
	} {
		if _, err := tomldoc.Parse("f", []byte(content)); err == nil || !strings.HasPrefix(err.Error(), want[0]) || !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%.40q gives %v, want %q", content, err, want)
		}
	}
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("\"'\\\n#")))).Draw(t, "text")
		doc, err := tomldoc.Parse("f", []byte("a = "+tomldoc.Quote(want)))
		if got := doc.Root.String("a"); err != nil || got != want {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
