package kconfig

import (
	"bytes"

	"github.com/kxray/kxray/source"
)

// A dialect is how one release's conf differs from another's.
type dialect struct {
	// choiceModes: a choice is n, m or y itself, and that bounds its members.
	choiceModes bool
	// resetRanges: a given number outside its range is dropped, not clamped.
	resetRanges bool
	// emptyNumbers: a number with no default is "", not 0.
	emptyNumbers bool
}

// dialectOf goes by the tree's own conf where it is there to read, because
// stable series take such changes from later releases: 6.1.y has 6.8's zeros.
func dialectOf(tree *source.Tree) dialect {
	before := func(major, minor int) bool {
		return tree.Version() != source.Version{} && !tree.Version().AtLeast(major, minor)
	}
	d := dialect{choiceModes: before(6, 11), resetRanges: before(6, 11), emptyNumbers: before(6, 8)}
	if f, err := tree.ReadFile("scripts/kconfig/confdata.c"); err == nil && !f.Partial {
		d.resetRanges = bytes.Contains(f.Data, []byte("sym_string_within_range"))
	}
	if f, err := tree.ReadFile("scripts/kconfig/symbol.c"); err == nil && !f.Partial {
		d.choiceModes = bytes.Contains(f.Data, []byte("sym_get_choice_prop"))
		d.emptyNumbers = bytes.Contains(f.Data, []byte("symbol_empty"))
	}
	return d
}
