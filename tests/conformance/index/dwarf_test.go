package index

import (
	"debug/dwarf"
	"debug/elf"
	"path"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/source"
)

// A function is one that the compiler saw, by the place that it gave.
type function struct {
	Name, Path string
	Line       int
}

// A build is what the DWARF of a vmlinux says.
type build struct {
	Functions map[function]bool            // that have code, of their own or inlined
	Calls     map[function]map[string]bool // from the innermost function at each call instruction
	Inlined   map[function]map[string]bool // from each function to those inlined into it
}

// A subprogram is a DIE that names a function, or points to one that does.
type subprogram struct {
	function
	origin dwarf.Offset
}

// readBuild reads the vmlinux. It leaves out assembly,
// which has no lines, and files that the build generates.
func readBuild(t *testing.T, tree *source.Tree) *build {
	file, err := elf.Open(kerneltest.Path(t, "vmlinux"))
	must(t, err)
	defer func() { must(t, file.Close()) }()
	data, err := file.DWARF()
	must(t, err)
	names, err := tree.Files()
	must(t, err)
	inTree := map[string]bool{}
	for _, name := range names {
		inTree[name] = true
	}

	b := &build{map[function]bool{}, map[function]map[string]bool{}, map[function]map[string]bool{}}
	r := data.Reader()
	for {
		unit, err := r.Next()
		if must(t, err); unit == nil {
			return b
		}
		if name, _ := unit.Val(dwarf.AttrName).(string); !unit.Children || !strings.HasSuffix(name, ".c") {
			r.SkipChildren()
			continue
		}
		lines, err := data.LineReader(unit)
		must(t, err)
		var paths []string
		for _, f := range lines.Files() {
			name := ""
			if f != nil {
				name = path.Clean(f.Name)
			}
			for name != "" && !inTree[name] {
				if _, name, _ = strings.Cut(name, "/"); !strings.Contains(name, "/") || strings.Contains(name, "generated/") {
					name = ""
				}
			}
			paths = append(paths, name)
		}
		b.readUnit(t, r, paths)
	}
}

func (b *build) readUnit(t *testing.T, r *dwarf.Reader, paths []string) {
	type edge struct {
		from, to dwarf.Offset
		inlined  bool
	}
	programs := map[dwarf.Offset]subprogram{}
	var withCode []dwarf.Offset
	var edges []edge
	for within := []dwarf.Offset{0}; len(within) > 0; {
		e, err := r.Next()
		must(t, err)
		current := within[len(within)-1]
		origin, _ := e.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		switch e.Tag {
		case 0:
			within = within[:len(within)-1]
		case dwarf.TagSubprogram:
			p := subprogram{origin: origin}
			p.Name, _ = e.Val(dwarf.AttrName).(string)
			line, _ := e.Val(dwarf.AttrDeclLine).(int64)
			if i, ok := e.Val(dwarf.AttrDeclFile).(int64); ok {
				p.Path, p.Line = paths[i], int(line)
			}
			programs[e.Offset], current = p, e.Offset
			if e.Val(dwarf.AttrLowpc) != nil || e.Val(dwarf.AttrRanges) != nil {
				withCode = append(withCode, e.Offset)
			}
		case dwarf.TagInlinedSubroutine:
			edges, withCode, current = append(edges, edge{current, origin, true}), append(withCode, origin), origin
		case dwarf.TagCallSite:
			if to, ok := e.Val(dwarf.AttrCallOrigin).(dwarf.Offset); ok {
				edges = append(edges, edge{current, to, false})
			}
		case dwarf.TagStructType, dwarf.TagUnionType, dwarf.TagEnumerationType, dwarf.TagSubroutineType:
			r.SkipChildren()
			continue
		default:
		}
		if e.Children {
			within = append(within, current)
		}
	}
	resolve := func(at dwarf.Offset) function {
		for programs[at].origin != 0 {
			at = programs[at].origin
		}
		return programs[at].function
	}
	for _, at := range withCode {
		if f := resolve(at); f.Path != "" {
			b.Functions[f] = true
		}
	}
	for _, e := range edges {
		from, to, set := resolve(e.from), resolve(e.to), b.Calls
		if e.inlined {
			set = b.Inlined
		}
		// A function that gcc has split in two calls itself.
		if from.Path == "" || to.Name == "" || to.Name == from.Name {
			continue
		}
		if set[from] == nil {
			set[from] = map[string]bool{}
		}
		set[from][strings.TrimPrefix(to.Name, "__builtin_")] = true
	}
}
