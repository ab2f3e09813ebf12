package mention

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/internal/scan"
	"github.com/kxray/kxray/internal/suggest"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

type cFile struct {
	*source.File
	unit *symbols.Unit
}

func (j *Judge) read(name string) (*cFile, error) {
	if f := j.units[name]; f != nil {
		return f, nil
	}
	file, err := j.tree.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f := &cFile{file, &symbols.Unit{}}
	if symbols.CanParse(name) {
		f.unit = symbols.Parse(file)
	}
	j.units[name] = f
	return f, nil
}

// inFile judges the line or the symbol of a mention in one file.
func (j *Judge) inFile(ctx context.Context, m Mention, name string) Verdict {
	f, err := j.read(name)
	if err != nil {
		return unknown(err)
	}
	v := Verdict{State: Alive, Path: name, Line: m.Line}
	q := symbols.ParseQuery(m.Symbol)
	switch defs := f.unit.Lookup(q.Name); {
	case m.Symbol == "" && m.Line <= f.NumLines():
		return v
	case len(defs) > 0:
		v.Line = defs[0].Line
		return v
	case m.Symbol != "" && (f.declares(q.Name, strings.HasSuffix(m.Symbol, "()")) || isPlaceholder(q.Name)):
		return v
	case f.Partial:
		return unknown(fmt.Errorf("%s: not in this excerpt", m.Text))
	case m.Symbol == "":
		return Verdict{State: Dead, Code: "line", Path: name, Reason: fmt.Sprintf("%s has only %d lines in Linux %s", name, f.NumLines(), j.tree.Version())}
	}
	homes := j.homes(ctx, q.Name, name)
	if slices.Contains(homes, name) {
		return v // the index knows that a macro defines it here
	}
	v = Verdict{State: Dead, Code: "symbol", Path: name, Reason: fmt.Sprintf("%s does not define %s in Linux %s", name, m.Symbol, j.tree.Version())}
	if len(homes) > 0 && len(homes) <= maxHomes {
		v.Instead = homes[0] + ":" + m.Symbol
		return v
	}
	var names []string
	for _, d := range f.unit.Definitions {
		names = append(names, d.Name)
	}
	if near := suggest.Closest(q.Name, slices.Values(names)); near != "" {
		v.Instead = m.Path + ":" + strings.Replace(m.Symbol, q.Name, near, 1)
	}
	return v
}

// declares reports whether a file names something other than by calling it: as a
// prototype, a member, a label or the argument of a macro that may define it.
func (f *cFile) declares(name string, isFunction bool) bool {
	if !symbols.CanParse(f.Path) {
		return bytes.Contains(f.Data, []byte(name))
	}
	lex := clex.Lexer{Src: f.Data}
	for t := lex.Next(); t.Kind != clex.EOF; t = lex.Next() {
		if string(lex.Text(t)) != name {
			continue
		}
		inBody := slices.ContainsFunc(f.unit.Definitions, func(d symbols.Definition) bool {
			return d.Body <= t.Start && t.Start < d.End && (d.Kind == symbols.Function || d.Kind == symbols.Syscall)
		})
		if !inBody || !isFunction {
			return true
		}
	}
	return false
}

// maxHomes is the most files that a name may be defined in and still be suggested.
const maxHomes = 3

// homes lists the files that define a name. With no index it looks only beside the given file.
func (j *Judge) homes(ctx context.Context, name, beside string) []string {
	if j.index != nil {
		found, _ := j.index(ctx, []string{name}) // a failure costs a suggestion
		return found[name]
	}
	siblings, _ := j.tree.ReadDir(path.Dir(beside)) // likewise
	var homes []string
	for _, sibling := range siblings {
		sibling = path.Join(path.Dir(beside), sibling)
		if !symbols.CanParse(sibling) {
			continue
		}
		if f, err := j.tree.ReadFile(sibling); err == nil && bytes.Contains(f.Data, []byte(strings.TrimPrefix(name, "sys_"))) && len(symbols.Parse(f).Lookup(name)) > 0 {
			homes = append(homes, sibling)
		}
	}
	return homes
}

// bareSymbols judges the symbols that have no path. One is alive if the kernel
// defines it or its code uses it, which covers members and what macros generate.
func (j *Judge) bareSymbols(ctx context.Context, mentions []Mention) (map[string]Verdict, error) {
	names := map[string]string{}
	for _, m := range mentions {
		if m.isBare() && j.covers(m.Release) && j.tree.Err() == nil && !strings.HasPrefix(m.Symbol, "CONFIG_") {
			names[m.Symbol] = symbols.ParseQuery(m.Symbol).Name
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	homes, err := j.usersOf(ctx, slices.Compact(slices.Sorted(maps.Values(names))))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	verdicts := map[string]Verdict{}
	for symbol, name := range names {
		switch {
		case homes[name] != "":
			verdicts[symbol] = Verdict{State: Alive, Path: homes[name]}
		case err != nil:
			verdicts[symbol] = unknown(err)
		case isPlaceholder(name) && !strings.Contains(name, "name"):
			verdicts[symbol] = Verdict{State: Foreign}
		default:
			verdicts[symbol] = j.missing("symbol", symbol, "")
		}
	}
	return verdicts, nil
}

// usersOf finds, for each name, one file that defines or uses it.
func (j *Judge) usersOf(ctx context.Context, names []string) (map[string]string, error) {
	homes := map[string]string{}
	if j.index != nil {
		defined, err := j.index(ctx, names)
		if err != nil {
			return homes, err
		}
		for name, paths := range defined {
			if len(paths) > 0 {
				homes[name] = paths[0]
			}
		}
	}
	files, err := symbols.Files(j.tree)
	if err != nil {
		return homes, err
	}
	var mu sync.Mutex
	names = slices.DeleteFunc(names, func(name string) bool { return homes[name] != "" })
	err = scan.Words(ctx, j.tree, files, names, func(f *source.File, found []string) {
		mu.Lock()
		found = slices.DeleteFunc(found, func(name string) bool { return homes[name] != "" && homes[name] < f.Path })
		mu.Unlock()
		for lex := (clex.Lexer{Src: f.Data}); len(found) > 0; {
			t := lex.Next()
			if t.Kind == clex.EOF {
				break
			}
			if i := slices.IndexFunc(found, func(name string) bool { return name == string(lex.Text(t)) }); i >= 0 {
				mu.Lock()
				if homes[found[i]] == "" || f.Path < homes[found[i]] {
					homes[found[i]] = f.Path
				}
				mu.Unlock()
				found = slices.Delete(found, i, i+1)
			}
		}
	})
	return homes, err
}
