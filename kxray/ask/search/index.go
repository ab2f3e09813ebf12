package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/atomicfile"
	"github.com/kxray/kxray/source"
)

// ErrDamaged is an index that fails its checksums. Any search may return it, and [OpenOptions.Rebuild] cures it.
var ErrDamaged = errors.New("the search index is damaged")

// errOutdated is an index that is missing, in another release's format, or of a tree that has changed much.
var errOutdated = errors.New("the search index is out of date")

// An Index searches one tree. It is safe for concurrent use.
type Index struct {
	header
	tree    *source.Tree
	file    *os.File
	blobs   blobReader
	weights weights
	changed []string

	traits, files, paths []byte
}

// OpenOptions steer [Open]. The zero value is fine.
type OpenOptions struct {
	Rebuild bool

	// Progress is told how many files are done, if the index has to be built.
	Progress func(done, total int)
}

// Open opens a tree's search index in a cache folder, after building it if there is
// none that can be used. It waits while another process builds it. The tree must
// stay open as long as the index.
func Open(ctx context.Context, tree *source.Tree, cache string, opts OpenOptions) (*Index, error) {
	if err := tree.Err(); err != nil {
		return nil, err
	}
	name := tree.Dir()
	if name == "" {
		name, _ = filepath.Abs(tree.Name()) // with no current folder, such trees share one index, and rebuild it
	}
	dir := filepath.Join(cache, "search", fmt.Sprintf("%016x", xxh3.HashString(name)))
	stored := filepath.Join(dir, "words")
	usable := func() (*Index, error) {
		if opts.Rebuild {
			return nil, nil
		}
		x, err := open(tree, stored)
		if err == nil {
			if err = x.compare(ctx); err == nil {
				return x, nil
			}
			x.file.Close()
		}
		if errors.Is(err, errOutdated) || errors.Is(err, ErrDamaged) || errors.Is(err, os.ErrNotExist) {
			err = nil
		}
		return nil, err
	}
	if x, err := usable(); x != nil || err != nil {
		return x, err
	}

	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	unlock, err := atomicfile.LockDir(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if x, err := usable(); x != nil || err != nil { // whoever held the lock has built it
		return x, err
	}
	if err := build(ctx, tree, stored, opts.Progress); err != nil {
		return nil, err
	}
	return open(tree, stored)
}

func open(tree *source.Tree, name string) (*Index, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	x := &Index{tree: tree, file: f, weights: tunedWeights()}
	size, err := f.Seek(0, io.SeekEnd)
	if err == nil {
		err = x.load(f, size)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return x, nil
}

func (x *Index) load(r io.ReaderAt, size int64) (err error) {
	if x.blobs, err = openBlobs(r, size); err != nil {
		return err
	}
	data, err := x.blobs.read(x.blobs.count - 1)
	if err != nil || json.Unmarshal(data, &x.header) != nil || x.Format != format || x.Version != x.tree.Version().String() {
		return errOutdated
	}
	for blob, into := range map[int]*[]byte{x.Traits: &x.traits, x.Files: &x.files, x.Paths: &x.paths} {
		if *into, err = x.blobs.read(blob); err != nil {
			return err
		}
	}
	return nil
}

// Close releases the index's file.
func (x *Index) Close() error { return x.file.Close() }

// lookup returns a value of the dictionary, or nil.
func (x *Index) lookup(t table, s string) (cursor, error) {
	key := t.key(s)
	bucket, err := x.blobs.read(x.Buckets + bucketOf(key, x.NumBuckets))
	for c := cursor(bucket); len(c) > 0; {
		found, blob := le.Uint64(c.take(8)) == key, c.number()
		if blob == 0 {
			if value := c.bytes(); found {
				return value, nil
			}
		} else if found {
			return x.blobs.read(blob - 1)
		}
	}
	return nil, err
}

func (x *Index) record(doc int) (record, error) {
	blob, err := x.blobs.read(x.Records + doc/recordsPerBlob)
	if err != nil {
		return record{}, err
	}
	c := cursor(blob)
	for range doc % recordsPerBlob {
		c.bytes()
	}
	return readRecord(c.bytes()), nil
}

func (x *Index) traitsOf(doc int) []byte { return x.traits[doc*numTraits:][:numTraits] }

func (x *Index) numFiles() int { return len(x.files) / fileRow }

func (x *Index) row(file int) []byte { return x.files[file*fileRow:][:fileRow] }

// firstDoc of the file after the last is the number of documents.
func (x *Index) firstDoc(file int) int {
	if file == x.numFiles() {
		return x.Documents
	}
	return int(le.Uint32(x.row(file)[fileFirstDoc:]))
}

func (x *Index) fileOf(doc int) int {
	return sort.Search(x.numFiles(), func(file int) bool { return x.firstDoc(file+1) > doc })
}

func (x *Index) path(file int) string {
	start := uint32(0)
	if file > 0 {
		start = le.Uint32(x.row(file - 1)[filePathEnd:])
	}
	return string(x.paths[start:le.Uint32(x.row(file)[filePathEnd:])])
}

// Tree is the tree that the index was opened for.
func (x *Index) Tree() *source.Tree { return x.tree }
