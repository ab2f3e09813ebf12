// Package manifest is the list of the files in a project's corpus, with their hashes.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"

	"github.com/kxray/kxray/internal/tomldoc"
	"github.com/kxray/kxray/source"
)

// Where a project keeps the two, from its root.
const (
	FileName  = "corpora/MANIFEST.toml"
	CorpusDir = "corpora/source/pinned"
)

// A Manifest says what a corpus holds.
type Manifest struct {
	Kernel string
	Files  []File

	KernelOffset int // of that key, if the manifest was parsed
}

// A File is one entry.
type File struct {
	Path, SHA256 string
	Offset       int // of the entry, if the manifest was parsed
}

// Hash is the SHA-256 of a file as a Tree reads it, so that git's conversion of line ends is no difference.
func Hash(f *source.File) string {
	sum := sha256.Sum256(f.Data)
	return hex.EncodeToString(sum[:])
}

// Parse reads a manifest as stored.
func Parse(data []byte) (Manifest, []tomldoc.Problem) {
	doc, err := tomldoc.Parse(FileName, data)
	if err != nil {
		return Manifest{}, doc.Problems
	}
	doc.Schema(1)
	doc.Only([]string{"files"}, "schema", "kernel")
	m := Manifest{Kernel: doc.Root.Required("kernel"), KernelOffset: doc.Root.At("kernel")}
	for _, t := range doc.Tables("files") {
		t.Only("path", "sha256")
		f := File{t.Required("path"), t.Required("sha256"), t.At("path")}
		if f.Path != "" && !fs.ValidPath(f.Path) {
			doc.Report(f.Offset, "bad-value", "%q is not a path from the top of the kernel", f.Path)
		}
		m.Files = append(m.Files, f)
	}
	return m, doc.Problems
}

// Bytes is the manifest as a file.
func (m Manifest) Bytes() []byte {
	out := fmt.Appendf(nil, "# What %s holds. \"kxray vendor\" writes both.\nschema = 1\nkernel = %s\n", CorpusDir, tomldoc.Quote(m.Kernel))
	for _, f := range m.Files {
		out = fmt.Appendf(out, "\n[[files]]\npath = %s\nsha256 = %s\n", tomldoc.Quote(f.Path), tomldoc.Quote(f.SHA256))
	}
	return out
}
