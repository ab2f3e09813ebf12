package prose

import (
	"bytes"
	"go/scanner"
	"go/token"
)

// goComments blanks all but the text of comments. As in godoc, a comment line
// that is indented by a tab is an example, and so is an Example's expected output.
func (d *Doc) goComments() {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(d.Text))
	s.Init(file, d.Text, nil, scanner.ScanComments)
	at, inOutput := 0, false
	for {
		pos, tok, _ := s.Scan()
		if tok == token.EOF {
			break
		}
		start := file.Offset(pos) + len("//")
		if tok != token.COMMENT || start < at {
			inOutput = false
			continue
		}
		closer := "\n"
		if d.Text[start-1] == '*' {
			closer = "*/"
		}
		content, _, _ := bytes.Cut(d.Text[start:], []byte(closer))
		inOutput = inOutput || bytes.HasPrefix(content, []byte(" Output:"))
		if inOutput || closer == "\n" && (bytes.HasPrefix(content, []byte("\t")) || bytes.HasPrefix(content, []byte("go:"))) {
			continue
		}
		d.blank(at, start)
		at = start + len(content)
	}
	d.blank(at, len(d.Text))
}
