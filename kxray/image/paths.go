package image

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/layout"
	"github.com/kxray/kxray/source"
)

// A pathMap turns the paths that a compiler saw into paths from the top of the tree.
//
// The longest ending that the tree has is not enough: built in /src/tools,
// lib/string.c would become tools/lib/string.c. So a sample of the files votes
// on one root, each for every folder below which the tree has it.
type pathMap struct {
	tree     *source.Tree // nil if there is none
	root     string       // ends in a slash, or is ""
	rooted   bool
	buildDir string
	external bool // a module, whose own files may lie anywhere
	mapped   map[string]string
}

func (f *File) findRoot() (*pathMap, error) {
	const sample = 64
	data, err := f.debugInfo()
	if err != nil {
		return nil, err
	}
	files, dir, err := data.SomeFiles(sample)
	if err != nil {
		return nil, f.damaged(err)
	}
	m := &pathMap{buildDir: dir + "/", external: f.isModule(), mapped: map[string]string{}}
	if tree := f.options.Tree; tree != nil && tree.Err() == nil {
		m.tree = tree
	}
	// Headers have the first say: an external module's own files may be named like any of the tree.
	for _, votes := range []func(string) bool{func(name string) bool { return isKernelHeader(name) && m.has(name) }, isKernelHeader, m.has} {
		if m.root, m.rooted = elect(files, votes); m.rooted {
			break
		}
	}
	return m, nil
}

func (m *pathMap) has(name string) bool {
	if m.tree == nil {
		return false
	}
	info, err := m.tree.Stat(name)
	return err == nil && !info.IsDir
}

// isKernelHeader judges a path from the top by its shape, so it works without a tree.
func isKernelHeader(name string) bool {
	top, rest, _ := strings.Cut(name, "/")
	if top == "include" {
		return !strings.HasPrefix(rest, "generated/") && !strings.HasPrefix(rest, "asm/")
	}
	isArchHeader, _ := path.Match("arch/*/include/asm/*", name)
	return isArchHeader
}

// endings yields each way to cut a path after a slash, the longest ending first.
func endings(name string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := range len(name) {
			if (i == 0 || name[i-1] == '/') && name[i] != '/' && !strings.HasPrefix(name[i:], "../") && !yield(name[:i], name[i:]) {
				return
			}
		}
	}
}

func elect(files []string, inTree func(string) bool) (root string, ok bool) {
	votes := map[string]int{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(files))) {
		for folder, rest := range endings(name) {
			if inTree(rest) {
				votes[folder]++
			}
		}
	}
	if len(votes) == 0 {
		return "", false
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(votes)), func(a, b string) int {
		return cmp.Or(cmp.Compare(votes[a], votes[b]), cmp.Compare(len(b), len(a)), cmp.Compare(b, a))
	}), true
}

// path maps a file. What the build generated is spelled from the build folder,
// and what belongs to neither, such as an external module's source, stays as it was.
func (m *pathMap) path(compiled string) string {
	name, ok := m.mapped[compiled]
	if !ok {
		name = m.find(compiled)
		m.mapped[compiled] = name
	}
	return name
}

func (m *pathMap) find(compiled string) string {
	fromRoot, belowRoot := strings.CutPrefix(compiled, m.root)
	belowRoot = belowRoot && m.rooted && !path.IsAbs(fromRoot) && !strings.HasPrefix(fromRoot, "../")
	fromBuild, belowBuild := strings.CutPrefix(compiled, m.buildDir)
	top, _, _ := strings.Cut(fromBuild, "/")
	switch {
	case belowRoot && m.has(fromRoot):
		return fromRoot
	case belowBuild && (!m.external || m.buildDir == m.root) && layout.IsTopDir(top) && (!belowRoot || len(m.buildDir) > len(m.root)):
		return fromBuild
	case belowRoot:
		return fromRoot
	}
	// A build may rewrite the paths of its C files and not those of its assembly.
	for _, rest := range endings(compiled) {
		if !m.external && strings.Contains(rest, "/") && m.has(rest) {
			return rest
		}
	}
	return compiled
}
