package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/kxray/image"
	"github.com/kxray/kxray/kxray/live"
)

func (a *app) liveSymbolsCommand() *cobra.Command {
	var o liveOptions
	cmd := &cobra.Command{
		Use:   "symbols NAME|ADDRESS...",
		Short: "Look up names and addresses in kallsyms",
		Long:  "Looks up names and addresses in kallsyms. It needs no memory and no vmlinux.\n\n" + unstableABI,
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.liveSymbols(&o, args) },
	}
	o.formatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&o.kallsyms, "kallsyms", "", "a copy of kallsyms, or a System.map (default: /proc/kallsyms)")
	return cmd
}

// A kallsymsAnswer is a row of kallsyms in JSON.
type kallsymsAnswer struct {
	Name    string `json:"name"`
	Address string `json:"address,omitempty"` // not if it is hidden
	Offset  uint64 `json:"offset,omitempty"`  // of the address that was asked for
	Type    string `json:"type"`
	Module  string `json:"module,omitempty"`
	PerCPU  bool   `json:"per_cpu"`
	Slides  bool   `json:"slides"`
}

func (a *app) liveSymbols(o *liveOptions, args []string) error {
	args, err := a.arguments(args)
	if err != nil {
		return err
	}
	name, err := procFile(o.kallsyms, "kallsyms", "--kallsyms")
	if err != nil {
		return err
	}
	k, err := a.readKallsyms(name)
	if err != nil {
		return err
	}
	answers, result := []kallsymsAnswer{}, error(nil)
	for _, arg := range args {
		found, offset := k.Compiled(arg), uint64(0)
		if found == nil {
			found = k.Lookup(arg)
		}
		if l, err := image.ParseLocation(arg); found == nil && err == nil && l.Symbol == "" {
			if err := k.Hidden(); err != nil {
				return err
			} else if s, ok := k.At(l.Address); ok {
				found, offset = []live.Symbol{s}, l.Address-s.Address
			}
		}
		if found == nil {
			a.notef("%s: not in %s", arg, name)
			result = errFindings
		}
		for _, s := range found {
			answer := kallsymsAnswer{s.Name, "", offset, string(s.Type), s.Module, s.PerCPU, s.Slides}
			if k.Hidden() == nil {
				answer.Address = hexAddress(s.Address).String()
			}
			if answers = append(answers, answer); !o.json() {
				a.printKallsymsRow(answer, s)
			}
		}
	}
	if err := k.Hidden(); err != nil {
		a.notef("note: %v", err)
	}
	if o.json() {
		return errors.Join(printJSON(a, answers), result)
	}
	return result
}

func (a *app) printKallsymsRow(answer kallsymsAnswer, s live.Symbol) {
	address, name := "(hidden)", s.Name
	if answer.Address != "" {
		address = fmt.Sprintf("0x%016x", s.Address+answer.Offset)
	}
	if answer.Offset != 0 {
		name += fmt.Sprintf("+%#x", answer.Offset)
	}
	switch {
	case s.Module != "":
		name += " [" + s.Module + "]"
	case !s.Slides && s.PerCPU:
		name += " (a per-CPU offset; does not slide)"
	case !s.Slides:
		name += " (absolute; does not slide)"
	case s.PerCPU:
		name += " (per-CPU)"
	}
	a.printf("%s %c %s\n", address, s.Type, name)
}
