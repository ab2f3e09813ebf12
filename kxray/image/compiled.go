package image

import (
	"errors"
	"slices"

	"github.com/kxray/kxray/internal/symname"
)

// Compiled is the reverse of [File.Definition]: it returns the symbols that the
// definition of a name at a path and line became. A function may have none, if it was
// inlined everywhere or configured out, or several: "walk.isra.0" and "walk.cold", or a
// system call's wrapper for each ABI. The one that stands best for it comes first.
func (f *File) Compiled(name, path string, line int) ([]Symbol, error) {
	all, err := f.Symbols()
	if err != nil {
		return nil, err
	}
	if f.bySourceName == nil {
		f.bySourceName = make(map[string][]int32, len(all))
		for i, s := range all {
			for name := range symname.Sources(s.Name) {
				f.bySourceName[name] = append(f.bySourceName[name], int32(i))
			}
		}
	}
	var found []Symbol
	for _, i := range f.bySourceName[name] {
		d, err := f.Definition(all[i])
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		if err == nil && d.Path == path && f.sameDefinition(d, line) {
			found = append(found, all[i])
		}
	}
	slices.SortStableFunc(found, func(a, b Symbol) int { return symname.Compare(a.Name, b.Name, name) })
	return found, nil
}

// sameDefinition tells a definition from its twin in another arm of an #if.
func (f *File) sameDefinition(d Definition, line int) bool {
	paths, _ := f.paths()
	file, unit := f.sources.parse(paths.tree, d.Path)
	if d.Line == line || unit == nil {
		return d.Line == line
	}
	if def, ok := unit.At(line); ok && def.StartLine <= d.Line && d.Line <= def.EndLine {
		return true
	}
	macro, start := invocationAt(file, line)
	return macro != "" && start == d.Line
}
