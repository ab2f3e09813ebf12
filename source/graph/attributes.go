package graph

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
)

// An AttributeType is the type of an attribute's value.
type AttributeType string

// The types of attribute.
const (
	Text    AttributeType = "string"
	Integer AttributeType = "long" // in decimal
	Boolean AttributeType = "boolean"
)

// An Attribute is one fact about a node or an edge.
type Attribute struct {
	Name  string
	Type  AttributeType
	Value string
}

// Attributes are written to JSON as one object, in their order.
type Attributes []Attribute

func (a Attributes) text(name, value string) Attributes {
	if value == "" {
		return a
	}
	return append(a, Attribute{name, Text, value})
}

func (a Attributes) integer(name string, value int) Attributes {
	if value == 0 {
		return a
	}
	return append(a, Attribute{name, Integer, strconv.Itoa(value)})
}

func (a Attributes) boolean(name string, value bool) Attributes {
	if !value {
		return a
	}
	return append(a, Attribute{name, Boolean, "true"})
}

func (a Attributes) value(name string) string {
	for _, one := range a {
		if one.Name == name {
			return one.Value
		}
	}
	return ""
}

// Attributes returns every field that is not zero.
func (d Definition) Attributes() Attributes {
	return Attributes{}.text("name", d.Name).text("kind", string(d.Kind)).text("path", d.Path).
		integer("line", d.Line).integer("start_line", d.StartLine).integer("end_line", d.EndLine).
		text("when", d.When.String()).text("kbuild", d.Kbuild).boolean("static", d.Static).
		boolean("generated", d.Generated).text("via", d.Via).text("export", d.Export).
		boolean("partial", d.Partial).boolean("uncertain", d.Uncertain)
}

// Attributes returns every field that is not zero, but for the two ends.
func (e Edge) Attributes() Attributes {
	return Attributes{}.text("kind", string(e.Kind)).text("path", e.From.Path).integer("line", e.Line).
		text("when", e.When.String()).text("kbuild", e.From.Kbuild).text("via", strings.Join(e.Via, " ")).text("field", e.Field).
		integer("candidates", e.Candidates).boolean("uncertain", e.Uncertain)
}

// MarshalJSON implements [encoding/json.Marshaler].
func (a Attributes) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, one := range a {
		if i > 0 {
			out = append(out, ',')
		}
		if out = append(appendJSONString(out, one.Name), ':'); one.isBare() {
			out = append(out, one.Value...)
		} else {
			out = appendJSONString(out, one.Value)
		}
	}
	return append(out, '}'), nil
}

// isBare reports whether a value is of its type, and so can go without quotes.
func (a Attribute) isBare() bool {
	digits := strings.TrimPrefix(a.Value, "-")
	return a.Type == Boolean && (a.Value == "true" || a.Value == "false") ||
		a.Type == Integer && digits != "" && strings.Trim(digits, "0123456789") == "" && (digits == "0" || digits[0] != '0')
}

// appendJSONString leaves "&&" readable, which json.Marshal would not.
func appendJSONString(out []byte, s string) []byte {
	buf := bytes.NewBuffer(out)
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return buf.Bytes()[:buf.Len()-1]
}
