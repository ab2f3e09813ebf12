// Package corpus is the gate that holds a project's partial tree to its manifest.
// It has nothing to say of a project that lacks either.
package corpus

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/analysis"

	"github.com/kxray/kxray/internal/manifest"
	"github.com/kxray/kxray/kxray/gates"
	"github.com/kxray/kxray/source"
)

// Rules lists what the gate reports.
func Rules() []gates.Rule {
	return []gates.Rule{
		{Code: "unreadable", Severity: gates.Error, Title: "the manifest cannot be read"},
		{Code: "manifest", Severity: gates.Error, Title: "the manifest is malformed"},
		{Code: "differs", Severity: gates.Error, Title: "a file of the corpus is not the one in the manifest"},
		{Code: "missing", Severity: gates.Error, Title: "a file of the manifest is not in the corpus"},
		{Code: "unlisted", Severity: gates.Error, Title: "a file of the corpus is not in the manifest"},
		{Code: "other-kernel", Severity: gates.Error, Title: "the corpus is not of the pinned kernel"},
	}
}

// Config is what the gate needs.
type Config struct {
	Root   string // absolute
	Pinned string // the version of the project's pin, or ""
}

// New returns the gate.
func New(cfg Config) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "corpus",
		Doc:  "check the vendored partial tree against its manifest",
		Run:  func(pass *analysis.Pass) (any, error) { return nil, run(pass, cfg) },
	}
}

func run(pass *analysis.Pass, cfg Config) error {
	if _, err := os.Stat(filepath.Join(cfg.Root, manifest.FileName)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	file, stored := gates.ReadFile(pass, cfg.Root, manifest.FileName)
	if file == nil {
		return nil
	}
	m, problems := manifest.Parse(stored)
	for _, p := range problems {
		gates.Reportf(pass, file.Pos(p.Offset), "manifest", "%s", p.Message)
	}
	if problems != nil {
		return nil
	}
	if cfg.Pinned != "" && cfg.Pinned != m.Kernel {
		gates.Reportf(pass, file.Pos(m.KernelOffset), "other-kernel", "the corpus is of Linux %s, and the pin is %s; run: kxray vendor", m.Kernel, cfg.Pinned)
	}
	tree, err := source.Open(filepath.Join(cfg.Root, manifest.CorpusDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a project may keep it out of git
	} else if err != nil {
		return err
	}
	defer tree.Close()

	listed := map[string]bool{}
	for _, entry := range m.Files {
		listed[entry.Path] = true
		switch f, err := tree.ReadFile(entry.Path); {
		case err != nil:
			gates.Reportf(pass, file.Pos(entry.Offset), "missing", "%s: %v; restore it with: kxray vendor", manifest.CorpusDir, err)
		case manifest.Hash(f) != entry.SHA256:
			gates.Reportf(pass, file.Pos(entry.Offset), "differs", "%s/%s is not the file of Linux %s that the manifest lists; restore it with: kxray vendor", manifest.CorpusDir, entry.Path, m.Kernel)
		}
	}
	names, err := tree.Files()
	for _, name := range names {
		// An excerpt is the author's own work, and is known to be no whole file.
		if info, err := tree.Stat(name); !listed[name] && (err != nil || !info.Partial) {
			gates.Reportf(pass, file.Pos(m.KernelOffset), "unlisted", "%s/%s is not in the manifest, so nothing says that it is the kernel's; delete it, then run: kxray vendor", manifest.CorpusDir, name)
		}
	}
	return err
}
