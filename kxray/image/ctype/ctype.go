// Package ctype describes the C types of a built kernel, alike whether they come from BTF or from DWARF.
package ctype

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
)

// A Kind is what sort of type a Type is.
type Kind string

// The kinds of type.
const (
	Void      Kind = "void"
	Integer   Kind = "integer"
	Bool      Kind = "bool"
	Float     Kind = "float"
	Pointer   Kind = "pointer"
	Array     Kind = "array"
	Struct    Kind = "struct"
	Union     Kind = "union"
	Enum      Kind = "enum"
	Typedef   Kind = "typedef"
	Qualified Kind = "qualified" // Name is the qualifier, such as "const"
	Function  Kind = "function"
)

// A Type is a C type.
type Type struct {
	Kind       Kind
	Name       string // without "struct"; "" if it has none
	Size       int64  // in bytes
	Signed     bool   // of an Integer or an Enum
	Incomplete bool   // a struct, union or enum that is only declared where this type comes from

	// Elem is what a Pointer points at, an Array holds, a Function returns,
	// or a Typedef or a Qualified type stands for.
	Elem *Type

	Len         int64 // of an Array; 0 if it is flexible
	Params      []*Type
	Enumerators []Enumerator

	members func() ([]Member, error)
}

// An Enumerator is a named value of an enum.
type Enumerator struct {
	Name  string
	Value int64
}

// A Member is a part of a struct or a union.
type Member struct {
	Name      string // "" for an anonymous struct or union
	Type      *Type
	BitOffset int64 // from the start of the type that has it
	Bits      int64 // the width of a bitfield, and 0 for anything else
}

// WithMembers makes a struct or a union get its members from load when they are first needed, and returns it.
func WithMembers(t *Type, load func() ([]Member, error)) *Type {
	t.members = sync.OnceValues(load)
	return t
}

// ArrayOf returns the type of an array.
func ArrayOf(elem *Type, length int64) *Type {
	return &Type{Kind: Array, Elem: elem, Len: length, Size: elem.Size * length}
}

// Underlying is t without typedefs and qualifiers.
func (t *Type) Underlying() *Type {
	for t.Kind == Typedef || t.Kind == Qualified {
		t = t.Elem
	}
	return t
}

// HasMembers reports whether t is a struct or a union, or stands for one.
func (t *Type) HasMembers() bool {
	kind := t.Underlying().Kind
	return kind == Struct || kind == Union
}

// Members lists the members of the underlying type, in the order of their declarations.
func (t *Type) Members() ([]Member, error) {
	switch u := t.Underlying(); {
	case !u.HasMembers():
		return nil, fmt.Errorf("%s is not a struct or a union", t)
	case u.Incomplete || u.members == nil:
		return nil, fmt.Errorf("%s is declared and not defined", u)
	default:
		return u.members()
	}
}

// maxNesting bounds structs within structs, which only damage makes endless.
const maxNesting = 32

// Fields lists the members that C lets one name: those of anonymous members take
// their place. Offsets count from the start of t.
func (t *Type) Fields() ([]Member, error) { return t.appendFields(nil, 0, 0) }

func (t *Type) appendFields(fields []Member, base int64, depth int) ([]Member, error) {
	members, err := t.nested(depth)
	for _, m := range members {
		if m.BitOffset += base; m.Name != "" {
			fields = append(fields, m)
		} else if m.Type.HasMembers() {
			if fields, err = m.Type.appendFields(fields, m.BitOffset, depth+1); err != nil {
				break
			}
		}
	}
	return fields, err
}

func (t *Type) nested(depth int) ([]Member, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("%s is nested more than %d deep", t, maxNesting)
	}
	return t.Members()
}

// String spells the type as in a cast, such as "const char *" or "int (*)(void)".
func (t *Type) String() string { return t.Declare("") }

// Declare spells the declaration of a name with this type, such as "char comm[16]".
func (t *Type) Declare(name string) string {
	switch t.Kind {
	case Pointer:
		if t.Elem.Kind == Array || t.Elem.Kind == Function {
			return t.Elem.Declare("(*" + name + ")")
		}
		return t.Elem.Declare("*" + name)
	case Array:
		if t.Len == 0 {
			return t.Elem.Declare(name + "[]")
		}
		return t.Elem.Declare(fmt.Sprintf("%s[%d]", name, t.Len))
	case Function:
		params := make([]string, len(t.Params))
		for i, p := range t.Params {
			params[i] = p.String()
		}
		return t.Elem.Declare(name + "(" + cmp.Or(strings.Join(params, ", "), "void") + ")")
	case Qualified:
		switch t.Elem.Kind {
		case Pointer:
			return t.Elem.Declare(strings.TrimSpace(t.Name + " " + name))
		case Array: // a qualifier belongs to the elements, and GCC records it on both
			if elem := t.Elem.Elem; elem.Kind != Qualified || elem.Name != t.Name {
				return ArrayOf(&Type{Kind: Qualified, Name: t.Name, Elem: elem}, t.Elem.Len).Declare(name)
			}
			return t.Elem.Declare(name)
		}
		return t.Name + " " + t.Elem.Declare(name)
	case Struct, Union, Enum:
		return strings.TrimSpace(string(t.Kind) + " " + cmp.Or(t.Name, "{...}") + " " + name)
	}
	return strings.TrimSpace(t.Name + " " + name)
}
