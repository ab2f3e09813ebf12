package graph

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/wire"
	"github.com/kxray/kxray/source/symbols"
)

// A draft is a record in the making. One is reused for file after file.
type draft struct {
	names      nameTable
	conditions []string // terms joined by "\n"
	numbers    map[string]int32
	defs       []storedDef
	refs       []ref

	sorted    []ref
	out, part wire.Buffer
	keys      []uint32
}

func (d *draft) reset() {
	d.names.reset()
	d.conditions, d.defs, d.refs, d.numbers = d.conditions[:0], d.defs[:0], d.refs[:0], map[string]int32{}
}

// condition returns the number of a condition.
func (d *draft) condition(when symbols.Condition) int32 {
	if len(when) == 0 {
		return 0
	}
	// The guard of a header of trace events, which is read many times over.
	if strings.Contains(when[0], "TRACE_HEADER_MULTI_READ") {
		return d.condition(when[1:])
	}
	key := strings.Join(when, "\n")
	if d.numbers[key] == 0 {
		d.conditions = append(d.conditions, key)
		d.numbers[key] = int32(len(d.conditions))
	}
	return d.numbers[key]
}

func (d *draft) define(def symbols.Definition, generated bool) int32 {
	d.defs = append(d.defs, storedDef{
		name: d.names.ofString(def.Name), via: d.names.ofString(def.Via), export: d.names.ofString(def.Export),
		when: d.condition(def.When), line: int32(def.Line), start: int32(def.StartLine), end: int32(def.EndLine),
		kind: uint8(slices.Index(storedKinds[:], def.Kind)), static: def.Static, generated: generated,
	})
	return int32(len(d.defs) - 1)
}

// encode returns the record and its keys. Both are valid until the next call.
func (d *draft) encode(path string, partial bool) ([]byte, []uint32) {
	names := d.names.all
	for _, def := range d.defs {
		names[def.name].stored, names[def.via].stored, names[def.export].stored = 1, 1, 1
	}
	for _, r := range d.refs {
		names[r.name].stored, names[r.detail].stored = 1, 1
		names[r.name].refs++
	}
	names[0].stored = 0
	count, size, start := int32(0), 0, int32(0)
	for i := range names {
		if n := &names[i]; n.stored != 0 {
			count++
			size += int(n.end - n.start)
			n.stored, n.refs, start = count, start, start+n.refs
		}
	}
	d.sorted = slices.Grow(d.sorted[:0], len(d.refs))[:len(d.refs)]
	for _, r := range d.refs {
		d.sorted[names[r.name].refs] = r
		names[r.name].refs++
	}

	d.out, d.keys = d.out[:0], d.keys[:0]
	d.out.Text(path)
	d.out.Uint(flag(partial, 1))
	d.out.Uint(len(d.conditions))
	for _, c := range d.conditions {
		d.out.Text(c)
	}
	d.out.Uint(int(count))
	d.out.Uint(size)
	d.encodeNames()
	d.encodeDefinitions()
	d.out.Bytes(d.part)
	return d.out, d.keys
}

func flag(set bool, value int) int {
	if set {
		return value
	}
	return 0
}

// encodeNames writes the names to out and their references to part.
func (d *draft) encodeNames() {
	d.part = d.part[:0]
	refs := d.sorted
	var previous []byte
	for i, n := range d.names.all {
		if n.stored == 0 {
			continue
		}
		before := len(d.part)
		for last := (ref{}); len(refs) > 0 && refs[0].name == int32(i); last, refs = refs[0], refs[1:] {
			r := refs[0]
			more := r.when != 0 || r.detail != 0
			d.part.Uint(int(r.kind) | flag(more, flagMore))
			d.part.Int(int(r.owner - last.owner))
			d.part.Int(int(r.line - last.line))
			if more {
				d.part.Uint(int(r.when))
				d.part.Uint(int(d.names.all[r.detail].stored))
			}
		}
		if len(d.part) > before {
			d.keys = append(d.keys, usedKey(n.hash))
		}
		text, shared := d.names.text(int32(i)), 0
		for shared < min(len(text), len(previous)) && text[shared] == previous[shared] {
			shared++
		}
		d.out.Uint(shared)
		d.out.Bytes(text[shared:])
		d.out.Uint(len(d.part) - before)
		previous = text
	}
}

func (d *draft) encodeDefinitions() {
	names := d.names.all
	d.out.Uint(len(d.defs))
	var last storedDef
	for _, s := range d.defs {
		more := s.start != s.line || s.end != s.line || s.when|s.via|s.export != 0
		d.out.Uint(int(s.kind) | flag(s.static, flagStatic) | flag(s.generated, flagGenerated) | flag(more, flagMore) | flag(s.parameters, flagParameters))
		d.out.Int(int(names[s.name].stored - names[last.name].stored))
		d.out.Int(int(s.line - last.line))
		if more {
			d.out.Int(int(s.line - s.start))
			d.out.Int(int(s.end - s.line))
			d.out.Uint(int(s.when))
			d.out.Uint(int(names[s.via].stored))
			d.out.Uint(int(names[s.export].stored))
		}
		d.keys = append(d.keys, definedKey(names[s.name].hash))
		last = s
	}
}

// A nameTable numbers the words of a file. Every word of the kernel passes
// through it, so it allocates nothing once it has grown. Number 0 is "".
type nameTable struct {
	bytes []byte
	all   []name
	slots []int32
}

type name struct {
	hash       uint64
	start, end int32
	word       wordClass

	macro              int32 // 1 + the file's last definition of it as a macro
	localIn            int32 // the scope in which it is a parameter or a local variable
	localType          int32 // the tag of that variable's struct
	usedIn             int32 // the scope of its last mention, and that mention's condition
	usedWhen           int32
	taggedIn           int32
	depended, expanded bool
	calledAs           int32 // 1 + its place in the scanner's templates

	stored, refs int32 // for encode
}

func (t *nameTable) reset() {
	const size = 2048
	t.bytes, t.all = t.bytes[:0], append(t.all[:0], name{})
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
}

func (t *nameTable) text(i int32) []byte { return t.bytes[t.all[i].start:t.all[i].end] }

func (t *nameTable) ofString(s string) int32 {
	if s == "" {
		return 0
	}
	t.bytes = append(t.bytes, s...)
	n := len(t.bytes) - len(s)
	word := t.bytes[n:]
	t.bytes = t.bytes[:n]
	return t.of(word)
}

func (t *nameTable) of(word []byte) int32 {
	hash, mask := xxh3.Hash(word), uint64(len(t.slots)-1)
	at := hash & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if i := t.slots[at]; t.all[i].hash == hash && string(t.text(i)) == string(word) {
			return i
		}
	}
	start := len(t.bytes)
	t.bytes = append(t.bytes, word...)
	t.all = append(t.all, name{hash: hash, start: int32(start), end: int32(len(t.bytes)), word: classOf(word)})
	t.slots[at] = int32(len(t.all) - 1)
	if 2*len(t.all) > len(t.slots) {
		t.grow()
	}
	return int32(len(t.all) - 1)
}

func (t *nameTable) grow() {
	size := 4 * len(t.slots)
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	for i := 1; i < len(t.all); i++ {
		at := t.all[i].hash & uint64(size-1)
		for t.slots[at] != 0 {
			at = (at + 1) & uint64(size-1)
		}
		t.slots[at] = int32(i)
	}
}
