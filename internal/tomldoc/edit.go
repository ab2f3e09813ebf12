package tomldoc

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/text"
)

// An edit replaces Text[start:end].
type edit struct {
	start, end int
	text       string
}

// Quote spells text as a TOML string, in single quotes if that avoids escapes.
func Quote(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	isControl := func(r rune) bool { return r < ' ' || r == 0x7f }
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "'") && !strings.ContainsFunc(s, isControl) {
		return "'" + s + "'"
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case isControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// SetString gives a key a text. Like the other setters it takes effect in Bytes,
// does nothing if the key has that value already, and adds a missing key at the
// end of its table. Set a key at most once.
func (t *Table) SetString(name, value string) { t.set(name, value, Quote(value)) }

// SetInt gives a key a number.
func (t *Table) SetInt(name string, n int) { t.set(name, strconv.Itoa(n), strconv.Itoa(n)) }

// SetBool gives a key a truth.
func (t *Table) SetBool(name string, b bool) {
	t.set(name, strconv.FormatBool(b), strconv.FormatBool(b))
}

func (t *Table) set(name, value, literal string) {
	d := t.doc
	if k := t.find(name); k != nil {
		if k.value != value {
			d.edits = append(d.edits, edit{k.start, k.end, literal})
		}
		return
	}
	pair := t.prefix + name + " = " + literal
	switch t.added++; {
	case t.absent && t.added == 1:
		d.Append("[" + t.Name + "]\n" + pair + "\n")
	case t.absent:
		d.edits = append(d.edits, edit{len(d.Text), len(d.Text), pair + d.lineEnd()})
	case t.inline && len(t.keys) == 0 && t.added == 1:
		d.edits = append(d.edits, edit{t.end, t.end, pair})
	case t.inline:
		d.edits = append(d.edits, edit{t.end, t.end, ", " + pair})
	default:
		// The new line goes after any comment on the last one, and is indented like it.
		rest, _, _ := bytes.Cut(d.Text[t.end:], []byte("\n"))
		at := t.end + len(bytes.TrimSuffix(rest, []byte("\r")))
		d.edits = append(d.edits, edit{at, at, d.lineEnd() + t.indent() + pair})
	}
}

func (t *Table) indent() string {
	if len(t.keys) == 0 {
		return ""
	}
	before := t.doc.Text[:t.keys[len(t.keys)-1].offset]
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

// Append adds lines, which end in "\n", after a blank line at the end of the file.
func (d *Doc) Append(lines string) {
	atEnd := slices.ContainsFunc(d.edits, func(e edit) bool { return e.start == len(d.Text) && strings.HasSuffix(e.text, "\n") })
	switch {
	case len(d.Text) == 0 && !atEnd:
	case !atEnd && !bytes.HasSuffix(d.Text, []byte("\n")):
		lines = "\n\n" + lines
	case atEnd || !bytes.HasSuffix(d.Text, []byte("\n"+d.lineEnd())):
		lines = "\n" + lines
	}
	d.edits = append(d.edits, edit{len(d.Text), len(d.Text), strings.ReplaceAll(lines, "\n", d.lineEnd())})
}

func (d *Doc) lineEnd() string {
	if i := bytes.IndexByte(d.Text, '\n'); i > 0 && d.Text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Bytes returns the file with the edits made, encoded as it was stored, and
// forgets the edits. It fails rather than return something that is not TOML.
func (d *Doc) Bytes() ([]byte, error) {
	edits := d.edits
	d.edits, d.Root.added = nil, 0
	for _, t := range d.tables {
		t.added = 0
	}
	if len(edits) == 0 {
		return d.stored, nil
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out []byte
	at := 0
	for _, e := range edits {
		out, at = append(append(out, d.Text[at:e.start]...), e.text...), e.end
	}
	out = append(out, d.Text[at:]...)
	if _, err := Parse(d.Name, out); err != nil {
		return nil, fmt.Errorf("%s cannot be edited as it is laid out; give each table its own header: %w", d.Name, err)
	}
	out, err := text.EncodeLike(d.stored, out)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Name, err)
	}
	return out, nil
}
