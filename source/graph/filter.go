package graph

import (
	"path"
	"strings"
	"sync"

	"github.com/kxray/kxray/internal/ifexpr"
	"github.com/kxray/kxray/internal/realm"
	"github.com/kxray/kxray/source/symbols"
)

// A Config is the kernel that questions are about.
type Config struct {
	// Arch is the name of a folder in arch/, such as "x86", or "" for any.
	Arch string

	// Value returns the value of a symbol such as "CONFIG_SMP": "y", "m", a number
	// or a string, and "" or "n" if it is not set. It may be nil.
	Value func(symbol string) (value string, known bool)
}

// For returns a view of the index that leaves out what a kernel does not
// compile, built in or as a module. What the configuration does not decide, such
// as "#ifdef DEBUG", stays and is marked Uncertain.
func (x *Index) For(c Config) *Index {
	return &Index{store: x.store, filter: &filter{env: ifexpr.Env{Arch: c.Arch, Value: c.Value}}}
}

type filter struct {
	env   ifexpr.Env
	terms sync.Map // from an expression to its ifexpr.Truth
}

func (f *filter) term(expr string) ifexpr.Truth {
	// Headers serve both C and assembly, so each arm is compiled somewhere.
	if expr == "" || strings.TrimPrefix(expr, "!") == "defined(__ASSEMBLY__)" {
		return ifexpr.True
	}
	truth, ok := f.terms.Load(expr)
	if !ok {
		truth = f.env.Eval(expr)
		f.terms.Store(strings.Clone(expr), truth)
	}
	return truth.(ifexpr.Truth)
}

func (f *filter) holds(when symbols.Condition) ifexpr.Truth {
	truth := ifexpr.True
	for i := 0; f != nil && i < len(when); i++ {
		truth = min(truth, f.term(when[i]))
	}
	return truth
}

// compiled says whether the kernel compiles a file. A file that no makefile
// names, as a driver's header, is compiled if one that includes it is.
func (q *query) compiled(r *record) ifexpr.Truth {
	if q.filter == nil {
		return ifexpr.True
	}
	truth, ok := q.truths[r.slot]
	if !ok {
		truth = q.compiledBy(r, map[int]bool{})
		q.truths[r.slot] = truth
	}
	return truth
}

func (q *query) compiledBy(r *record, seen map[int]bool) ifexpr.Truth {
	if truth, ok := q.truths[r.slot]; ok {
		return truth
	}
	seen[r.slot] = true
	arch, truth := realm.Arch(r.path), ifexpr.False
	when, listed := q.built(r.slot)
	switch {
	case !realm.InKernel(r.path) || !realm.Compatible(q.filter.env.Arch, arch):
		return ifexpr.False
	case realm.Public(r.path) && arch != "" && q.filter.env.Arch == "":
		return ifexpr.Unknown
	case realm.Public(r.path):
		return ifexpr.True
	case listed:
		truth = q.filter.term(when)
	}
	if truth == ifexpr.True {
		return truth
	}
	var includers []placedRef
	if !q.sparse {
		includers = q.includers(r.path)
	}
	if len(includers) == 0 && !listed {
		return min(ifexpr.Unknown, q.filter.term(when))
	}
	for _, in := range includers {
		if here := q.filter.holds(in.record.conditions[in.when]); here > truth && !seen[in.record.slot] {
			truth = max(truth, min(here, q.compiledBy(in.record, seen)))
		}
	}
	return truth
}

// A placedRef is a reference with its file.
type placedRef struct {
	ref
	record *record
}

// includers returns the #include lines that may mean a file.
func (q *query) includers(file string) []placedRef {
	var found []placedRef
	for _, p := range q.refsTo(path.Base(file)) {
		if p.kind != refInclude {
			continue
		}
		for _, included := range q.included(p) {
			if included == file {
				found = append(found, p)
			}
		}
	}
	return found
}

// included returns the files that an #include line may mean.
func (q *query) included(p placedRef) []string {
	detail := p.record.name(p.detail)
	if detail == "" {
		return nil
	}
	quoted, spelled := detail[0] == '"', path.Clean(detail[1:])
	beside := path.Join(path.Dir(p.record.path), spelled)
	for strings.HasPrefix(spelled, "../") {
		spelled = spelled[len("../"):]
	}
	var matching []string
	for _, file := range q.filesNamed(path.Base(spelled)) {
		rest, ok := strings.CutSuffix("/"+file, "/"+spelled)
		switch {
		case quoted && file == beside:
			return []string{file}
		case !realm.Public(file) && ok,
			ok && (strings.HasSuffix(rest, "/include") || strings.HasSuffix(rest, "/include/uapi")),
			spelled == "asm/"+path.Base(file) && strings.HasSuffix(path.Dir(file), "/asm-generic"):
			matching = append(matching, file)
		}
	}
	viewer := realm.Viewer{Path: p.record.path, Includes: func(string) bool { return true }}
	return realm.Visible(viewer, matching, func(file string) (string, bool) { return file, false })
}

func (q *query) filesNamed(base string) []string {
	if q.byBase == nil {
		q.byBase = map[string][]string{}
		for _, e := range q.files() {
			if e.slot >= 0 {
				q.byBase[path.Base(e.path)] = append(q.byBase[path.Base(e.path)], e.path)
			}
		}
	}
	return q.byBase[base]
}
