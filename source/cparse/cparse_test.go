//go:build cgo

package cparse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/cparse"
	"github.com/kxray/kxray/source/symbols"
)

var cases = map[string][]string{
	"static ssize_t __init\nit(const char __user *buf, /* size */ int (*f)(void), ...)\n__acquires(x) { junk(( }": {
		"ssize_t __init", "2 buf: const char __user *", "2 f: int (*)(void)", "2 : ...",
	},
	"struct page *it(void) {}": {"struct page *"},
	"struct it {\nint a, *b;\n#ifdef X\nunion { u8 c : 3; struct s __rcu *d; };\n#endif\nDECLARE_BITMAP(e, 8);\nchar f[4] __aligned(8);\n} __packed;": {
		"", "2 a: int", "2 b: int *", "4 c: u8 : 3 if defined(X)", "4 d: struct s __rcu * if defined(X)", "6 e: DECLARE_BITMAP(e, 8)", "7 f: char [4]",
	},
	"enum it { A, B = 1 << 2,\n#if 0\nC,\n#endif\n};": {"", "1 A: ", "1 B:  = 1 << 2"},
	"typedef struct { int n; } it;":                   {"struct {...}", "1 n: int"},
	"static const struct ops it __initconst = {\n.put = box_put,\n.dev = { .name = \"box\" },\n};": {
		"const struct ops", "2 .put:  = box_put", `3 .dev.name:  = "box"`,
	},
}

func TestDescribe(t *testing.T) {
	for text, want := range cases {
		f := source.NewFile("a.c", []byte(text))
		decl, err := cparse.Describe(f, symbols.Parse(f).Lookup("it")[0])
		if err != nil || decl.Incomplete {
			t.Errorf("%s: %+v, %v", text, decl, err)
		}
		got := []string{decl.Type}
		for _, m := range slices.Concat(decl.Parameters, decl.Fields, decl.Enumerators, decl.Initializers) {
			line := fmt.Sprintf("%d %s: %s = %s if %s", m.Line, m.Name, m.Type, m.Value, m.When)
			got = append(got, strings.TrimSuffix(strings.Replace(line, " =  if ", " if ", 1), " if "))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := source.NewFile("a.c", []byte(text))
		for _, d := range symbols.Parse(file).Definitions {
			decl, _ := cparse.Describe(file, d)
			for _, m := range slices.Concat(decl.Parameters, decl.Fields, decl.Enumerators, decl.Initializers) {
				if m.Line < d.StartLine || m.Line > d.EndLine+1 {
					t.Errorf("%+v is outside %+v", m, d)
				}
			}
		}
	})
}

func ExampleDescribe() {
	f := source.NewFile("fs/box.c", []byte("const struct ops box_ops = { .put = box_put };"))
	decl, _ := cparse.Describe(f, symbols.Parse(f).Lookup("box_ops")[0])
	fmt.Println(decl.Type, decl.Initializers[0].Name, decl.Initializers[0].Value)
	// Output: const struct ops .put box_put
}
