package graph

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/wire"
	"github.com/kxray/kxray/source/symbols"
)

// A record is what the index holds of one file:
//
//	path | partial | conditions | names | definitions | references
//
// Names share their prefix with the name before, which is most of a header of
// registers. References are grouped by name, so a query decodes only its own.
// Name 0 and condition 0 are empty.
type record struct {
	slot       int
	path       string
	partial    bool
	conditions []symbols.Condition
	text       string // all names
	names      []storedName
	defs       []storedDef
	refData    string

	sorted sync.Once
	refs   []ref // all of them by owner, once asked for
}

// A storedName is where a name ends in text, and its references in refData.
type storedName struct{ end, refsEnd int32 }

type storedDef struct {
	name, via, export, when int32
	line, start, end        int32
	kind                    uint8 // in storedKinds
	static, generated       bool
	parameters              bool // of a macro
}

var storedKinds = [...]symbols.Kind{
	symbols.Macro, symbols.Function, symbols.Variable, symbols.Enumerator, symbols.Struct,
	symbols.Union, symbols.Enum, symbols.Typedef, symbols.Syscall,
}

type refKind uint8

const (
	refCall    refKind = iota // detail is the macro whose arguments spell the name, if any
	refMention                // a name that is not called
	refAlias                  // the whole body of a macro: called if the macro is
	refTag                    // struct, union or enum NAME
	refFill                   // the name is the value; detail is "struct.field"
	refInclude                // the name is the file's base name; detail is what stands after #include
	refField                  // the field of a refFill, to find the file by
	refMacro                  // a name that an expansion looked up, to find the file by when that macro changes
)

type ref struct {
	name, detail, when int32
	owner              int32 // in defs, or -1
	line               int32
	kind               refKind
}

const (
	flagStatic = 1 << (4 + iota)
	flagGenerated
	flagMore // the rarer fields follow
	flagParameters
)

// definedKey and usedKey are the keys of a name in a segment.
func definedKey(hash uint64) uint32 { return uint32(hash) }
func usedKey(hash uint64) uint32    { return uint32(hash >> 32) }

func decodeRecord(slot int, data string) (*record, error) {
	d := wire.NewReader(data)
	r := &record{slot: slot, path: strings.Clone(d.Text()), partial: d.Uint() == 1}
	r.conditions = make([]symbols.Condition, 1+d.Count())
	for i := range r.conditions[1:] {
		r.conditions[i+1] = strings.Split(strings.Clone(d.Text()), "\n")
	}
	r.names = make([]storedName, 1+d.Count())
	var text strings.Builder
	text.Grow(min(d.Uint(), 64*len(data)))
	previous, refsEnd := 0, 0
	for i := range r.names[1:] {
		start, shared := text.Len(), d.Uint()
		if shared > start-previous {
			return nil, ErrDamaged
		}
		text.WriteString(text.String()[previous : previous+shared])
		text.WriteString(d.Text())
		previous, refsEnd = start, refsEnd+d.Count()
		r.names[i+1] = storedName{int32(text.Len()), int32(refsEnd)}
	}
	r.text = text.String()
	r.defs = make([]storedDef, d.Count())
	var last storedDef
	for i := range r.defs {
		flags := d.Uint()
		s := storedDef{kind: uint8(flags & 15), static: flags&flagStatic != 0, generated: flags&flagGenerated != 0, parameters: flags&flagParameters != 0}
		s.name, s.line = last.name+int32(d.Int()), last.line+int32(d.Int())
		s.start, s.end = s.line, s.line
		if flags&flagMore != 0 {
			s.start, s.end = s.line-int32(d.Int()), s.line+int32(d.Int())
			s.when, s.via, s.export = int32(d.Uint()), int32(d.Uint()), int32(d.Uint())
		}
		if int(s.kind) >= len(storedKinds) || !r.holds(s.name, s.via, s.when) || !r.holds(s.export, 0, 0) {
			return nil, ErrDamaged
		}
		r.defs[i], last = s, s
	}
	if r.refData = d.Text(); d.Err() != nil || len(r.refData) != refsEnd {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, wire.ErrShort)
	}
	return r, nil
}

// weight is roughly the memory that the record can come to hold.
func (r *record) weight() int {
	return 2*len(r.text) + 8*len(r.names) + 32*len(r.defs) + 8*len(r.refData)
}

// holds reports whether two names and a condition are in range.
func (r *record) holds(name, other, when int32) bool {
	return int(max(uint32(name), uint32(other))) < len(r.names) && int(uint32(when)) < len(r.conditions)
}

func (r *record) name(i int32) string {
	if i == 0 {
		return ""
	}
	return r.text[r.names[i-1].end:r.names[i].end]
}

// find returns the number of a name, or 0.
func (r *record) find(name string) int32 {
	for i := 1; i < len(r.names); i++ {
		if start, end := r.names[i-1].end, r.names[i].end; int(end-start) == len(name) && r.text[start:end] == name {
			return int32(i)
		}
	}
	return 0
}

// appendRefs appends the references to a name.
func (r *record) appendRefs(refs []ref, name int32) []ref {
	if name == 0 {
		return refs
	}
	var last ref
	for d := wire.NewReader(r.refData[r.names[name-1].refsEnd:r.names[name].refsEnd]); d.More(); {
		flags := d.Uint()
		next := ref{name: name, kind: refKind(flags & 15), owner: last.owner + int32(d.Int()), line: last.line + int32(d.Int())}
		if flags&flagMore != 0 {
			next.when, next.detail = int32(d.Uint()), int32(d.Uint())
		}
		if last = next; r.holds(next.detail, 0, next.when) && next.owner >= -1 && int(next.owner) < len(r.defs) {
			refs = append(refs, next)
		}
	}
	return refs
}

// refsOf returns the references in one definition, by line.
func (r *record) refsOf(owner int) []ref {
	r.sorted.Do(func() { r.refs = r.allRefs() })
	at := func(owner int) int {
		return sort.Search(len(r.refs), func(i int) bool { return int(r.refs[i].owner) >= owner })
	}
	return r.refs[at(owner):at(owner+1)]
}

func (r *record) allRefs() []ref {
	refs := make([]ref, 0, len(r.refData)/3)
	for i := range r.names {
		refs = r.appendRefs(refs, int32(i))
	}
	slices.SortStableFunc(refs, func(a, b ref) int {
		if a.owner != b.owner {
			return int(a.owner - b.owner)
		}
		return int(a.line - b.line)
	})
	return refs
}

// keys are those under which the record is found.
func (r *record) keys() []uint32 {
	var keys []uint32
	for _, d := range r.defs {
		keys = append(keys, definedKey(xxh3.HashString(r.name(d.name))))
	}
	for i := 1; i < len(r.names); i++ {
		if r.names[i].refsEnd > r.names[i-1].refsEnd {
			keys = append(keys, usedKey(xxh3.HashString(r.name(int32(i)))))
		}
	}
	return keys
}

// definition copies its strings, so that it does not keep the record in memory.
func (r *record) definition(number int32) Definition {
	if number < 0 {
		return Definition{Name: r.path, Kind: File, Path: r.path, Partial: r.partial, slot: r.slot, number: -1}
	}
	s := r.defs[number]
	return Definition{
		Name: strings.Clone(r.name(s.name)), Kind: storedKinds[s.kind], Path: r.path,
		Line: int(s.line), StartLine: int(s.start), EndLine: int(s.end), When: r.conditions[s.when],
		Static: s.static, Generated: s.generated, Via: strings.Clone(r.name(s.via)), Export: strings.Clone(r.name(s.export)),
		Partial: r.partial, slot: r.slot, number: int(number), parameters: s.parameters,
	}
}
