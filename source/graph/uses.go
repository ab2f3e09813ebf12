package graph

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/internal/ifexpr"
	"github.com/kxray/kxray/source/symbols"
)

// Users returns the definitions that name a symbol, by path and line: each call,
// each field that it fills, and the first other mention in each definition. A
// bare name means a struct, union or enum too. Macros are listed, not followed.
func (x *Index) Users(ctx context.Context, symbol string) ([]Edge, error) {
	q := x.query(ctx)
	s := parseSymbol(symbol)
	return answer(q, q.users(s.name, q.lookup(s)))
}

func fitsRef(kind refKind) func(*Definition) bool {
	return func(d *Definition) bool { return d.Kind.IsTag() == (kind == refTag) }
}

func edgeKindOf(kind refKind, to *Definition) EdgeKind {
	switch {
	case kind == refCall:
		return Calls
	case kind == refFill && to.isFunction():
		return Fills
	}
	return Uses
}

func (q *query) users(name string, targets []Definition) []Edge {
	if len(targets) == 0 {
		return nil
	}
	wanted := map[definitionID]bool{}
	for _, d := range targets {
		wanted[d.id()] = true
	}
	var edges []Edge
	var last placedRef
	var defs []*Definition
	for _, p := range q.refsTo(name) {
		if p.kind > refFill || p.owner < 0 {
			continue
		}
		if p.record != last.record || (p.kind == refTag) != (last.kind == refTag) {
			defs, last = q.resolve(p.record, name, fitsRef(p.kind)), p
		}
		if i := slices.IndexFunc(defs, func(d *Definition) bool { return wanted[d.id()] }); i >= 0 {
			if e, ok := q.edge(edgeKindOf(p.kind, defs[i]), p, hit{to: defs[i], candidates: len(defs), truth: ifexpr.True}); ok {
				edges = append(edges, e)
			}
		}
	}
	return distinct(edges, bySite)
}

// usedBy returns the edges from a definition to the structs that it names and the functions that it puts into fields.
func (q *query) usedBy(d Definition) []Edge {
	var edges []Edge
	r := q.recordOf(d)
	for _, one := range r.refsOf(d.number) {
		if one.kind != refTag && one.kind != refFill {
			continue
		}
		defs := q.resolve(r, r.name(one.name), fitsRef(one.kind))
		for _, to := range defs {
			if e, ok := q.edge(edgeKindOf(one.kind, to), placedRef{one, r}, hit{to: to, candidates: len(defs), truth: ifexpr.True}); ok {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// Fillers returns where functions are put into a field, by an initializer or an
// assignment. The field is "file_operations.write_iter", or ".write_iter" for
// that of any struct. A place whose struct the text does not tell is found only
// in the second way.
func (x *Index) Fillers(ctx context.Context, field string) ([]Edge, error) {
	q := x.query(ctx)
	field = strings.Join(strings.Fields(strings.TrimPrefix(strings.TrimSpace(field), "struct ")), "")
	field = strings.ReplaceAll(field, "->", ".")
	member := field[max(0, strings.LastIndexByte(field, '.')):]
	types := map[string]string{}
	var edges []Edge
	for _, r := range q.holding(member, usedKey) {
		for _, at := range r.appendRefs(nil, r.find(member)) {
			for _, one := range r.refsOf(int(at.owner)) {
				filled := r.name(one.detail)
				if one.kind != refFill || one.line != at.line || !strings.HasSuffix(filled, member) {
					continue
				}
				if field != member && filled != field && q.ownerOf(r, strings.TrimSuffix(filled, member), types)+member != field {
					continue
				}
				defs := q.resolve(r, r.name(one.name), (*Definition).isFunction)
				if len(defs) == 0 {
					continue
				}
				if e, ok := q.edge(Fills, placedRef{one, r}, hit{to: defs[0], candidates: len(defs), truth: ifexpr.True}); ok {
					edges = append(edges, e)
				}
			}
		}
	}
	return answer(q, distinct(edges, func(e *Edge) edgeKey { return edgeKey{e.From.id(), e.To.id(), e.Field, e.Line} }))
}

// ownerOf returns the struct that a chain of members such as "platform_driver.driver" ends in, or "".
func (q *query) ownerOf(from *record, chain string, known map[string]string) string {
	dot := strings.LastIndexByte(chain, '.')
	if dot < 0 {
		return chain
	}
	for _, d := range q.resolve(from, q.ownerOf(from, chain[:dot], known), fitsRef(refTag)) {
		key := d.Path + ":" + d.Name + chain[dot:]
		if _, ok := known[key]; !ok {
			known[key] = q.memberType(d, chain[dot+1:])
		}
		if known[key] != "" {
			return known[key]
		}
	}
	return ""
}

// memberType reads from the tree which struct a member is, or points to.
func (q *query) memberType(owner *Definition, member string) string {
	f, err := q.tree.ReadFile(owner.Path)
	if err != nil {
		q.fail(err)
		return ""
	}
	for _, d := range symbols.Parse(f).Lookup(owner.String()) {
		lex, tag, before := clex.Lexer{Src: f.Data[:d.End], Pos: d.Body}, "", ""
		for t := lex.Next(); t.Kind != clex.EOF; t = lex.Next() {
			word := string(lex.Text(t))
			switch {
			case before == "struct" || before == "union":
				tag = word
			case word == ";" || word == "(":
				tag = ""
			case word == member && tag != "":
				return tag
			}
			before = word
		}
	}
	return ""
}

// matchingFiles returns the files that have a path, or else whose paths end so.
func (q *query) matchingFiles(name string) []string {
	name = path.Clean(strings.Trim(name, `<>" `))
	var found []string
	for _, file := range q.catalogue().byBase[path.Base(name)] {
		if file == name || file == "include/"+name {
			return []string{file}
		}
		if strings.HasSuffix(file, "/"+name) {
			found = append(found, file)
		}
	}
	return found
}

func (q *query) fileRecord(file string) *record {
	entries := q.catalogue().entries
	i, _ := findEntry(entries, file)
	return q.recordOf(Definition{slot: entries[i].slot})
}

func (q *query) includeEdge(edges []Edge, p placedRef, file string, candidates int) []Edge {
	to, compiled := q.definition(q.fileRecord(file), -1)
	if e, ok := q.edge(Includes, p, hit{to: &to, candidates: candidates, truth: ifexpr.True}); ok && compiled {
		return append(edges, e)
	}
	return edges
}

// Includers returns the #include lines that mean a file. It is given by its path
// or by the end of that, such as "linux/fs.h".
func (x *Index) Includers(ctx context.Context, file string) ([]Edge, error) {
	q := x.query(ctx)
	var edges []Edge
	for _, name := range q.matchingFiles(file) {
		edges = append(edges, q.includersOf(name)...)
	}
	return answer(q, distinct(edges, bySite))
}

func (q *query) includersOf(file string) []Edge {
	var edges []Edge
	for _, p := range q.includers(file) {
		edges = q.includeEdge(edges, p, file, len(q.included(p)))
	}
	return distinct(edges, bySite)
}

// Included returns what a file includes. A header that the build generates has only a Name.
func (x *Index) Included(ctx context.Context, file string) ([]Edge, error) {
	q := x.query(ctx)
	var edges []Edge
	for _, name := range q.matchingFiles(file) {
		edges = append(edges, q.includedBy(q.fileRecord(name))...)
	}
	return answer(q, edges)
}

func (q *query) includedBy(r *record) []Edge {
	var edges []Edge
	for _, one := range r.refsOf(-1) {
		if one.kind != refInclude {
			continue
		}
		p := placedRef{one, r}
		files := q.included(p)
		for _, file := range files {
			edges = q.includeEdge(edges, p, file, len(files))
		}
		missing := &Definition{Name: strings.TrimLeft(r.name(p.detail), `<"`), Kind: File, slot: -1}
		if e, ok := q.edge(Includes, p, hit{to: missing, truth: ifexpr.True}); ok && len(files) == 0 {
			edges = append(edges, e)
		}
	}
	return edges
}
