package symbols_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

func TestRegionsGiveTheConditionOfAnyOffset(t *testing.T) {
	const text = "#ifndef G\n#define G\none\n#ifdef A\ntwo\n#elif B > 1\nthree\n#endif\n#if 0\nfour\n#else\nfive\n#endif\n#endif\n"
	regions := symbols.Regions(source.NewFile("a.h", []byte(text)))
	for word, want := range map[string]string{"one": "", "two": "defined(A)", "three": "!defined(A) && B > 1", "four": "0", "five": ""} {
		got := regions[symbols.RegionAt(regions, strings.Index(text, word))]
		if got.When.String() != want || got.Dead != (word == "four") {
			t.Errorf("%s: got %+v, want %q", word, got, want)
		}
	}
}

func TestAReusedParserForgetsTheLastFile(t *testing.T) {
	var p symbols.Parser
	for _, text := range []string{"int f(void) {}\nEXPORT_SYMBOL(f);\n#if A\nint g(int a, (", "int f(void) {}\nstruct s { int a; } v;\n"} {
		f := source.NewFile("a.c", []byte(text))
		if diff := cmp.Diff(symbols.Parse(f).Definitions, p.Definitions(f)); diff != "" {
			t.Error(diff)
		}
	}
}
