// Package wire packs numbers and strings into bytes for the index.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrShort is data that ends before what it describes.
var ErrShort = errors.New("a record is cut short")

// A Buffer is packed data.
type Buffer []byte

// Uint appends a number that is not negative.
func (b *Buffer) Uint(n int) { *b = binary.AppendUvarint(*b, uint64(n)) }

// Int appends any number.
func (b *Buffer) Int(n int) { *b = binary.AppendVarint(*b, int64(n)) }

// Hash appends 64 bits.
func (b *Buffer) Hash(n uint64) { *b = binary.LittleEndian.AppendUint64(*b, n) }

// Text appends a string.
func (b *Buffer) Text(s string) {
	b.Uint(len(s))
	*b = append(*b, s...)
}

// Bytes appends bytes, as Text does.
func (b *Buffer) Bytes(s []byte) {
	b.Uint(len(s))
	*b = append(*b, s...)
}

// A Reader unpacks a Buffer. The strings that it returns share its memory. Past
// the end it returns zeros, and Err says so.
type Reader struct {
	data  string
	short bool
}

// NewReader reads data.
func NewReader(data string) Reader { return Reader{data: data} }

// More reports whether anything is left.
func (r *Reader) More() bool { return r.data != "" }

// Err is ErrShort if a read went past the end.
func (r *Reader) Err() error {
	if r.short {
		return ErrShort
	}
	return nil
}

// Uint reads what Buffer.Uint wrote.
func (r *Reader) Uint() int {
	n := 0
	for i := range min(len(r.data), 9) {
		c := r.data[i]
		if n |= int(c&0x7f) << (7 * i); c < 0x80 {
			r.data = r.data[i+1:]
			return n
		}
	}
	r.data, r.short = "", true
	return 0
}

// Count reads the length of a list, whose items take a byte or more each.
func (r *Reader) Count() int {
	if n := r.Uint(); n <= len(r.data) {
		return n
	}
	r.data, r.short = "", true
	return 0
}

// Int reads what Buffer.Int wrote.
func (r *Reader) Int() int {
	n := r.Uint()
	return n>>1 ^ -(n & 1)
}

// Hash reads what Buffer.Hash wrote.
func (r *Reader) Hash() uint64 {
	if len(r.data) < 8 {
		r.data, r.short = "", true
		return 0
	}
	n := binary.LittleEndian.Uint64([]byte(r.data[:8]))
	r.data = r.data[8:]
	return n
}

// Text reads what Buffer.Text wrote.
func (r *Reader) Text() string {
	n := r.Count()
	s := r.data[:n]
	r.data = r.data[n:]
	return s
}
