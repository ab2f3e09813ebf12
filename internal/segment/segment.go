// Package segment is the file under the index: numbered records, a table from
// keys to the records that hold them, and a few named blocks.
//
// A segment is written once and never changed, so readers need no lock. Every
// block ends in a checksum that is verified whenever the block is read, so
// damage is an error and never wrong data.
//
//	magic | records | buckets | named blocks | offsets | directory | directory's offset
package segment

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/wire"
)

// ErrDamaged is a file that is not what a Writer wrote.
var ErrDamaged = errors.New("the index is damaged")

const (
	magic      = "kxrayidx"
	bucketBits = 12
	buckets    = 1 << bucketBits
	sumSize    = 8
)

// A Reader reads a segment. It is safe for concurrent use.
type Reader struct {
	file    io.ReaderAt
	size    int
	records int
	offsets string // of each block and of the last one's end, 8 bytes each
	named   map[string]int
}

// NewReader reads the directory of a segment.
func NewReader(file io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{file: file, size: int(size), named: map[string]int{}}
	var head, tail [8]byte
	_, noHead := file.ReadAt(head[:], 0)
	_, noTail := file.ReadAt(tail[:], size-8)
	if noHead != nil || noTail != nil || string(head[:]) != magic {
		return nil, ErrDamaged
	}
	start := int(binary.LittleEndian.Uint64(tail[:]))
	directory, err := r.read(start, r.size-8)
	if err != nil {
		return nil, err
	}
	d := wire.NewReader(directory)
	r.records = d.Uint()
	if r.offsets, err = r.read(d.Uint(), start); err != nil {
		return nil, err
	}
	for i := r.records + buckets; d.More(); i++ {
		r.named[d.Text()] = i
	}
	return r, nil
}

// read returns the block between two offsets. The checksum covers its place too.
func (r *Reader) read(start, end int) (string, error) {
	if start < 0 || start > r.size || end > r.size || end < start+sumSize {
		return "", ErrDamaged
	}
	data := make([]byte, end-start)
	if _, err := r.file.ReadAt(data, int64(start)); err != nil {
		return "", fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	n := len(data) - sumSize
	if xxh3.Hash(data[:n])+uint64(start) != binary.LittleEndian.Uint64(data[n:]) {
		return "", ErrDamaged
	}
	return unsafe.String(unsafe.SliceData(data), n), nil // nothing else holds data
}

func (r *Reader) block(i int) (string, error) {
	if i < 0 || i+2 > len(r.offsets)/8 {
		return "", ErrDamaged
	}
	at := wire.NewReader(r.offsets[8*i:])
	return r.read(int(at.Hash()), int(at.Hash()))
}

// Len is the number of records.
func (r *Reader) Len() int { return r.records }

// Size is the size of the file in bytes.
func (r *Reader) Size() int64 { return int64(r.size) }

// Record returns a record by its number.
func (r *Reader) Record(i int) (string, error) { return r.block(i) }

// Named returns a named block.
func (r *Reader) Named(name string) (string, error) {
	i, ok := r.named[name]
	if !ok {
		return "", ErrDamaged
	}
	return r.block(i)
}

// Find returns the numbers of the records that were added with a key, ascending.
func (r *Reader) Find(key uint32) ([]int, error) {
	data, err := r.block(r.records + int(key>>(32-bucketBits)))
	if err != nil {
		return nil, err
	}
	var found []int
	want := int(key & (1<<(32-bucketBits) - 1))
	for d, at, record := wire.NewReader(data), 0, 0; d.More() && at <= want; {
		if step := d.Uint(); step > 0 {
			at, record = at+step, 0
		}
		if record += d.Uint(); at == want {
			found = append(found, record)
		}
	}
	return found, nil
}

// Verify reads every block.
func (r *Reader) Verify() error {
	for i := range len(r.offsets)/8 - 1 {
		if _, err := r.block(i); err != nil {
			return err
		}
	}
	return nil
}
