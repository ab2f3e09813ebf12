package kconfig

import (
	"bytes"
	"context"
	"strings"
	"sync"

	"github.com/kxray/kxray/source"
)

// A fileCache reads each file of a tree once, whoever asks first.
type fileCache struct {
	tree  *source.Tree
	mu    sync.Mutex
	reads map[string]func() (*source.File, error)
}

func (c *fileCache) open(name string) (*source.File, error) {
	c.mu.Lock()
	read := c.reads[name]
	if read == nil {
		read = sync.OnceValues(func() (*source.File, error) { return c.tree.ReadFile(name) })
		c.reads[name] = read
	}
	c.mu.Unlock()
	return read()
}

// readAhead reads, beside the parser and in its order, the files that top seems to
// source. Opening them is a third of a load. A wrong guess only wastes a read.
// The reading has ended when stop returns.
func (c *fileCache) readAhead(ctx context.Context, top, archDir string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	seen, size := map[string]bool{}, 0
	var visit func(name string)
	visit = func(name string) {
		if seen[name] || len(seen) > maxSources || size > maxSourceBytes || ctx.Err() != nil {
			return
		}
		seen[name] = true
		f, err := c.open(name)
		if err != nil {
			return
		}
		size += len(f.Data)
		for _, rest := range bytes.Split(f.Data, []byte("\nsource \""))[1:] {
			sourced, _, _ := bytes.Cut(rest[:min(len(rest), 256)], []byte(`"`))
			visit(strings.ReplaceAll(string(sourced), "$(SRCARCH)", archDir))
		}
	}
	var group sync.WaitGroup
	group.Go(func() { visit(top) })
	return func() {
		cancel()
		group.Wait()
	}
}
