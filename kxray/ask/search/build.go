package search

import (
	"context"
	"errors"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/kxray/kxray/internal/wire"
	"github.com/kxray/kxray/source"
)

type termID int32

const noTerm termID = 0

// A vocabulary numbers terms. It is safe for concurrent use.
type vocabulary struct {
	mu    sync.Mutex
	ids   map[string]termID
	terms []string
}

func (v *vocabulary) id(term string) termID {
	v.mu.Lock()
	defer v.mu.Unlock()
	id, ok := v.ids[term]
	if !ok {
		id = termID(len(v.terms))
		v.ids[term], v.terms = id, append(v.terms, term)
	}
	return id
}

type postings struct {
	data        wire.Buffer
	count, last int
}

type builtFile struct {
	path        string
	hash, stamp uint64
	docs        []document

	firstDoc int
}

// A builder holds an index until it is written.
type builder struct {
	vocabulary vocabulary
	postings   []postings // by term
	files      []builtFile
	folders    []byte
	documents  int
	lengths    [numFields]int
	aliases    aliasLearner
}

// build writes a tree's index to a file. The caller holds the folder's lock.
func build(ctx context.Context, tree *source.Tree, name string, progress func(done, total int)) error {
	var b builder
	if err := b.read(ctx, tree, progress); err != nil {
		return err
	}
	// The lock makes one name enough, so killed runs leave no more than one file behind.
	f, err := os.Create(name + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(b.write(f, header{Version: tree.Version().String()}), f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), name)
}

// read indexes the files on all cores, and adds them in order, so that a tree has one index.
func (b *builder) read(ctx context.Context, tree *source.Tree, progress func(done, total int)) error {
	b.vocabulary = vocabulary{ids: map[string]termID{"": noTerm}, terms: []string{""}}
	all, err := tree.Files()
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !isSource(name) })
	b.folders = stampFolders(tree, names)

	type job struct {
		name string
		done chan builtFile
	}
	jobs, inOrder := make(chan job, 256), make(chan job, 256)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(jobs)
		defer close(inOrder)
		for _, name := range names {
			j := job{name, make(chan builtFile, 1)}
			for _, queue := range []chan job{inOrder, jobs} {
				select {
				case queue <- j:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		return nil
	})
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			e := extractor{vocabulary: &b.vocabulary, known: map[string]termID{}}
			for j := range jobs {
				stamp := stamp(tree, j.name) // first, so that an edit in between is noticed
				f, err := tree.ReadFile(j.name)
				if err := errors.Join(err, ctx.Err()); err != nil {
					return err
				}
				j.done <- builtFile{path: j.name, stamp: stamp, hash: xxh3.Hash(f.Data), docs: e.documents(f)}
			}
			return nil
		})
	}
	group.Go(func() error {
		done := 0
		for j := range inOrder {
			select {
			case f := <-j.done:
				b.add(f)
			case <-ctx.Done():
				return ctx.Err()
			}
			if done++; progress != nil {
				progress(done, len(names))
			}
		}
		return nil
	})
	return group.Wait()
}

func (b *builder) add(f builtFile) {
	f.firstDoc = b.documents
	b.aliases.observe(path.Dir(f.path), f.docs)
	for i := range f.docs {
		doc := &f.docs[i]
		for _, t := range doc.terms {
			b.postings = append(b.postings, make([]postings, max(int(t.term)+1-len(b.postings), 0))...)
			p := &b.postings[t.term]
			p.data.Uint(b.documents - p.last)
			p.data.Uint(int(t.counts))
			p.count, p.last = p.count+1, b.documents
		}
		for f, n := range doc.lengths {
			b.lengths[f] += n
		}
		doc.terms = nil
		b.documents++
	}
	b.files = append(b.files, f)
}
