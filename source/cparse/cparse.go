// Package cparse gives the structure of one C declaration: a function's
// parameters, a struct's fields, an enum's values, and what an initializer puts
// into which field.
//
// It is the only part of kxray that needs cgo, for tree-sitter. Built without,
// [Describe] gives the signature alone and returns [ErrUnavailable].
package cparse

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

// MaxSize is the size in bytes of the largest declaration that is taken apart.
// The body of a function does not count.
const MaxSize = 1 << 20

// Errors that Describe returns together with the signature.
var (
	ErrUnavailable = errors.New("this kxray was built without cgo, so it cannot list parameters, fields, enumerators or initializers")
	ErrTooLarge    = fmt.Errorf("the declaration is larger than the limit of %d MiB", MaxSize>>20)
)

// A Declaration is the structure of a definition.
type Declaration struct {
	Signature    string   `json:"signature"`      // on one line, without comments
	Type         string   `json:"type,omitempty"` // what a function returns, or the type of a variable or a typedef
	Parameters   []Member `json:"parameters,omitempty"`
	Fields       []Member `json:"fields,omitempty"` // with those of anonymous structs and unions
	Enumerators  []Member `json:"enumerators,omitempty"`
	Initializers []Member `json:"initializers,omitempty"` // the designated ones, named as in ".driver.name" or "[2].read"
	Incomplete   bool     `json:"incomplete,omitempty"`   // part of the text is not C until its macros are expanded
}

// A Member is a parameter, a field, an enumerator or an initializer.
type Member struct {
	Name  string `json:"name"`
	Type  string `json:"type,omitempty"`  // its declaration without the name
	Value string `json:"value,omitempty"` // as written
	Line  int    `json:"line"`
	When  string `json:"when,omitempty"` // the #if that it stands under, within the definition
}

// Describe takes apart a definition that [symbols.Parse] found in f.
func Describe(f *source.File, d symbols.Definition) (Declaration, error) {
	decl := Declaration{Signature: strings.TrimRight(oneLine(f.Data[d.Start:d.Body], d.Kind == symbols.Macro), " =;")}
	end := d.End
	switch {
	case d.Kind == symbols.Macro, d.Kind == symbols.Enumerator, d.Via != "":
		return decl, nil
	case d.Kind == symbols.Function:
		end = d.Body
	}
	if end-d.Start > MaxSize {
		return decl, ErrTooLarge
	}
	err := parse(&decl, newSkeleton(f, d, end))
	return decl, err
}

// oneLine spells C text with one space wherever it had any, or a comment.
func oneLine(src []byte, directives bool) string {
	var text strings.Builder
	lex, end := clex.Lexer{Src: src}, 0
	for t := lex.Next(); t.Kind != clex.EOF; t = lex.Next() {
		if t.Kind == clex.Directive && !directives {
			lex.SkipDirective()
			continue
		}
		if text.Len() > 0 && t.Start > end && t.End > t.Start && src[end-1] != '(' {
			text.WriteByte(' ')
		}
		text.Write(lex.Text(t))
		end = t.End
	}
	return text.String()
}
