// Package elfnote reads the notes of an ELF file, which debug/elf leaves as bytes.
package elfnote

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"iter"
)

// A Note is one note.
type Note struct {
	Name string
	Type uint32
	Data []byte
}

// All yields the notes of a section or a segment, up to the first that does not fit.
func All(data []byte, order binary.ByteOrder) iter.Seq[Note] {
	const header = 12
	padded := func(n uint64) uint64 { return (n + 3) &^ 3 }
	return func(yield func(Note) bool) {
		for rest := data; len(rest) >= header; {
			nameSize, size := uint64(order.Uint32(rest)), uint64(order.Uint32(rest[4:]))
			start := header + padded(nameSize)
			if start+size > uint64(len(rest)) {
				return
			}
			name := bytes.TrimRight(rest[header:][:nameSize], "\x00")
			if !yield(Note{string(name), order.Uint32(rest[8:]), rest[start:][:size]}) {
				return
			}
			rest = rest[min(start+padded(size), uint64(len(rest))):]
		}
	}
}

// BuildID is the GNU build ID among the notes, in hexadecimal, or "".
func BuildID(data []byte, order binary.ByteOrder) string {
	const gnuBuildID = 3
	for note := range All(data, order) {
		if note.Name == "GNU" && note.Type == gnuBuildID {
			return hex.EncodeToString(note.Data)
		}
	}
	return ""
}
