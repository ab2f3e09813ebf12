package clex_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/clex"
)

func TestTokens(t *testing.T) {
	for code, want := range map[string]string{
		"a+++b<<=c->d...e##f":       "a ++ + b <<= c -> d ... e ## f",
		"1.5e+3f .5 0x1p-2 1ul+2":   "1.5e+3f .5 0x1p-2 1ul + 2",
		`"a \" /* b" '\'' x`:        `"a \" /* b" '\'' x`,
		"it's a \"start\nb":         "it ' s a \" start b",
		"a /*/ */ b // c \\\n d\ne": "a b e",
		"  # if A \\ \n B\nC # D":   "# if A B ⏎ C # D",
		"a /* never closed":         "a",
	} {
		var got []string
		lex := clex.Lexer{Src: []byte(code)}
		for tok := lex.Next(); tok.Kind != clex.EOF; tok = lex.Next() {
			got = append(got, string(lex.Text(tok))+map[clex.Kind]string{clex.DirectiveEnd: "⏎"}[tok.Kind])
		}
		if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" {
			t.Errorf("%q (-want +got):\n%s", code, diff)
		}
	}
}

func FuzzTokensAdvanceAndStayInside(f *testing.F) {
	f.Add("#define A(x) \"}\" \\\n'a' /* c */ { 1e+1 }")
	f.Fuzz(func(t *testing.T, code string) {
		lex, end := clex.Lexer{Src: []byte(code)}, 0
		for tok := lex.Next(); tok.Kind != clex.EOF; tok = lex.Next() {
			if tok.Start < end || tok.End > len(code) || tok.End == tok.Start && tok.Kind != clex.DirectiveEnd {
				t.Fatalf("token %+v after offset %d", tok, end)
			}
			end = tok.End
		}
	})
}
