package symbols

import (
	"path"

	"github.com/kxray/kxray/internal/clex"
	"github.com/kxray/kxray/source"
)

// A Parser does what [Parse] does, and keeps its working memory from one file to
// the next, which pays when it reads a whole tree. The zero Parser is ready for
// use. It is not safe for concurrent use.
type Parser struct{ last parser }

// Definitions returns those of Parse(f).
func (r *Parser) Definitions(f *source.File) []Definition {
	p := &r.last
	if p.exports == nil || len(p.exports) > 0 {
		p.exports = map[string]string{}
	}
	*p = parser{lex: clex.Lexer{Src: f.Data}, exports: p.exports, found: p.found[:0], statement: p.statement[:0], open: p.open[:0]}
	if path.Ext(f.Path) == ".S" {
		p.assembly()
	} else {
		p.file()
	}
	return p.finish()
}
