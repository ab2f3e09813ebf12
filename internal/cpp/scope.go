package cpp

import (
	"slices"
	"strings"

	"github.com/kxray/kxray/internal/realm"
)

// A Scope is the macros that one file can see.
type Scope struct {
	Table *Table
	File  realm.Viewer
	// Local returns the file's own definitions of a name at the place that is
	// being expanded. It is asked about every name that the result depends on.
	Local func(name string) []*Macro

	visible map[string][]*Macro
}

// Defines reports whether a name is a macro.
func (s *Scope) Defines(name string) bool { return len(s.lookup(name)) > 0 }

func (s *Scope) lookup(name string) []*Macro {
	own := s.Local(name)
	macros, ok := s.visible[name]
	if !ok {
		if s.visible == nil {
			s.visible = map[string][]*Macro{}
		}
		macros = s.fromHeaders(name)
		s.visible[name] = macros
	}
	switch {
	case len(own) == 0:
		return macros
	case slices.ContainsFunc(macros, (*Macro).isTraceStage):
		return slices.Concat(own, macros)
	}
	return own
}

func (s *Scope) fromHeaders(name string) []*Macro {
	macros := realm.Visible(s.File, s.Table.byName()[name], func(m *Macro) (string, bool) { return m.Path, false })
	private := func(m *Macro) bool { return !realm.Public(m.Path) }
	switch {
	case len(macros) == 0 || name == lsmHook:
		return rules()[name]
	case slices.ContainsFunc(macros, (*Macro).isTraceStage):
		return slices.DeleteFunc(slices.Clone(macros), private)
	case slices.ContainsFunc(macros, private):
		// A private header that takes a public name means to replace it.
		return slices.DeleteFunc(slices.Clone(macros), func(m *Macro) bool { return !private(m) })
	}
	return macros
}

// condition is when a macro is the one that counts.
func (s *Scope) condition(m *Macro) []string {
	terms := m.parse().when
	if arch := realm.Arch(m.Path); arch != "" && arch == realm.Arch(s.File.Path) {
		return terms[1:]
	}
	return terms
}

// terms are those of a macro's condition that a configuration can bear on, its architecture first.
func (m *Macro) terms() []string {
	var terms []string
	if arch := realm.Arch(m.Path); arch != "" {
		terms = append(terms, "ARCH("+arch+")")
	}
	for term := range strings.SplitSeq(m.When, "\n") {
		switch {
		case term == "", term == "defined(__KERNEL__)", term == "!defined(__ASSEMBLY__)":
		case m.isTracing() && !strings.Contains(term, "CONFIG_"):
		default:
			terms = append(terms, term)
		}
	}
	return terms
}
