package symbols

import (
	"slices"

	"github.com/kxray/kxray/internal/clex"
)

// function reads the body that follows the statement, and records the names
// that the statement gives it: one, or one for each arm of an #if.
func (p *parser) function(open item) {
	var heads []found
	for _, s := range versions(p.statement) {
		head, ok := p.functionHead(s)
		if !ok || len(heads) == maxTerms {
			continue
		}
		if i := slices.IndexFunc(heads, func(f found) bool { return f.Name == head.Name }); i >= 0 {
			heads[i].arm = common(heads[i].arm, head.arm)
		} else {
			heads = append(heads, head)
		}
	}
	p.reset()
	end, closed := p.block(open)
	p.lastFunction = p.lastFunction[:0]
	for _, f := range heads {
		if len(heads) == 1 {
			f.arm = common(f.arm, p.arm())
		}
		f.Body, f.End, f.Unclosed = open.Start, end, !closed
		p.lastFunction = append(p.lastFunction, len(p.found))
		p.found = append(p.found, f)
	}
}

func (p *parser) lastFunctionSpans(offset int) bool {
	if len(p.lastFunction) == 0 {
		return false
	}
	f := p.found[p.lastFunction[0]]
	return f.Start < offset && offset < f.End
}

// extendLastFunction reads another arm's ending of the function that has just ended.
func (p *parser) extendLastFunction() {
	p.reset()
	p.uneven = false
	end, closed := p.restOfBlock(false)
	for _, i := range p.lastFunction {
		p.found[i].End, p.found[i].Unclosed = end, !closed
	}
}

func (p *parser) functionHead(s []item) (found, bool) {
	// A macro such as MACHINE_START opens an initializer that no ";" ends.
	start := 0
	for i := 0; i < len(s); i += s[i].width {
		if s[i].punct == ',' || s[i].punct == '=' {
			start = i + 1
		}
	}
	s = p.afterInvocations(s[start:])
	d := p.declarator(s, false, 0)
	if d.params == nil {
		return found{}, false
	}
	f := found{
		Definition: Definition{Name: d.name, Kind: Function, Start: s[0].Start, Static: has(s, static)},
		name:       d.at.Start,
		arm:        d.at.arm,
	}
	if prefix, kind, ok := functionMacro(d.name); ok && len(d.params) > 0 && d.params[0].Kind == clex.Word {
		f.Via, f.Kind, f.Name = d.name, kind, prefix+string(p.text(d.params[0]))
		return f, true
	}
	// With no return type it is a macro that we do not know, such as TEST_F(suite, name).
	return f, d.typed || hasLower(p.text(d.at)) && looksLikeParameters(d.params)
}
