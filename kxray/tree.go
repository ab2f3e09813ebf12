package kxray

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/kxray/kxray/internal/atomicfile"
	"github.com/kxray/kxray/internal/fetch"
	"github.com/kxray/kxray/internal/manifest"
	"github.com/kxray/kxray/internal/tomldoc"
	"github.com/kxray/kxray/source"
)

// CorpusDir is where a project keeps its partial tree, from the root.
const CorpusDir = manifest.CorpusDir

// OpenTree opens the project's kernel. That is the first there is of: the pinned
// tree in cacheDir, the corpus, and the root itself if it is a kernel. Otherwise
// the tree is absent, and its errors name the command that gets one.
func (cfg Config) OpenTree(ctx context.Context, cacheDir string) (*source.Tree, error) {
	if cached, ok := (fetch.Cache{Dir: cacheDir}).Find(cfg.Kernel.Version, cfg.Kernel.SHA256); ok {
		return source.OpenContext(ctx, cached.Dir)
	}
	switch {
	case exists(cfg.Root, CorpusDir):
		return source.OpenContext(ctx, filepath.Join(cfg.Root, filepath.FromSlash(CorpusDir)))
	case isKernel(cfg.Root):
		return source.OpenContext(ctx, cfg.Root)
	case cfg.Kernel != Pin{}:
		return source.None("get Linux " + cmp.Or(cfg.Kernel.Version, "as pinned") + " with: kxray fetch"), nil
	}
	return source.None("name one with --tree, or run: kxray init && kxray fetch"), nil
}

// WritePin records a pin in the project's refcheck.toml, which it creates if need
// be. It changes nothing else in the file.
func (cfg Config) WritePin(ctx context.Context, pin Pin) error {
	name := filepath.Join(cfg.Root, ConfigFile)
	_, err := atomicfile.Update(ctx, name, func(old []byte) ([]byte, error) {
		doc, err := tomldoc.Parse(name, old)
		if err != nil {
			return nil, err
		}
		t := doc.Table("kernel")
		for _, pair := range [][2]string{{"version", pin.Version}, {"source", pin.Source}, {"sha256", pin.SHA256}} {
			if pair[1] != "" || t.Has(pair[0]) {
				t.SetString(pair[0], pair[1])
			}
		}
		return doc.Bytes()
	})
	return err
}
