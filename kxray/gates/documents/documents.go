// Package documents reads a project's prose once, for the gates that look at it.
package documents

import (
	"reflect"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/tools/go/analysis"

	"github.com/kxray/kxray/internal/prose"
	"github.com/kxray/kxray/kxray/gates"
)

// Rules lists what the gate reports.
func Rules() []gates.Rule {
	return []gates.Rule{{Code: "unreadable", Severity: gates.Error, Title: "a document cannot be read"}}
}

// Config says which files are documents.
type Config struct {
	Root string // absolute
	// AlsoText picks files to read as plain text, beside Markdown,
	// reStructuredText, .txt and Go files. It may be nil.
	AlsoText func(name string) bool
}

// New returns the analyzer. Its result is for kxray's own gates.
func New(cfg Config) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:       "documents",
		Doc:        "read the project's documents",
		ResultType: reflect.TypeFor[[]prose.File](),
		Run:        func(pass *analysis.Pass) (any, error) { return run(pass, cfg), nil },
	}
}

func run(pass *analysis.Pass, cfg Config) []prose.File {
	var docs []prose.File
	for name := range gates.Files(pass, cfg.Root) {
		if _, known := prose.FormatOf(name); known || cfg.AlsoText != nil && cfg.AlsoText(name) {
			if f, _ := gates.ReadFile(pass, cfg.Root, name); f != nil {
				docs = append(docs, prose.File{Name: name, Pos: f.Pos, Line: f.Line, Doc: &prose.Doc{Text: f.Text}})
			}
		}
	}
	var group sync.WaitGroup
	for share := range slices.Chunk(docs, len(docs)/(4*runtime.GOMAXPROCS(0))+1) {
		group.Go(func() {
			for i, d := range share {
				format, _ := prose.FormatOf(d.Name)
				share[i].Doc = prose.Parse(format, d.Text)
			}
		})
	}
	group.Wait()
	return docs
}
