package kxray_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/analysis"

	"github.com/kxray/kxray/corpora"
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/kxray/gates"
	"github.com/kxray/kxray/source"
)

// Run the suite on the sample project, with one gate of your own.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "sample")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	check(os.CopyFS(dir, corpora.Sample()))

	cfg, err := kxray.LoadConfig(dir)
	check(err)
	tree, err := source.Open(filepath.Join(dir, "new"))
	check(err)
	defer tree.Close()

	short := &analysis.Analyzer{Name: "short", Doc: "keep pages short", Run: func(pass *analysis.Pass) (any, error) {
		if f, _ := gates.ReadFile(pass, cfg.Root, "notes.md"); f != nil && len(f.Text) > 200 {
			gates.Reportf(pass, f.Pos(200), "long", "the page should have ended here")
		}
		return nil, nil
	}}
	report, err := kxray.Run(context.Background(), cfg, tree, gates.Gate{Analyzer: short})
	check(err)
	for _, f := range report.Findings {
		fmt.Println(f.File, f.Severity, f.Gate, f.Code)
	}
	// Output:
	// notes.md error short long
	// notes.refs.toml note citations other-kernel
	// notes.refs.toml error citations changed
	// notes.refs.toml error citations ambiguous
	// notes.refs.toml error citations gone
	// notes.refs.toml error citations gone
}
