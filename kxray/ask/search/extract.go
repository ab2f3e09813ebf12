package search

import (
	"bytes"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

// A field is a part of a definition's text.
type field int

const (
	inName    field = iota
	inSummary       // the first sentence of the comment above
	inDoc           // the rest of that comment
	inComment       // comments and strings inside
	inCode
	numFields
)

// counts says how often a term is in each field of a definition, up to what the field's bits hold.
type counts uint16

// The commonest fields have the low bits, so that most counts are stored in one byte.
var fieldShift, fieldMax = [numFields]uint{5, 11, 13, 7, 0}, [numFields]counts{3, 3, 7, 15, 31}

func (c counts) in(f field) int { return int(c >> fieldShift[f] & fieldMax[f]) }

func (c *counts) add(f field) {
	if c.in(f) < int(fieldMax[f]) {
		*c += 1 << fieldShift[f]
	}
}

type termCounts struct {
	term   termID
	counts counts
}

// A document is what is indexed of one definition.
type document struct {
	record
	static, exported bool
	lengths          [numFields]int
	terms            []termCounts
	refs             []uint64 // the refKey of what it calls, points to or uses as a type
}

// refKey tells "struct file" from a function called file.
func refKey(name []byte, isTag bool) uint64 {
	key := xxh3.Hash(name)
	if isTag {
		return ^key
	}
	return key
}

// Only so many bytes of a definition are read: a table's first rows say what it is.
const (
	maxCode  = 48 << 10
	maxTable = 2 << 10
)

// An extractor turns files into documents. Each goroutine has its own.
type extractor struct {
	vocabulary *vocabulary
	known      map[string]termID // by word, which saves stemming it and taking the lock
	place      []int32           // by term: where it last was in a document's terms
	doc        *document
	terms      []termCounts
	refs       []uint64
}

// maxConstants is the most that a file defines and is not a map of registers.
const maxConstants = 400

// documents leaves out the constants and private tables of hardware, which would
// be half of the index, and enumerators, which are found through their enum.
func (e *extractor) documents(f *source.File) []document {
	hardware := outsideKernel(f.Path) || slices.ContainsFunc([]string{"drivers/", "sound/", "include/dt-bindings/"}, func(dir string) bool { return strings.HasPrefix(f.Path, dir) })
	if hardware && bytes.IndexByte(f.Data, '{') < 0 && bytes.IndexByte(f.Data, '(') < 0 {
		return nil
	}
	defs := symbols.Parse(f).Definitions
	constants := 0
	for _, d := range defs {
		if isConstant(f, d) {
			constants++
		}
	}
	var docs []document
	for _, d := range defs {
		switch {
		case d.Kind == symbols.Enumerator, d.Name == "":
		case isConstant(f, d) && (hardware || constants > maxConstants):
		case d.Kind == symbols.Variable && d.Static && hardware:
		default:
			docs = append(docs, e.document(f, d))
		}
	}
	return docs
}

func isConstant(f *source.File, d symbols.Definition) bool {
	return d.Kind == symbols.Macro && bytes.IndexByte(f.Data[d.Start:d.Body], '(') < 0
}

// describe returns a definition's record, and what its comment says after the summary.
func describe(f *source.File, d symbols.Definition) (r record, rest []byte) {
	start := commentAbove(f.Data, d.Start)
	comment := f.Data[start:d.Start]
	r = record{name: d.Name, kind: d.Kind, firstLine: d.StartLine - bytes.Count(comment, []byte("\n")), line: d.Line, endLine: d.EndLine}
	if len(comment) == 0 {
		comment = commentBeside(f.Data, d)
	}
	r.summary, rest = summarize(comment, d.Name)
	return r, rest
}

func (e *extractor) document(f *source.File, d symbols.Definition) document {
	r, rest := describe(f, d)
	doc := document{record: r, static: d.Static, exported: d.Export != ""}
	e.doc, e.terms, e.refs = &doc, e.terms[:0], e.refs[:0]
	e.index(inName, []byte(d.Name))
	e.index(inSummary, []byte(doc.summary))
	e.index(inDoc, rest)

	limit := maxCode
	if d.Kind == symbols.Variable {
		limit = maxTable
	}
	e.code(f.Data[d.Start:min(d.End, d.Start+limit)], d)
	slices.Sort(e.refs)
	doc.terms, doc.refs = slices.Clone(e.terms), slices.Clone(slices.Compact(e.refs))
	return doc
}

// code indexes a definition's own text, and notes what it refers to.
func (e *extractor) code(src []byte, d symbols.Definition) {
	lex := clex.Lexer{Src: src}
	var last, beforeLast []byte
	lastIsName, end := false, 0
	for t := lex.Next(); t.Kind != clex.EOF; t = lex.Next() {
		if t.Start-end > 4 {
			e.index(inComment, src[end:t.Start])
		}
		text := lex.Text(t)
		switch {
		case t.Kind == clex.Literal:
			e.index(inComment, text)
		case t.Kind == clex.Word && string(text) != d.Name:
			e.index(inCode, text)
			if string(last) == "struct" || string(last) == "union" || string(last) == "enum" {
				e.refs = append(e.refs, refKey(text, true))
			}
		case lastIsName && string(text) == "(" && string(beforeLast) != "->" && string(beforeLast) != ".",
			lastIsName && d.Kind == symbols.Variable && string(beforeLast) == "=": // .read = f
			e.refs = append(e.refs, refKey(last, false))
		}
		beforeLast, last, lastIsName, end = last, text, t.Kind == clex.Word && string(text) != d.Name, max(end, t.End)
	}
}

func (e *extractor) index(f field, text []byte) {
	eachWord(text, func(word []byte) {
		term, ok := e.known[string(word)]
		if !ok {
			term = e.vocabulary.id(termOf(string(word)))
			e.known[string(word)] = term
			e.place = append(e.place, make([]int32, max(int(term)+1-len(e.place), 0))...)
		}
		if term == noTerm {
			return
		}
		at := int(e.place[term])
		if at >= len(e.terms) || e.terms[at].term != term {
			at, e.place[term] = len(e.terms), int32(len(e.terms))
			e.terms = append(e.terms, termCounts{term: term})
		}
		e.terms[at].counts.add(f)
		e.doc.lengths[f]++
	})
}
