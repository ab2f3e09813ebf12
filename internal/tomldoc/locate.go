package tomldoc

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A key is one "name = value".
type key struct {
	name       string
	offset     int
	start, end int // of the value
	kind       unstable.Kind
	value      string
	items      []string // of an array of strings
	mixed      bool     // the array holds something else
}

func keyParts(node *unstable.Node) (parts []string, start, end int) {
	for it := node.Key(); it.Next(); {
		part := it.Node()
		if parts == nil {
			start = int(part.Raw.Offset)
		}
		parts, end = append(parts, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return parts, start, end
}

func (d *Doc) addTable(name string, offset int) *Table {
	t := &Table{doc: d, Name: name, Offset: offset}
	d.tables, d.byName[name] = append(d.tables, t), t
	return t
}

func below(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// addKey files a key under its table. Dotted keys and inline tables become
// tables too, so that readers need not care how a table was spelled.
func (d *Doc) addKey(t *Table, node *unstable.Node, depth int) bool {
	parts, start, _ := keyParts(node)
	if depth += len(parts); depth > maxDepth {
		return false
	}
	end, value := int(node.Raw.Offset+node.Raw.Length), node.Value()
	t.end = end
	name := parts[len(parts)-1]
	if len(parts) > 1 {
		prefix := strings.Join(parts[:len(parts)-1], ".")
		dotted := d.byName[below(t.Name, prefix)]
		if dotted == nil || dotted.Offset < t.Offset {
			dotted = d.addTable(below(t.Name, prefix), start)
			dotted.prefix, dotted.inline = prefix+".", t.inline
		}
		t, dotted.end = dotted, end
	}
	if value.Kind == unstable.InlineTable {
		return d.addInline(below(t.Name, name), value, false, depth)
	}
	k := key{name: name, offset: start, start: int(value.Raw.Offset), end: end, kind: value.Kind, value: string(value.Data)}
	for it := value.Children(); it.Next(); {
		switch item := it.Node(); item.Kind {
		case unstable.InlineTable:
			if k.kind = unstable.ArrayTable; !d.addInline(below(t.Name, name), item, true, depth) {
				return false
			}
		case unstable.String:
			k.items = append(k.items, string(item.Data))
		default:
			k.mixed = true
		}
	}
	if k.kind != unstable.ArrayTable || k.mixed || k.items != nil {
		t.keys = append(t.keys, k)
	}
	return true
}

func (d *Doc) addInline(name string, node *unstable.Node, repeated bool, depth int) bool {
	t := d.addTable(name, int(node.Raw.Offset))
	t.inline, t.repeated, t.end = true, repeated, t.Offset+1
	for it := node.Children(); it.Next(); {
		if !d.addKey(t, it.Node(), depth) {
			return false
		}
	}
	return true
}
