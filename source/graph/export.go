package graph

import (
	"bufio"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/source/symbols"
)

// Every format carries every attribute.

func nodeID(i int) string { return "n" + strconv.Itoa(i) }

func (g *Graph) attributes() Attributes {
	return Attributes{{"truncated", Boolean, strconv.FormatBool(g.Truncated)}}
}

func (n Node) label() string {
	if d := n.Definition; d.Line > 0 {
		return fmt.Sprintf("%s\n%s:%d", d, d.Path, d.Line)
	}
	return n.Definition.Name
}

func (l Link) label() string {
	if via, _, _ := strings.Cut(l.Attributes.value("via"), " "); via != "" {
		return "via " + via
	}
	if kind := l.Attributes.value("kind"); kind != string(Calls) {
		return strings.TrimSpace(kind + " " + l.Attributes.value("field"))
	}
	return ""
}

// WriteJSON writes {"nodes": [{"id", ...}], "edges": [{"source", "target", ...}], "truncated"}.
func (g *Graph) WriteJSON(w io.Writer) error {
	doc := struct {
		Nodes     []Attributes `json:"nodes"`
		Edges     []Attributes `json:"edges"`
		Truncated bool         `json:"truncated"`
	}{[]Attributes{}, []Attributes{}, g.Truncated}
	for i, n := range g.Nodes {
		doc.Nodes = append(doc.Nodes, append(Attributes{}.text("id", nodeID(i)), n.Attributes...))
	}
	for _, l := range g.Links {
		doc.Edges = append(doc.Edges, append(Attributes{}.text("source", nodeID(l.From)).text("target", nodeID(l.To)), l.Attributes...))
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(doc)
}

// WriteDOT writes Graphviz's language. It has no types, so text is in quotes, and numbers and booleans are not.
func (g *Graph) WriteDOT(w io.Writer) error {
	out := bufio.NewWriter(w)
	_, _ = fmt.Fprintf(out, "digraph kxray {\n\tgraph %s;\n", dotList(g.attributes().text("rankdir", "LR")))
	for i, n := range g.Nodes {
		shape := "note"
		if n.Definition.isFunction() {
			shape = "box"
		} else if n.Definition.Kind == symbols.Macro {
			shape = "hexagon"
		}
		_, _ = fmt.Fprintf(out, "\t%s %s;\n", nodeID(i), dotList(dotLook(n.label(), n.Attributes).text("shape", shape)))
	}
	for _, l := range g.Links {
		_, _ = fmt.Fprintf(out, "\t%s -> %s %s;\n", nodeID(l.From), nodeID(l.To), dotList(dotLook(l.label(), l.Attributes)))
	}
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

func dotLook(label string, attributes Attributes) Attributes {
	all := append(Attributes{}.text("label", label), attributes...)
	if attributes.value("uncertain") != "" {
		all = all.text("style", "dashed")
	}
	return all
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func dotList(attributes Attributes) string {
	var parts []string
	for _, a := range attributes {
		name, value := a.Name, a.Value
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" || slices.Contains([]string{"node", "edge", "graph", "strict", "digraph", "subgraph"}, name) {
			name = `"` + dotEscapes.Replace(name) + `"`
		}
		if !a.isBare() {
			value = `"` + dotEscapes.Replace(value) + `"`
		}
		parts = append(parts, name+"="+value)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// WriteMermaid writes a flowchart. Mermaid has no attributes, so each node and
// edge is followed by a comment that holds them as JSON.
func (g *Graph) WriteMermaid(w io.Writer) error {
	out := bufio.NewWriter(w)
	statement := func(text string, attributes Attributes) {
		data, _ := attributes.MarshalJSON()
		// "%%{" would open a directive, even in a comment.
		_, _ = fmt.Fprintf(out, "%s\n  %%%% %s\n", text, strings.ReplaceAll(string(data), "%", `\u0025`))
	}
	statement("flowchart LR", g.attributes())
	for i, n := range g.Nodes {
		statement(fmt.Sprintf(`  %s["%s"]`, nodeID(i), mermaidText(n.label())), n.Attributes)
	}
	for _, l := range g.Links {
		arrow := "-->"
		if l.Attributes.value("uncertain") != "" {
			arrow = "-.->"
		}
		if label := l.label(); label != "" {
			arrow += `|"` + mermaidText(label) + `"|`
		}
		statement(fmt.Sprintf("  %s %s %s", nodeID(l.From), arrow, nodeID(l.To)), l.Attributes)
	}
	return out.Flush()
}

// mermaidText spells as an entity whatever Mermaid, Markdown or HTML could read
// as markup. That includes "_" at the edge of a word, as in __init__.
func mermaidText(s string) string {
	var text strings.Builder
	isPlain := func(c rune) bool { return c < 0x80 && c != '$' && c != '_' && clex.IsWordByte(byte(c)) }
	for i, c := range s {
		switch {
		case c == '\n':
			text.WriteString("<br/>")
		case isPlain(c), strings.ContainsRune(" ./:-", c), c == '_' && i > 0 && isPlain(rune(s[i-1])):
			text.WriteRune(c)
		default:
			_, _ = fmt.Fprintf(&text, "#%d;", c)
		}
	}
	return text.String()
}

type graphMLKey struct {
	ID   string        `xml:"id,attr"`
	For  string        `xml:"for,attr"`
	Name string        `xml:"attr.name,attr"`
	Type AttributeType `xml:"attr.type,attr"`
}

type graphMLData struct {
	Key   string `xml:"key,attr"`
	Value string `xml:",chardata"`
}

type graphMLElement struct {
	ID     string        `xml:"id,attr"`
	Source string        `xml:"source,attr,omitempty"`
	Target string        `xml:"target,attr,omitempty"`
	Data   []graphMLData `xml:"data"`
}

type graphML struct {
	XMLName xml.Name     `xml:"http://graphml.graphdrawing.org/xmlns graphml"`
	Keys    []graphMLKey `xml:"key"`
	Graph   struct {
		Edges string           `xml:"edgedefault,attr"`
		Data  []graphMLData    `xml:"data"`
		Nodes []graphMLElement `xml:"node"`
		Links []graphMLElement `xml:"edge"`
	} `xml:"graph"`
}

// data declares the keys of some attributes. One whose values do not all fit its type becomes text.
func (doc *graphML) data(domain string, attributes Attributes) []graphMLData {
	var all []graphMLData
	for _, a := range attributes {
		i := slices.IndexFunc(doc.Keys, func(k graphMLKey) bool { return k.For == domain && k.Name == a.Name })
		if i < 0 {
			i, doc.Keys = len(doc.Keys), append(doc.Keys, graphMLKey{"d" + strconv.Itoa(len(doc.Keys)), domain, a.Name, a.Type})
		}
		if _, err := strconv.ParseInt(a.Value, 10, 64); doc.Keys[i].Type != a.Type || !a.isBare() || a.Type == Integer && err != nil {
			doc.Keys[i].Type = Text
		}
		all = append(all, graphMLData{doc.Keys[i].ID, a.Value})
	}
	return all
}

// WriteGraphML writes GraphML, with a typed key for each attribute.
func (g *Graph) WriteGraphML(w io.Writer) error {
	var doc graphML
	doc.Graph.Edges, doc.Graph.Data = "directed", doc.data("graph", g.attributes())
	for i, n := range g.Nodes {
		doc.Graph.Nodes = append(doc.Graph.Nodes, graphMLElement{ID: nodeID(i), Data: doc.data("node", n.Attributes)})
	}
	for i, l := range g.Links {
		doc.Graph.Links = append(doc.Graph.Links, graphMLElement{"e" + strconv.Itoa(i), nodeID(l.From), nodeID(l.To), doc.data("edge", l.Attributes)})
	}
	data, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
