// Package corpora holds the data that kxray carries with it. None of it is kernel text.
package corpora

import (
	"embed"
	"io/fs"
)

//go:embed sample
var sample embed.FS

// Sample is a small project to try kxray on: a document, notes.md, and two
// releases of a miniature kernel-shaped tree, old and new, all written for kxray.
// It is not Linux, and says nothing about a citation of Linux.
func Sample() fs.FS {
	files, err := fs.Sub(sample, "sample")
	if err != nil {
		panic(err) // the name is valid
	}
	return files
}
