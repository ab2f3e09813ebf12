package graph

import (
	"bytes"
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/internal/cpp"
)

// expandedMark stands before the name in a refMacro, so that a change to a macro
// that is only ever called, such as min, reads no file again.
const expandedMark = "#"

// fileMacros is what the scanner knows of the macros of one file.
type fileMacros struct {
	table     *cpp.Table
	previous  []int32 // for each definition: 1 + the macro of that name before it
	made      map[int32]*cpp.Macro
	templates [][]cpp.Template
	memory    cpp.Memory
	scope     *cpp.Scope // once asked for
	offset    int        // of the invocation that is being expanded
}

func (m *fileMacros) reset(table *cpp.Table, definitions int) {
	m.table, m.made, m.templates = table, map[int32]*cpp.Macro{}, m.templates[:0]
	m.scope = nil
	m.previous = slices.Grow(m.previous[:0], definitions)[:definitions]
}

func (s *scanner) noteMacro(i int32) {
	d, n := &s.written[i], &s.names.all[s.defs[i].name]
	s.macros.previous[i], n.macro = n.macro, i+1
	s.defs[i].parameters = s.file.Data[d.Body-1] == ')'
}

// afterName is the offset of what follows a macro's name.
func (s *scanner) afterName(i int32) int {
	lex := clex.Lexer{Src: s.file.Data, Pos: s.written[i].Start + 1}
	lex.Next()
	return min(lex.Next().End, s.written[i].End)
}

func (s *scanner) macro(i int32) *cpp.Macro {
	if s.macros.made[i] == nil {
		d := &s.written[i]
		s.macros.made[i] = &cpp.Macro{Name: d.Name, Path: s.file.Path, When: strings.Join(d.When, "\n"), Text: string(s.file.Data[s.afterName(i):d.End])}
	}
	return s.macros.made[i]
}

// maxTwins bounds the look back through the definitions of one macro.
const maxTwins = 64

// macrosBefore returns the file's definitions of a name that can be in force at
// an offset: the last one, and its twins in other arms of an #if.
func (s *scanner) macrosBefore(name int32, offset int) []*cpp.Macro {
	var found []*cpp.Macro
	for i, steps := s.names.all[name].macro-1, 0; i >= 0 && steps < maxLook && len(found) < maxTwins; i, steps = s.macros.previous[i]-1, steps+1 {
		if s.written[i].Start > offset {
			continue
		}
		m := s.macro(i)
		if !slices.ContainsFunc(found, func(later *cpp.Macro) bool { return later.When == m.When }) {
			found = append(found, m)
		}
		if when := s.defs[i].when; when == 0 || when == s.whenAt(offset) {
			break
		}
	}
	slices.Reverse(found)
	return found
}

// depend makes the file one of the users of a name.
func (s *scanner) depend(name int32) {
	if !s.names.all[name].depended {
		s.names.all[name].depended = true
		s.refs = append(s.refs, ref{kind: refMacro, name: name, owner: -1})
	}
}

// templates returns those of the macro of a name, if there is one.
func (s *scanner) templates(name int32) []cpp.Template {
	if at := s.names.all[name].calledAs; at > 0 {
		return s.macros.templates[at-1]
	}
	s.macros.templates = append(s.macros.templates, nil) // what a macro that calls itself finds
	at := len(s.macros.templates)
	s.names.all[name].calledAs = int32(at)
	var found []cpp.Template
	if s.names.all[name].macro == 0 {
		found = s.macros.table.Templates(s.names.text(name))
	}
	for i, twins := s.names.all[name].macro-1, 0; i >= 0 && twins < maxTwins; i, twins = s.macros.previous[i]-1, twins+1 {
		found = append(found, s.macro(i).Templates(func(inner string) []cpp.Template {
			s.depend(s.names.ofString(inner))
			return s.templates(s.names.ofString(inner))
		})...)
		slices.Sort(found)
		found = slices.Compact(found)
	}
	s.macros.templates[at-1] = found
	return found
}

// macroReferences records what the body of a macro refers to.
func (s *scanner) macroReferences(i int32) {
	d := &s.written[i]
	body := bytes.TrimLeft(s.file.Data[d.Body:d.End], " \t")
	// Most macros are one number.
	if len(body) == 0 || '0' <= body[0] && body[0] <= '9' && !slices.ContainsFunc(body, func(c byte) bool { return !clex.IsWordByte(c) }) {
		return
	}
	r := s.reader(i, site{fixed: true, when: s.defs[i].when})
	src := s.file.Data[:d.End]
	if s.defs[i].parameters {
		s.spare = s.tokenize(s.spare[:0], src[:d.Body], s.afterName(i))
		for _, t := range s.spare {
			s.names.all[t.name].localIn = s.scope
		}
	}
	s.spare = s.tokenize(s.spare[:0], src, d.Body)
	if r.toks = s.spare; len(s.spare) == 1 && s.spare[0].isPlain() && !s.defs[i].parameters {
		r.add(refAlias, s.spare[0].name, 0, 0)
		return
	}
	r.read(s.spare)
}
