package search

import (
	"math"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/source/symbols"
)

// format changes with whatever changes the bytes of an index: its layout, the stemmer, what is indexed.
const format = 1

// A header is the last blob, as JSON. Its other fields are the numbers of blobs.
type header struct {
	Format      int
	Version     string // of the kernel
	Documents   int
	NumBuckets  int
	MeanLengths [numFields]float64

	Records int // the first of the blobs that each hold recordsPerBlob records
	Buckets int // the first of the dictionary's buckets
	Traits  int
	Files   int
	Paths   int
	Folders int
}

const recordsPerBlob = 16

// A record is what a hit shows of a definition, and what it refers to.
type record struct {
	name, summary            string
	kind                     symbols.Kind
	firstLine, line, endLine int
	uses                     []int // documents
}

func (r record) append(to []byte) []byte {
	own := appendBytes(appendBytes(appendBytes(nil, r.name), r.summary), string(r.kind))
	own = appendNumber(appendNumber(appendNumber(own, r.firstLine), r.line), r.endLine)
	for _, doc := range r.uses {
		own = appendNumber(own, doc)
	}
	return appendBytes(to, own)
}

func readRecord(c cursor) record {
	r := record{name: string(c.bytes()), summary: string(c.bytes()), kind: symbols.Kind(c.bytes())}
	r.firstLine, r.line, r.endLine = c.number(), c.number(), c.number()
	for len(c) > 0 {
		r.uses = append(r.uses, c.number())
	}
	return r
}

// Each document has a row of bytes that every search reads: the length of each field, then these.
const (
	traitUsers = int(numFields) + iota // how many folders use it
	traitFlags
	numTraits
)

const (
	flagCode     = 1 << iota // a function, or a macro that is called like one
	flagType                 // a struct, a union, an enum or a typedef
	flagExported             // to modules
)

// squeeze fits a count in a byte, to within 4%.
func squeeze(n int) byte       { return byte(min(math.Round(16*math.Log1p(float64(n))), 255)) }
func unsqueeze(b byte) float64 { return math.Expm1(float64(b) / 16) }

// Each file has a row: these fields, at these offsets.
const (
	fileFirstDoc = 0  // 4 bytes
	filePathEnd  = 4  // 4 bytes, into the blob of paths
	fileHash     = 8  // 8 bytes, of its text
	fileStamp    = 16 // 8 bytes
	fileUsers    = 24 // 1 byte: how many folders use what it defines
	folderUsers  = 25 // 1 byte: the same for its folder
	fileRow      = 26
)

// A table is one of the dictionary's kinds of key.
type table byte

const (
	termTable  table = iota // a term: the number of its documents, then a gap and counts for each
	nameTable               // a whole name: its documents
	pathTable               // a term: the files that have it in their path
	aliasTable              // a term: pairs of a term that names use for it, and a weight
)

func (t table) key(s string) uint64 { return xxh3.HashString(string(rune(t)) + s) }
