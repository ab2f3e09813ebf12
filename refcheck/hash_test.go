package refcheck_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kxray/kxray/refcheck"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

// Users have these hashes in their files, so the vectors must never change. They
// were computed with the reference xxHash and SHA-256, from the texts in the comments.

func TestContextHashVectors(t *testing.T) {
	f := source.NewFile("a.c", []byte("one\n\ttwo \n \nfour \t and\nfive\nsix\nseven\neight\nnine\n"))
	for _, c := range []struct {
		line             int
		schema1, schema2 string
	}{
		{5, "305f573cfa47", "472a1b769544"}, // "two\n\nfour and\nfive\nsix\nseven\neight"
		{1, "47d9f5c6fff0", "7138a7a9fa27"}, // "one\ntwo\n\nfour and"
		{9, "32377830dad6", "74b917e800f6"}, // "six\nseven\neight\nnine"
	} {
		if one, two := refcheck.ContextHash(f, c.line, 1), refcheck.ContextHash(f, c.line, 2); one != c.schema1 || two != c.schema2 {
			t.Errorf("line %d: got %s and %s, want %s and %s", c.line, one, two, c.schema1, c.schema2)
		}
	}
}

func bodyHash(code string) string {
	f := source.NewFile("a.c", []byte(code))
	return refcheck.BodyHash(f, symbols.Parse(f).Definitions[0])
}

func TestBodyHashVectors(t *testing.T) {
	for code, want := range map[string]string{
		// "static int f ( int a ) { # if A \n return a ++ + 1.5e+3 ; # endif \n p ( \"a  b\" ) ; } "
		"/* x */\nstatic int\nf(int a)\n{\n#if A // y\n\treturn a+++1.5e+3;\n#endif\n\tp(\"a  b\");\n}\nEXPORT_SYMBOL(f);\n": "ff46b07c61ca",
		// "# define M( x ) ( x ) \n "
		"#define M(x) \\\n\t(x) /* z */\n": "d52ba034063f",
		// "# define M ( x ) ( x ) \n "
		"#define M (x) (x)\n": "c65f6f93c2a2",
	} {
		if got := bodyHash(code); got != want {
			t.Errorf("%q: got %s, want %s", code, got, want)
		}
	}
}

func TestBodyHashSeesEveryTokenAndNoLayout(t *testing.T) {
	token := rapid.SampledFrom([]string{"a", "b", "ab", "1", "+", "++", "=", "==", ";", "/", "*", `"s t"`, `"s  t"`, `"/* }"`, "'}'", "(x)", "{ }"})
	gap := rapid.SampledFrom([]string{" ", "\t", "\n", "\r\n\n", " /* } */ ", " // \" {\n", " \\\n"})
	rapid.Check(t, func(t *rapid.T) {
		laidOut := func(body []string) string {
			var code strings.Builder
			for _, word := range append(append([]string{"static", "int", "f", "(", "void", ")", "{"}, body...), "}") {
				code.WriteString(word + gap.Draw(t, "gap"))
			}
			return bodyHash(code.String())
		}
		body := rapid.SliceOfN(token, 1, 30).Draw(t, "body")
		want := laidOut(body)
		if laidOut(body) != want {
			t.Fatal("layout changed the hash")
		}
		i := rapid.IntRange(0, len(body)-1).Draw(t, "i")
		body[i] = token.Filter(func(other string) bool { return other != body[i] }).Draw(t, "other")
		if laidOut(body) == want {
			t.Fatal("another token left the hash as it was")
		}
	})
}

func TestAnAssemblersCommentsAreCommentsAndItsNumbersAreNot(t *testing.T) {
	hash := func(body string) string {
		f := source.NewFile("a.S", []byte("ENTRY(f)\n"+body+"\nENDPROC(f)\n"))
		return refcheck.BodyHash(f, symbols.Parse(f).Definitions[0])
	}
	want := hash("mov r0, #1\n# if A\n#endif")
	for body, same := range map[string]bool{
		"# It's one.\nmov r0, #1 @ why\n# if A\n#endif": true,
		"mov r0, #1 # why\n#if A\n#endif":               true,
		"mov r0, #2\n# if A\n#endif":                    false,
		"mov r0, #1\n# if B\n#endif":                    false,
	} {
		if (hash(body) == want) != same {
			t.Errorf("%q: the same hash is %v", body, !same)
		}
	}
}
