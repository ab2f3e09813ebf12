package search

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kxray/kxray/source/symbols"
)

const (
	keysPerBucket = 64
	maxInline     = 128 // bytes of a value; a longer one has a blob of its own
)

// An entry is one key of the dictionary.
type entry struct {
	key   uint64
	value []byte
}

func (b *builder) write(w io.Writer, h header) error {
	out := &blobWriter{w: bufio.NewWriterSize(w, 1<<20)}
	h.Format, h.Documents = format, b.documents
	for f, total := range b.lengths {
		h.MeanLengths[f] = float64(total) / float64(max(b.documents, 1))
	}
	b.writeDocuments(out, &h)
	writeDictionary(out, &h, b.entries())
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	out.add(data)
	return out.finish()
}

func (b *builder) writeDocuments(out *blobWriter, h *header) {
	pop := b.link()
	var records, files, paths []byte
	traits := make([]byte, 0, b.documents*numTraits)
	for i, f := range b.files {
		paths = append(paths, f.path...)
		files = le.AppendUint64(le.AppendUint32(le.AppendUint32(files, uint32(f.firstDoc)), uint32(len(paths))), f.hash)
		files = append(le.AppendUint64(files, f.stamp), squeeze(int(pop.files[i].count)), squeeze(int(pop.folders[pop.folderOf[i]].count)))
		for j, d := range f.docs {
			n := f.firstDoc + j
			for _, length := range d.lengths {
				traits = append(traits, squeeze(length))
			}
			traits = append(traits, squeeze(int(pop.docs[n].count)), d.flags())
			if records = d.append(records); (n+1)%recordsPerBlob == 0 || n+1 == b.documents {
				h.Records = out.add(records) - n/recordsPerBlob
				records = records[:0]
			}
		}
	}
	h.Traits, h.Files, h.Paths = out.add(traits), out.add(files), out.add(paths)
	h.Folders = out.add(b.folders)
}

func (d *document) flags() (flags byte) {
	switch {
	case d.kind == symbols.Function, d.kind == symbols.Syscall, d.kind == symbols.Macro && d.name != strings.ToUpper(d.name):
		flags = flagCode
	case d.kind.IsTag(), d.kind == symbols.Typedef:
		flags = flagType
	}
	if d.exported {
		flags |= flagExported
	}
	return flags
}

func (b *builder) entries() []entry {
	learned := b.aliases.learn(b.vocabulary.terms)
	b.compounds(learned)
	var entries []entry
	for term, p := range b.postings {
		if p.count > 0 {
			entries = append(entries, entry{termTable.key(b.vocabulary.terms[term]), append(appendNumber(nil, p.count), p.data...)})
			b.postings[term].data = nil
		}
	}
	lists := map[uint64][]byte{}
	for i, f := range b.files {
		for _, term := range slices.Compact(slices.Sorted(slices.Values(stems(strings.TrimSuffix(f.path, path.Ext(f.path)))))) {
			lists[pathTable.key(term)] = appendNumber(lists[pathTable.key(term)], i)
		}
		for j, d := range f.docs {
			key := nameTable.key(strings.ToLower(d.name))
			lists[key] = appendNumber(lists[key], f.firstDoc+j)
		}
	}
	for word, aliases := range learned {
		key := aliasTable.key(word)
		for _, a := range aliases {
			lists[key] = appendNumber(appendBytes(lists[key], a.term), int(100*a.weight))
		}
	}
	entries = slices.Grow(entries, len(lists))
	for key, value := range lists {
		entries = append(entries, entry{key, value})
	}
	return entries
}

// bucketOf keeps the order of keys.
func bucketOf(key uint64, buckets int) int { return int(key >> 32 * uint64(buckets) >> 32) }

// writeDictionary writes each entry as its key and then either its value's blob, or 0 and the value.
func writeDictionary(out *blobWriter, h *header, entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.key, b.key) })
	buckets := make([][]byte, len(entries)/keysPerBucket+1)
	for _, e := range entries {
		bucket := &buckets[bucketOf(e.key, len(buckets))]
		if *bucket = le.AppendUint64(*bucket, e.key); len(e.value) > maxInline {
			*bucket = appendNumber(*bucket, out.add(e.value)+1)
		} else {
			*bucket = appendBytes(appendNumber(*bucket, 0), e.value)
		}
	}
	h.NumBuckets = len(buckets)
	for i, bucket := range buckets {
		h.Buckets = out.add(bucket) - i
	}
}
