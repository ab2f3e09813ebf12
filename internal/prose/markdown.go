package prose

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func (d *Doc) markdown() {
	root := goldmark.DefaultParser().Parse(text.NewReader(d.Text))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range n.Lines().Len() {
				d.blank(n.Lines().At(i).Start, n.Lines().At(i).Stop)
			}
		case *ast.CodeSpan:
			first, ok := n.FirstChild().(*ast.Text)
			if last, ok2 := n.LastChild().(*ast.Text); ok && ok2 {
				d.Code = append(d.Code, Span{first.Segment.Start, last.Segment.Stop})
			}
		}
		return ast.WalkContinue, nil
	})
	slices.SortFunc(d.Code, func(a, b Span) int { return a.Start - b.Start })
}

// htmlComments blanks what no reader of the page sees.
func (d *Doc) htmlComments() {
	for at := 0; ; {
		i := bytes.Index(d.Prose[at:], []byte("<!--"))
		if i < 0 {
			break
		}
		start := at + i
		if at = start + len("<!--"); d.InCode(start) {
			continue
		}
		n := bytes.Index(d.Prose[at:], []byte("-->"))
		if n < 0 {
			break
		}
		at += n + len("-->")
		d.blank(start, at)
	}
	d.Code = slices.DeleteFunc(d.Code, func(s Span) bool { return !bytes.Equal(d.Prose[s.Start:s.End], d.Text[s.Start:s.End]) })
}
