package search

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"
)

// The index file is numbered blobs, then a table of where each starts, then their
// number. A blob ends in a checksum that is seeded with its number, so a search
// reads only what it needs, and whatever it reads is known to be intact.

var le = binary.LittleEndian

type blobWriter struct {
	w      *bufio.Writer // keeps the first error
	starts []byte
	size   uint64
}

// add writes a blob and returns its number.
func (b *blobWriter) add(data []byte) int {
	n := len(b.starts) / 8
	b.starts = le.AppendUint64(b.starts, b.size)
	_, _ = b.w.Write(data)
	_, _ = b.w.Write(le.AppendUint64(nil, xxh3.HashSeed(data, uint64(n))))
	b.size += uint64(len(data)) + 8
	return n
}

func (b *blobWriter) finish() error {
	_, _ = b.w.Write(le.AppendUint64(le.AppendUint64(b.starts, b.size), uint64(len(b.starts)/8)))
	return b.w.Flush()
}

type blobReader struct {
	r     io.ReaderAt
	table int64
	count int
}

func openBlobs(r io.ReaderAt, size int64) (blobReader, error) {
	var last [8]byte
	if _, err := r.ReadAt(last[:], max(size-8, 0)); err != nil || size < 16 || le.Uint64(last[:]) > uint64(size/16) {
		return blobReader{}, ErrDamaged
	}
	count := int64(le.Uint64(last[:]))
	return blobReader{r, size - 16 - 8*count, int(count)}, nil
}

func (b blobReader) read(n int) ([]byte, error) {
	var span [16]byte
	if n < 0 || n >= b.count {
		return nil, ErrDamaged
	}
	_, err := b.r.ReadAt(span[:], b.table+8*int64(n))
	start, end := le.Uint64(span[:]), le.Uint64(span[8:])
	if err != nil || end > uint64(b.table) || start > end || end-start < 8 {
		return nil, ErrDamaged
	}
	data := make([]byte, end-start)
	_, err = b.r.ReadAt(data, int64(start))
	data, sum := data[:len(data)-8], data[len(data)-8:]
	if err != nil || le.Uint64(sum) != xxh3.HashSeed(data, uint64(n)) {
		return nil, ErrDamaged
	}
	return data, nil
}

// A cursor reads an intact blob.
type cursor []byte

func (c *cursor) number() int {
	v, n := binary.Uvarint(*c)
	*c = (*c)[n:]
	return int(v)
}

func (c *cursor) take(n int) []byte {
	taken := (*c)[:n]
	*c = (*c)[n:]
	return taken
}

func (c *cursor) bytes() []byte { return c.take(c.number()) }

func appendNumber(to []byte, n int) []byte { return binary.AppendUvarint(to, uint64(n)) }

func appendBytes[T string | []byte](to []byte, s T) []byte {
	return append(appendNumber(to, len(s)), s...)
}
