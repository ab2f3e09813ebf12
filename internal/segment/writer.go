package segment

import (
	"bufio"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/wire"
)

// A Writer writes a segment. Add is safe for concurrent use.
type Writer struct {
	mu      sync.Mutex
	out     *bufio.Writer // keeps the first error
	size    int
	offsets wire.Buffer
	records int
	// A posting is a key above a record's number. They are sorted by their
	// first bits as they come, which keeps the final sorts in the processor's cache.
	postings [shards][]uint64
}

const (
	shardBits = 8
	shards    = 1 << shardBits
)

// NewWriter starts a segment.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 1<<20), size: len(magic)}
	_, _ = w.out.WriteString(magic)
	return w
}

func (w *Writer) write(data []byte) error {
	_, _ = w.out.Write(data)
	_, err := w.out.Write(binary.LittleEndian.AppendUint64(w.out.AvailableBuffer(), xxh3.Hash(data)+uint64(w.size)))
	w.size += len(data) + sumSize
	return err
}

func (w *Writer) block(data []byte) error {
	w.offsets.Hash(uint64(w.size))
	return w.write(data)
}

// Add writes a record that can be found by any of keys, and returns its number.
func (w *Writer) Add(record []byte, keys []uint32) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, key := range keys {
		shard := &w.postings[key>>(32-shardBits)]
		*shard = append(*shard, uint64(key)<<32|uint64(w.records))
	}
	w.records++
	return w.records - 1, w.block(record)
}

// Finish writes the keys and the named blocks.
func (w *Writer) Finish(named map[string][]byte) error {
	var spare []uint64
	for i, shard := range w.postings {
		spare = slices.Grow(spare[:0], len(shard))[:len(shard)]
		sortByKey(shard, spare)
		w.writeBuckets(i, slices.Compact(shard))
		w.postings[i] = nil
	}
	names := slices.Sorted(maps.Keys(named))
	for _, name := range names {
		_ = w.block(named[name])
	}
	var directory wire.Buffer
	directory.Uint(w.records)
	directory.Uint(w.size)
	for _, name := range names {
		directory.Text(name)
	}
	w.offsets.Hash(uint64(w.size))
	_ = w.write(w.offsets)
	start := w.size
	_ = w.write(directory)
	_, _ = w.out.Write(binary.LittleEndian.AppendUint64(nil, uint64(start)))
	return w.out.Flush()
}

// sortByKey is a radix sort on the bits of the key that its shard leaves open.
// It is stable, so the records of a key stay in order.
func sortByKey(postings, spare []uint64) {
	const bits = (32 - shardBits) / 2
	if len(postings) < 1<<bits/4 {
		slices.Sort(postings)
		return
	}
	for shift := 32; shift < 64-shardBits; shift += bits {
		var starts [1<<bits + 1]int
		for _, p := range postings {
			starts[p>>shift&(1<<bits-1)+1]++
		}
		for i := range 1 << bits {
			starts[i+1] += starts[i]
		}
		for _, p := range postings {
			digit := p >> shift & (1<<bits - 1)
			spare[starts[digit]] = p
			starts[digit]++
		}
		postings, spare = spare, postings
	}
}

func (w *Writer) writeBuckets(shard int, postings []uint64) {
	var data wire.Buffer
	for i := range buckets / shards {
		bucket := uint64(shard*(buckets/shards) + i)
		data = data[:0]
		for at, last := 0, 0; len(postings) > 0 && postings[0]>>(64-bucketBits) == bucket; postings = postings[1:] {
			key, record := int(postings[0]>>32&(1<<(32-bucketBits)-1)), int(uint32(postings[0]))
			if key != at {
				last = 0
			}
			data.Uint(key - at)
			data.Uint(record - last)
			at, last = key, record
		}
		_ = w.block(data)
	}
}
