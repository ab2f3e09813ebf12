package live

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kxray/kxray/kxray/image/ctype"
)

// A Snapshot is a value as it was read, taken apart by its type.
type Snapshot struct {
	Name string `json:"name,omitempty"` // of a member
	Type string `json:"type"`

	// Value spells what has no parts: a number in decimal, a pointer in
	// hexadecimal, the name of an enumerator, true or false, or a quoted string.
	Value string `json:"value,omitempty"`

	// Target is what a pointer leads to, if that is a string or a symbol.
	Target string `json:"target,omitempty"`

	// Parts are the members of a struct or a union, or the elements of an array.
	Parts []Snapshot `json:"parts,omitempty"`
}

// Snapshot reads the whole value at once. Pointers are not followed, but to strings.
func (v Value) Snapshot() (Snapshot, error) {
	if t := v.Type.Underlying(); t.Kind == ctype.Array && t.Len == 0 && isChar(t.Elem) {
		text, err := v.Text()
		return Snapshot{Type: v.Type.String(), Value: strconv.Quote(text)}, err
	}
	data, err := v.Bytes()
	if err != nil {
		return Snapshot{}, err
	}
	return v.decode(data, 0)
}

func (v Value) decode(data []byte, depth int) (Snapshot, error) {
	const maxDepth = 64
	s, t := Snapshot{Type: v.Type.String()}, v.Type.Underlying()
	var parts []ctype.Member
	var err error
	switch {
	case depth > maxDepth:
		return s, fmt.Errorf("%s is nested more than %d deep", v.Type, maxDepth)
	case t.HasMembers():
		if parts, err = t.Members(); err != nil {
			return s, err
		}
	case t.Kind == ctype.Array && isChar(t.Elem) && t.Len > 0:
		s.Value = quote(data)
	case t.Kind == ctype.Array:
		for i := int64(0); i < t.Len && t.Elem.Size > 0; i++ {
			parts = append(parts, ctype.Member{Type: t.Elem, BitOffset: i * t.Elem.Size * 8})
		}
	default:
		s.Value, s.Target = v.scalar(data)
	}
	for _, m := range parts {
		part, start := v.member(m), m.BitOffset/8
		if start < 0 || part.size() < 0 || start+part.size() > int64(len(data)) {
			return s, fmt.Errorf("the member %s lies outside %s", m.Name, v.Type)
		}
		decoded, err := part.decode(data[start:][:part.size()], depth+1)
		if err != nil {
			return s, err
		}
		decoded.Name = m.Name
		s.Parts = append(s.Parts, decoded)
	}
	return s, nil
}

// quote spells a char array. What follows the NUL of a string is left over from
// an earlier one, but an array that is not text may hold anything anywhere.
func quote(data []byte) string {
	text, _, _ := bytes.Cut(data, []byte{0})
	if len(text) == 0 || slices.ContainsFunc(text, func(b byte) bool { return b < '\t' || b > '~' }) {
		text = bytes.TrimRight(data, "\x00")
	}
	return strconv.Quote(string(text))
}

func (v Value) scalar(data []byte) (value, target string) {
	t, n := v.Type.Underlying(), v.number(data)
	switch {
	case t.Kind == ctype.Pointer:
		if isChar(t.Elem) {
			if text, err := v.kernel.At(n.Uint64(), ctype.ArrayOf(t.Elem, 0)).Text(); err == nil {
				target = strconv.Quote(text)
			}
		} else {
			target = v.kernel.describe(n.Uint64())
		}
		return fmt.Sprintf("%#x", n), target
	case t.Kind == ctype.Bool && n.BitLen() <= 1:
		return strconv.FormatBool(n.Sign() != 0), ""
	case t.Kind == ctype.Float && len(data) == 4:
		return fmt.Sprint(math.Float32frombits(binary.LittleEndian.Uint32(data))), ""
	case t.Kind == ctype.Float && len(data) == 8:
		return fmt.Sprint(math.Float64frombits(binary.LittleEndian.Uint64(data))), ""
	}
	for _, e := range t.Enumerators {
		if n.IsInt64() && n.Int64() == e.Value || n.IsUint64() && n.Uint64() == uint64(e.Value) {
			return e.Name, ""
		}
	}
	return n.String(), ""
}

// describe names an address within a symbol of the kernel itself, or returns "".
func (k *Kernel) describe(address uint64) string {
	var name string
	var offset uint64
	if address < 1<<63 {
		return ""
	} else if k.vmlinux != nil {
		s, ok := k.vmlinux.SymbolAt(address - k.slide)
		if offset = address - k.slide - s.Address; ok && (offset == 0 || offset < s.Size) {
			name = s.Name
		}
	} else if s, ok := k.kallsyms.At(address); ok && (s.Slides || s.Address == address) {
		name, offset = s.Name, address-s.Address
	}
	if name == "" || offset == 0 {
		return name
	}
	return fmt.Sprintf("%s+%#x", name, offset)
}

// String spells the snapshot as a C initializer. Zeros at the end of an array are left out, as C allows.
func (s Snapshot) String() string {
	const shortLine = 80
	if s.Target != "" {
		return s.Value + " /* " + s.Target + " */"
	} else if s.Value != "" {
		return s.Value
	}
	parts := s.Parts
	for strings.HasSuffix(s.Type, "]") && len(parts) > 1 && parts[len(parts)-1].isZero() {
		parts = parts[:len(parts)-1]
	}
	items := make([]string, len(parts))
	for i, part := range parts {
		if items[i] = part.String(); part.Name != "" {
			items[i] = "." + part.Name + " = " + items[i]
		}
	}
	if line := strings.Join(items, ", "); len(line) <= shortLine && !strings.Contains(line, "\n") {
		return "{" + line + "}"
	}
	return "{\n\t" + strings.ReplaceAll(strings.Join(items, ",\n"), "\n", "\n\t") + ",\n}"
}

func (s Snapshot) isZero() bool {
	return slices.Contains([]string{"", "0", "0x0", "false", `""`}, s.Value) && !slices.ContainsFunc(s.Parts, func(p Snapshot) bool { return !p.isZero() })
}
