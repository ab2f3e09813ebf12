package syscalls

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kxray/kxray/source"
)

// Load reads every table of a tree, and passes over those that the tree lacks.
// Keep the tree open for [Set.Locate] and [Set.Check].
func Load(tree *source.Tree) (*Set, error) {
	if err := tree.Err(); err != nil {
		return nil, err
	}
	l := loader{tree: tree, files: map[string]*parsed{}}
	s := &Set{Version: tree.Version(), Partial: tree.State() != source.Complete, Files: map[string]source.Account{}, tree: tree}
	for _, a := range architectures() {
		l.partial = false
		rows := map[string][]row{}
		for i, b := range a.abis {
			if rows[b.name] = l.rows(a, b, i == 0); len(rows[b.name]) > 0 {
				rows[b.name] = append(rows[b.name], l.privateRows(a)...)
			}
		}
		if t := newTable(a, rows, s.Version); len(t.Calls) > 0 {
			t.Partial = l.partial
			s.Tables = append(s.Tables, t)
		}
		s.strays = append(s.strays, l.strays(a)...)
	}
	for name, p := range l.files {
		if p.found {
			s.Files[name] = p.account
		}
	}
	return s, l.err
}

// parsed is a file, in whichever of the three forms its name says.
type parsed struct {
	found, partial bool
	account        source.Account
	rows           []row
	statements     []statement
	groups         map[string][]string
}

func parse(f *source.File) *parsed {
	p := &parsed{found: true, partial: f.Partial}
	switch path.Ext(f.Path) {
	case ".h":
		p.statements, p.account = parseHeader(f)
	case ".syscalls":
		p.groups, p.account = parseSelection(f)
	default:
		p.rows, p.account = parseTable(f)
	}
	return p
}

// Reads reports whether a path is that of a file which [Load] may read: a table,
// a Makefile.syscalls or a unistd.h. The copies under tools/ are not.
func Reads(name string) bool {
	base := path.Base(name)
	return name == genericTable || name == genericHeader || strings.HasPrefix(name, "arch/") &&
		(strings.HasPrefix(base, "syscall") && path.Ext(base) == ".tbl" || base == "Makefile.syscalls" || base == "unistd.h" || base == "unistd32.h")
}

// Count reads one such file by itself. What it finds are a table's rows, the
// entry points that a header lists, or the word sizes that a Makefile.syscalls names.
func Count(f *source.File) (found int, account source.Account) {
	p := parse(f)
	entries := slices.DeleteFunc(p.statements, func(s statement) bool { return arity(s.verb) == 0 })
	return len(p.rows) + len(entries) + len(p.groups), p.account
}

type loader struct {
	tree    *source.Tree
	files   map[string]*parsed
	partial bool // of the architecture that is being read
	err     error
}

// optional reads a file that only some releases have.
func (l *loader) optional(name string) *parsed {
	p := l.files[name]
	if p == nil {
		f, err := l.tree.ReadFile(name)
		if p = (&parsed{}); err == nil {
			p = parse(f)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, source.ErrNotInCorpus) {
			l.err = cmp.Or(l.err, err)
		}
		l.files[name] = p
	}
	l.partial = l.partial || p.partial
	return p
}

// needed reads a file without which a table is not whole.
func (l *loader) needed(name string) *parsed {
	p := l.optional(name)
	l.partial = l.partial || !p.found && l.tree.State() != source.Complete
	return p
}

func (l *loader) rows(a architecture, b abi, usual bool) []row {
	switch {
	case a.generic:
		// Since Linux 6.11 a Makefile picks from a table; before, a header did.
		if selection := l.optional("arch/" + a.dir + "/kernel/Makefile.syscalls"); selection.found {
			return inGroups(l.needed(genericTable).rows, append(common(b.name), selection.groups[b.name]...))
		}
		return l.headerRows("arch/"+a.dir+"/include/uapi/asm/unistd.h", b.name == "64", "__NR_")
	case a.name == "aarch32" && !l.optional(b.table).found:
		return l.headerRows("arch/arm64/include/asm/unistd32.h", false, "__NR_")
	}
	rows := inGroups(l.needed(b.table).rows, b.groups)
	// An ABI with no row of its own is gone from this release.
	if !usual && !l.partial && b.groups != nil && inGroups(rows, []string{b.name}) == nil {
		return nil
	}
	return rows
}

func (l *loader) headerRows(name string, wide bool, prefix string) []row {
	p := newPreprocessor(wide, func() []statement { return l.needed(genericHeader).statements })
	p.run(l.needed(name).statements)
	return p.rows(prefix)
}

func (l *loader) privateRows(a architecture) []row {
	if a.privateHeader == "" {
		return nil
	}
	rows := l.headerRows(a.privateHeader, false, a.privatePrefix)
	for i := range rows {
		rows[i].private = true
	}
	return rows
}

func inGroups(rows []row, groups []string) []row {
	var kept []row
	for _, r := range rows {
		if groups == nil || slices.Contains(groups, r.group) {
			kept = append(kept, r)
		}
	}
	return kept
}

// strays lists the rows of an architecture's own table that none of its ABIs takes.
func (l *loader) strays(a architecture) []row {
	if a.generic {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.optional(a.abis[0].table).rows), func(r row) bool {
		return slices.ContainsFunc(a.abis, func(b abi) bool { return b.groups == nil || slices.Contains(b.groups, r.group) })
	})
}
