package source

import (
	"bytes"
	"iter"
)

// A File is the text of one file of a kernel.
type File struct {
	// Path is slash-separated and relative to the top of the tree. For an
	// excerpt it is the name of the file that the excerpt stands in for.
	Path string

	// Data has no byte order mark, and its lines end in "\n".
	Data []byte

	// Partial reports that Data is an excerpt: something that is not in it may
	// still be in the real file, and its line numbers are not the real ones.
	Partial bool
}

// NewFile makes a File of bytes that did not come from a Tree. A checkout made
// on Windows gives the same File as any other.
func NewFile(path string, data []byte) *File {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return &File{Path: path, Data: data}
}

// Lines yields each line's number, counted from 1, and its text without the line end.
func (f *File) Lines() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		n := 0
		for line := range bytes.Lines(f.Data) {
			n++
			if !yield(n, bytes.TrimSuffix(line, []byte("\n"))) {
				return
			}
		}
	}
}

// NumLines counts the lines, including a last one that has no line end.
func (f *File) NumLines() int {
	n := bytes.Count(f.Data, []byte("\n"))
	if len(f.Data) > 0 && f.Data[len(f.Data)-1] != '\n' {
		n++
	}
	return n
}

// An Account says what a reader did with each line of a file.
type Account struct {
	Read     int   // lines that gave part of the result
	Skipped  int   // lines that mean nothing to the reader: blanks, comments, prose
	Unparsed []int // the numbers of the lines that the reader did not understand
}

// Lines is the number of lines accounted for. It equals [File.NumLines].
func (a Account) Lines() int { return a.Read + a.Skipped + len(a.Unparsed) }
