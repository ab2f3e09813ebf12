package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/maintainers"
)

func (a *app) printWho(o *options, answers []whoAnswer) error {
	if o.json() {
		return printJSON(a, answers)
	}
	for i, w := range answers {
		if i > 0 {
			_ = a.stdout.WriteByte('\n')
		}
		a.paintf(bold, "%s\n", w.Path)
		for _, s := range w.Sections {
			_, _ = a.stdout.WriteString(s.text())
		}
		for _, s := range w.Excluded {
			a.paintf(faint, "  not %s, by X: %s (MAINTAINERS:%d)\n", s.Name, s.Pattern, s.Line)
		}
		const most = 10
		for _, share := range w.Inside[:min(most, len(w.Inside))] {
			a.printf("  %s inside: %s\n", text.Count(share.Files, "file"), share.Name)
		}
		if len(w.Inside) > most {
			a.printf("  and %s inside, which --format json lists\n", text.Count(len(w.Inside)-most, "more section"))
		}
		if w.Partial {
			a.paintf(faint, "  any other section is not in this excerpt\n")
		} else if len(w.Sections) == 0 {
			a.printf("  no section\n")
		}
	}
	return nil
}

// text is the section's lines, ready for a terminal.
func (s *whoSection) text() string {
	if s.printed != "" {
		return s.printed
	}
	var b strings.Builder
	fmt.Fprintf(&b, "  %s [%s], by %s: %s (MAINTAINERS:%d)\n", s.Name, cmp.Or(s.Status, "no status"), s.Tag, s.Pattern, s.Line)
	if s.Text != "" {
		fmt.Fprintf(&b, "    matched     %.200s\n", s.Text)
	}
	roles := map[maintainers.Tag]string{maintainers.Maintainer: "maintainer", maintainers.Reviewer: "reviewer", maintainers.List: "list"}
	for _, c := range s.Contacts {
		// Patches do not go to the maintainer of everything.
		if s.CatchAll && c.Tag != maintainers.List {
			continue
		}
		fmt.Fprintf(&b, "    %-11s %s", roles[c.Tag], c)
		if c.Note != "" {
			fmt.Fprintf(&b, " (%s)", c.Note)
		}
		b.WriteByte('\n')
	}
	s.printed = text.Printable(b.String())
	return s.printed
}
