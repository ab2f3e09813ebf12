package debuginfo

import (
	"debug/dwarf"
	"iter"
)

// A glimpse is an entry of which only the shape is known.
type glimpse struct {
	*abbrev
	offset int // in .debug_info
	values int // the offset of its attributes
	depth  int // 0 for the entry at which skimming began
}

// skim yields the entry at an offset and what is below it, entering only those
// entries that enter allows. It leaves any damage that it meets in u.err.
func (u *unit) skim(offset int, enter func(glimpse) bool) iter.Seq[glimpse] {
	return func(yield func(glimpse) bool) {
		const none = 1 << 30
		c := u.cursor(offset)
		hidden := none // the depth from which entries are only passed over
		for depth := 0; c.at < u.end; {
			g := glimpse{offset: c.at, depth: depth}
			code := c.leb128()
			if code == 0 {
				if depth--; depth <= 0 {
					break
				} else if depth < hidden {
					hidden = none
				}
				continue
			}
			if code >= uint64(len(u.abbrevs)) || u.abbrevs[code].tag == 0 {
				c.failed = true
				break
			}
			g.abbrev, g.values = &u.abbrevs[code], c.at
			if depth < hidden && !yield(g) {
				return
			}
			if g.children && (depth >= hidden || depth > 0 && !enter(g)) {
				if _, sibling, ok := u.value(g, dwarf.AttrSibling); ok && sibling > uint64(c.at-u.start) && sibling < uint64(u.end-u.start) {
					c.at = u.start + int(sibling)
					continue
				}
				hidden = min(hidden, depth+1)
			}
			if g.size >= 0 {
				c.skip(uint64(g.size))
			} else {
				for _, attr := range g.attributes {
					c.value(attr)
				}
			}
			if g.children {
				depth++
			} else if depth == 0 {
				break
			}
		}
		if c.failed {
			u.err = damaged(c.at, "an entry that makes no sense")
		}
	}
}

// topLevel yields what a unit defines at file scope. Rust puts that in namespaces.
func (u *unit) topLevel() iter.Seq[glimpse] {
	return u.skim(u.first, func(g glimpse) bool { return g.tag == dwarf.TagNamespace })
}

func (u *unit) cursor(offset int) cursor {
	return cursor{data: u.info, at: offset, order: u.data.order}
}

// value reads one attribute: a number as itself, a string or a block as its offset.
func (c *cursor) value(attr attribute) uint64 {
	start := c.at
	switch {
	case attr.form == formImplicitConst:
		return uint64(attr.constant)
	case attr.size >= 0:
		return c.fixed(int(attr.size))
	case attr.size == sizeLEB128:
		return c.leb128()
	case attr.form == formString:
		c.skip(uint64(len(stringAt(c.data, uint64(start))) + 1))
	case attr.form == formBlock1:
		c.skip(c.fixed(1))
	case attr.form == formBlock2:
		c.skip(c.fixed(2))
	case attr.form == formBlock4:
		c.skip(c.fixed(4))
	default:
		c.skip(c.leb128())
	}
	return uint64(start)
}

func (u *unit) value(g glimpse, name dwarf.Attr) (form uint16, value uint64, ok bool) {
	c := u.cursor(g.values)
	for _, attr := range g.attributes {
		if attr.name == name {
			return attr.form, c.value(attr), !c.failed
		}
		if attr.size >= 0 {
			c.skip(uint64(attr.size))
		} else {
			c.value(attr)
		}
	}
	return 0, 0, false
}

// ownName is the name that an entry itself has, or nil.
func (u *unit) ownName(g glimpse) []byte {
	switch form, value, ok := u.value(g, dwarf.AttrName); {
	case !ok:
	case form == formString:
		return stringAt(u.info, value)
	case form == formStrp:
		return stringAt(u.strings, value)
	case form == formStrx || formStrx1 <= form && form <= formStrx4:
		c := cursor{data: u.data.sections["str_offsets"], order: u.data.order}
		c.skip(u.stringOffsets + value*uint64(u.offsetSize))
		return stringAt(u.strings, c.fixed(u.offsetSize))
	}
	return nil
}
