package cli

import (
	"fmt"
	"strings"

	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/kxray/ask"
	"github.com/kxray/kxray/source"
)

// printUnasked shows what a model would have been given.
func (a *app) printUnasked(o *askOptions, tree *source.Tree, req ask.Request) error {
	var err error
	if o.json() {
		err = printJSON(a, ask.Answer{
			Question: req.Question, Kernel: tree.Version().String(), Sources: req.Sources, Values: req.Values,
			References: []ask.Reference{}, Fit: ask.Fit{Dropped: []ask.Source{}},
		})
	} else {
		for _, s := range req.Sources {
			a.printHit(s.Hit, s.Relation)
		}
		for _, v := range req.Values {
			a.printf("%s = %s\n", v.Expression, v.Text)
		}
	}
	a.notef("\nNo model is configured, so these are only the sources. For an answer, add one of:\n%s", modelHelp)
	return err
}

func (a *app) noteFit(m chosenModel, sent []ask.Source, fit ask.Fit) {
	a.notef("asking %s at %s%s: %s, %s%d tokens of %d", m, m.URL(), textIf(m.Remote(), ", which leaves this machine"),
		text.Count(len(sent), "source"), textIf(!fit.Exact, "at most about "), fit.Prompt, fit.Context)
	if fit.Assumed {
		a.notef("the server does not tell the size of its context; if it is not %d, give it with --context", fit.Context)
	}
	var names []string
	for _, s := range fit.Dropped {
		names = append(names, s.String())
	}
	if names != nil {
		a.notef("dropped %s to fit the context: %s", text.Count(len(names), "source"), strings.Join(names, ", "))
	}
}

func (a *app) printReferences(answer *ask.Answer) {
	a.paintf(bold, "\nSources:\n")
	for _, s := range answer.Sources {
		s.Summary = ""
		a.printf("  ")
		a.printHit(s.Hit, s.Relation)
	}
	if len(answer.References) == 0 {
		a.paintf(yellow, "The answer names no path and no symbol, so nothing in it could be checked.\n")
	}
	for _, group := range []struct {
		status ask.Status
		style  style
		title  string
	}{
		{ask.Retrieved, green, "In the retrieved sources"},
		{ask.InKernel, bold, "In the kernel, but not retrieved"},
		{ask.Unchecked, yellow, "Could not be checked"},
		{ask.Missing, red, "Not in this kernel"},
	} {
		if answer.Count(group.status) > 0 {
			a.paintf(group.style, "%s:\n", group.title)
		}
		for _, r := range answer.References {
			if r.Status == group.status {
				a.printf("  %s%s\n", r.Text, referenceNote(r))
			}
		}
	}
}

func referenceNote(r ask.Reference) string {
	switch {
	case r.Instead != "":
		return fmt.Sprintf("  (%s; perhaps %s)", r.Reason, r.Instead)
	case r.Status == ask.Unchecked, r.Status == ask.Missing && r.Text != r.Symbol && !strings.HasPrefix(r.Reason, r.Text):
		return "  (" + r.Reason + ")"
	case r.Line > 0 && r.Symbol != "":
		return fmt.Sprintf("  (%s:%d)", r.Path, r.Line)
	case r.Status == ask.InKernel && r.Path != "" && !strings.HasPrefix(r.Text, r.Path):
		return "  (" + r.Path + ")"
	}
	return ""
}
