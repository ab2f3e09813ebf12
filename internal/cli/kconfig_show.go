package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/kconfig"
)

// A symbolAnswer is what config show and config why say of one symbol.
type symbolAnswer struct {
	kconfig.Symbol
	Value    *string              `json:"value,omitempty"`
	Unknowns []string             `json:"unknowns,omitempty"`
	Why      *kconfig.Explanation `json:"why,omitempty"`
	Plan     *kconfig.Plan        `json:"plan,omitempty"`
	NoPlan   string               `json:"no_plan,omitempty"` // "impossible" or "not-found"

	wanted string // from NAME=VALUE
}

// answerSymbols answers for each name, and goes on past those that the kernel lacks.
func (a *app) answerSymbols(ctx context.Context, o *kconfigOptions, args []string, enrich func(*kconfig.Result, *symbolAnswer) error, show func(*kconfigRun, symbolAnswer)) error {
	names, err := a.arguments(args)
	if err != nil {
		return err
	}
	return a.withKconfig(ctx, o, nil, func(run *kconfigRun) error {
		var r *kconfig.Result
		if o.evaluates() {
			if r, err = run.resolve(o.mode.value, run.configs...); err != nil {
				return err
			}
		}
		answers, misses := []symbolAnswer{}, []error{}
		for _, typed := range names {
			name, wanted, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(typed, "# "), " is not set"), "=")
			symbol, err := run.Symbol(strings.TrimSpace(name))
			if err != nil {
				misses = append(misses, err)
				continue
			}
			answer := symbolAnswer{Symbol: symbol, wanted: wanted}
			if r != nil {
				value, _ := r.Value(name)
				answer.Value, answer.Unknowns = &value, r.Unknowns(name)
				if err := errors.Join(ctx.Err(), enrich(r, &answer)); err != nil {
					return err
				}
			}
			answers = append(answers, answer)
		}
		if err := a.printSymbolAnswers(o, run, answers, show); err != nil || len(misses) == 0 {
			return err
		}
		return noAnswer{errors.Join(misses...)}
	})
}

func (a *app) printSymbolAnswers(o *kconfigOptions, run *kconfigRun, answers []symbolAnswer, show func(*kconfigRun, symbolAnswer)) error {
	if o.json() {
		return printJSON(a, answers)
	}
	for i, answer := range answers {
		if i > 0 {
			a.printf("\n")
		}
		if show(run, answer); answer.Unknowns != nil {
			a.paintf(yellow, "This rests on what is unknown: %s", kconfigList(answer.Unknowns, 5))
			if strings.Contains(strings.Join(answer.Unknowns, ""), "$(") {
				a.printf("; %s", kconfigProbeAdvice)
			}
			a.printf("\n")
		}
	}
	if run.Partial() && len(answers) > 0 {
		a.printf("%s\n", run.partialNote())
	}
	return nil
}

func (a *app) configShowCommand() *cobra.Command {
	var o kconfigOptions
	cmd := &cobra.Command{
		Use:     "show SYMBOL...",
		Short:   "Print all that Kconfig says of a symbol",
		Example: "  kxray config show PREEMPT_DYNAMIC\n  kxray config show --config /proc/config.gz CONFIG_HZ",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.answerSymbols(cmd.Context(), &o, args, func(*kconfig.Result, *symbolAnswer) error { return nil }, a.showSymbol)
		},
	}
	o.modelFlags(cmd)
	o.inputFlags(cmd, "also give the value in this mode")
	return cmd
}

func (a *app) showSymbol(_ *kconfigRun, s symbolAnswer) {
	a.paintf(bold, "%s", s.Name)
	if s.Value != nil {
		a.paintf(bold, "=%s", kconfigValue(s.Type, *s.Value))
	}
	if a.printf(": %s", s.Type); !s.Settable {
		a.printf(", with no prompt: it cannot be set by hand")
	}
	a.printf("\n")
	for _, e := range s.Entries {
		a.printf("  %-12s%s\n", "defined at", e.Pos)
		if e.Menu != nil {
			a.printf("  %-12s%s\n", "menu", strings.Join(e.Menu, " > "))
		}
		a.showProperties("prompt", e.Prompts)
		a.showProperties("depends on", e.DependsOn)
		a.showProperties("default", e.Defaults)
		a.showProperties("range", e.Ranges)
		a.showProperties("selects", e.Selects)
		a.showProperties("implies", e.Implies)
	}
	if c := s.Choice; c != nil {
		a.printf("  %-12s%s (%s): %s\n", "choice", c.Prompt, c.Pos, strings.Join(c.Members, ", "))
		a.showProperties("its default", c.Defaults)
	}
	a.showLinks("selected by", s.SelectedBy)
	a.showLinks("implied by", s.ImpliedBy)
	for _, e := range s.Entries {
		if e.Help != "" {
			a.printf("\n  %s\n", strings.ReplaceAll(strings.ReplaceAll(e.Help, "\n", "\n  "), "\n  \n", "\n\n"))
		}
	}
}

func (a *app) showProperties(label string, props []kconfig.Property) {
	for _, p := range props {
		a.printf("  %-12s%s\n", label, p)
	}
}

func (a *app) showLinks(label string, links []kconfig.Link) {
	for _, l := range links {
		a.printf("  %-12s%s\n", label, l)
	}
}

// printKconfigPlace ends a line with where it comes from.
func (a *app) printKconfigPlace(at kconfig.Pos) {
	if at.Path != "" {
		a.paintf(faint, " (%s)", at)
	}
	a.printf("\n")
}

func kconfigValue(t kconfig.Type, value string) string {
	if t == kconfig.String || value == "" || strings.Contains(value, " ") {
		return `"` + value + `"`
	}
	return value
}
