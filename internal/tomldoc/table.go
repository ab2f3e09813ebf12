package tomldoc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/kxray/kxray/internal/suggest"
)

// A Table is a set of keys. Its getters return the zero value for a key that is
// missing, and also add a Problem to the Doc for one of the wrong type.
type Table struct {
	Name   string
	Offset int

	doc      *Doc
	keys     []key
	repeated bool   // [[name]]
	inline   bool   // { ... }
	prefix   string // what stands before each key of a dotted table
	end      int    // of its last key or its header
	absent   bool   // the file does not have it
	added    int    // keys that Set has added
}

// Table returns the table [name], which is empty if the file has none.
func (d *Doc) Table(name string) *Table {
	t := d.byName[name]
	if t == nil {
		return &Table{doc: d, Name: name, absent: true}
	}
	if t.repeated {
		d.Report(t.Offset, "type", "write [%s], not [[%s]]: there can be only one", name, name)
	}
	return t
}

// Tables returns each [[name]], in order.
func (d *Doc) Tables(name string) []*Table {
	var tables []*Table
	for _, t := range d.tables {
		if t.Name != name {
			continue
		}
		if !t.repeated {
			d.Report(t.Offset, "type", "write [[%s]], with two pairs of brackets", name)
		}
		tables = append(tables, t)
	}
	return tables
}

// Only objects to every table, and every key outside a table, that is not named.
func (d *Doc) Only(tables []string, keys ...string) {
	for _, t := range d.tables {
		if !slices.Contains(tables, t.Name) {
			d.Report(t.Offset, "unknown-key", "unknown table %q%s", t.Name, choices(t.Name, tables))
		}
	}
	for _, k := range d.Root.keys {
		emptyList := k.kind == unstable.Array && k.items == nil && !k.mixed
		if slices.Contains(tables, k.name) && !emptyList {
			d.Report(k.offset, "type", "%s must be a table", k.name)
		}
	}
	d.Root.Only(slices.Concat(keys, tables)...)
}

// Only objects to every key that is not named.
func (t *Table) Only(keys ...string) {
	for _, k := range t.keys {
		if !slices.Contains(keys, k.name) {
			t.doc.Report(k.offset, "unknown-key", "unknown key %q%s", k.name, choices(k.name, keys))
		}
	}
}

func choices(name string, known []string) string {
	if hint := suggest.DidYouMean(name, known); hint != "" {
		return hint
	}
	return "; expected one of: " + strings.Join(known, ", ")
}

func (t *Table) find(name string) *key {
	for i := range t.keys {
		if t.keys[i].name == name {
			return &t.keys[i]
		}
	}
	return nil
}

// Keys lists the names of the table's keys.
func (t *Table) Keys() []string {
	names := make([]string, len(t.keys))
	for i, k := range t.keys {
		names[i] = k.name
	}
	return names
}

// Has reports whether the table sets a key.
func (t *Table) Has(name string) bool { return t.find(name) != nil }

// IsNumber reports whether the table sets a key to a whole number.
func (t *Table) IsNumber(name string) bool {
	k := t.find(name)
	return k != nil && k.kind == unstable.Integer
}

// At is the offset of a key, or of the table if it does not have the key.
func (t *Table) At(name string) int {
	if k := t.find(name); k != nil {
		return k.offset
	}
	return t.Offset
}

func (t *Table) typed(name string, kind unstable.Kind, want string) key {
	k := t.find(name)
	if k == nil {
		return key{}
	}
	if k.kind != kind || k.mixed {
		t.doc.Report(k.offset, "type", "%s must be %s", name, want)
		return key{}
	}
	return *k
}

// String returns a key's text.
func (t *Table) String(name string) string {
	return t.typed(name, unstable.String, "text in quotes").value
}

// Required is String for a key that must be set and not be empty.
func (t *Table) Required(name string) string {
	before := len(t.doc.Problems)
	value := t.String(name)
	if strings.TrimSpace(value) == "" && len(t.doc.Problems) == before {
		t.doc.Report(t.At(name), "missing-key", "this entry needs %s = \"...\"", name)
	}
	return value
}

// Strings returns a key's list of texts.
func (t *Table) Strings(name string) []string {
	return t.typed(name, unstable.Array, `a list of texts, such as ["a", "b"]`).items
}

// Bool returns a key's truth.
func (t *Table) Bool(name string) bool {
	return t.typed(name, unstable.Bool, "true or false, without quotes").value == "true"
}

// Int returns a key's whole number.
func (t *Table) Int(name string) int {
	k := t.typed(name, unstable.Integer, "a whole number, without quotes")
	n, err := strconv.ParseInt(k.value, 0, strconv.IntSize)
	if err != nil && k.value != "" {
		t.doc.Report(k.offset, "type", "%s is out of range", name)
	}
	return int(n)
}

// Schema returns the file's "schema", and objects unless it lies between 1 and newest.
func (d *Doc) Schema(newest int) int {
	before := len(d.Problems)
	schema := d.Root.Int("schema")
	switch {
	case len(d.Problems) > before:
	case !d.Root.Has("schema"):
		d.Report(0, "schema", "the file does not say which schema it has; start it with: schema = %d", newest)
	case schema < 1 || schema > newest:
		d.Report(d.Root.At("schema"), "schema", "schema %d is unknown to this kxray, whose newest is %d; update kxray", schema, newest)
	default:
		return schema
	}
	return 0
}

// Misspelt is Only for a format that allows tables of the author's own: it
// objects to just those that look like slips for one that is named.
func (d *Doc) Misspelt(tables ...string) {
	for _, t := range d.tables {
		d.misspelt(t.Offset, "table", t.Name, tables)
	}
}

// Misspelt is the same for the keys of a table.
func (t *Table) Misspelt(keys ...string) {
	for _, k := range t.keys {
		t.doc.misspelt(k.offset, "key", k.name, keys)
	}
}

func (d *Doc) misspelt(offset int, what, name string, known []string) {
	if hint := suggest.DidYouMean(name, known); hint != "" && !slices.Contains(known, name) {
		d.Report(offset, "unknown-key", "unknown %s %q%s", what, name, hint)
	}
}
