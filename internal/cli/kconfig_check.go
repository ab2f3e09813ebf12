package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/kconfig"
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/kxray/gates"
	"github.com/kxray/kxray/kxray/gates/fragments"
	"github.com/kxray/kxray/kxray/gates/kconfigs"
	"github.com/kxray/kxray/source"
)

func (a *app) configCheckCommand() *cobra.Command {
	var o kconfigOptions
	var search []string
	cmd := &cobra.Command{
		Use:   "check [FRAGMENT...]",
		Short: "Check that a configuration's settings survive, or check Kconfig itself",
		Long: `With files, report each setting that is unknown or does not survive, and why.
Fragments are merged in order onto --config, or else onto the result of --mode,
which is defconfig unless you say otherwise. --mode olddefconfig merges them onto
nothing. With --config and no fragment, that configuration is checked.

With no file, check the tree's Kconfig: lines that cannot be read, symbols used and
never defined, dependency cycles, and selects with unmet dependencies.`,
		Example: `  kxray config check debug.config
  kxray config check --config /proc/config.gz containers.config
  kxray config check --arch arm64 --search drivers/gpio`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.checkKconfig(cmd.Context(), &o, args, search) },
	}
	o.modelFlags(cmd)
	o.inputFlags(cmd, "what fragments are merged onto")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "fail on warnings too, such as a setting that could not be checked")
	cmd.Flags().StringArrayVar(&search, "search", nil, "also search for changes that leave a select in this Kconfig file or `folder` unmet; . is all")
	return cmd
}

func (a *app) checkKconfig(ctx context.Context, o *kconfigOptions, args, search []string) error {
	run, err := a.openKconfig(ctx, o, args...)
	if err != nil {
		return err
	}
	defer run.tree.Close()
	report := &kxray.Report{Findings: []kxray.Finding{}, Citations: []kxray.Citation{}, Gates: []string{kconfigs.Name}, Tree: kxray.Describe(run.tree)}
	var ofTree, ofFiles []kconfig.Problem
	var r *kconfig.Result
	err = a.loadKconfig(ctx, o, run)
	if len(args)+len(o.configs) == 0 {
		ofTree, err = checkKconfigTree(ctx, o, run, err)
	} else if err == nil {
		report.Gates = append(report.Gates, fragments.Name)
		r, ofTree, ofFiles, err = checkKernelConfigs(o, run)
	}
	if err == nil && search != nil && run.Model != nil && run.Cycles() == nil {
		var found []kconfig.Problem
		found, err = searchKconfig(ctx, run, r, search)
		ofTree = append(ofTree, found...)
	}
	if err != nil {
		return err
	}
	addKconfigFindings(report, fragments.Name, fragments.Rules(), ofFiles)
	addKconfigFindings(report, kconfigs.Name, kconfigs.Rules(), kconfig.Distinct(ofTree))
	here, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	return a.printReport(kxray.Config{Root: here}, &o.options, report)
}

// checkKconfigTree takes the outcome of loading, since a tree that will not load is a finding here.
func checkKconfigTree(ctx context.Context, o *kconfigOptions, run *kconfigRun, loading error) ([]kconfig.Problem, error) {
	var problems []kconfig.Problem
	if p, ok := errors.AsType[kconfig.Problem](loading); ok {
		problems = []kconfig.Problem{p}
	} else if loading != nil {
		return nil, loading
	} else {
		problems = run.Check()
	}
	var survey *kconfig.Survey
	if o.file == "" || run.tree.State() == source.Complete {
		var err error
		if survey, err = kconfig.NewSurvey(ctx, run.tree); err != nil {
			return nil, err
		}
	}
	if o.file != "" {
		f, err := run.tree.ReadFile(o.file)
		if err != nil {
			return nil, err
		}
		survey = survey.Beside(kconfig.Parse(f))
	}
	return append(survey.Problems(), problems...), nil
}

func checkKernelConfigs(o *kconfigOptions, run *kconfigRun) (r *kconfig.Result, ofTree, ofFiles []kconfig.Problem, err error) {
	if cycles := run.Cycles(); cycles != nil {
		return nil, cycles, nil, nil
	}
	base, checked, mode := run.configs, run.operands, kconfig.Mode(o.mode.value)
	switch {
	case checked == nil:
		base, checked = nil, base
	case base != nil:
	case mode != kconfig.OldDefconfig && (mode != "" || checked[0].IsFragment()):
		if base, err = run.Base(mode, run.toolchain); err != nil {
			return nil, nil, nil, err
		}
		mode = ""
	}
	if r, err = run.resolve(string(mode), slices.Concat(base, checked)...); err != nil {
		return nil, nil, nil, err
	}
	for _, c := range checked {
		ofFiles = append(ofFiles, r.Check(c)...)
	}
	// Left for the tree are the unmet selects that no checked line was blamed for.
	ofTree = slices.DeleteFunc(r.UnmetSelects(), func(p kconfig.Problem) bool {
		return slices.ContainsFunc(ofFiles, func(q kconfig.Problem) bool { return strings.HasSuffix(q.Message, p.Error()) })
	})
	return r, ofTree, ofFiles, nil
}

func searchKconfig(ctx context.Context, run *kconfigRun, from *kconfig.Result, typed []string) ([]kconfig.Problem, error) {
	var paths []string
	for _, name := range typed {
		paths = append(paths, treePath(run.tree, name))
		if _, err := run.tree.Stat(paths[len(paths)-1]); err != nil {
			return nil, err
		}
	}
	if from == nil {
		base, err := run.Base("", run.toolchain)
		if err != nil {
			return nil, err
		}
		if from, err = run.resolve("", base...); err != nil {
			return nil, err
		}
	}
	return from.SearchUnmetSelects(ctx, func(file string) bool {
		return slices.ContainsFunc(paths, func(p string) bool { return p == "." || strings.HasPrefix(file+"/", p+"/") })
	})
}

func addKconfigFindings(r *kxray.Report, gate string, rules []gates.Rule, problems []kconfig.Problem) {
	for _, p := range problems {
		f := kxray.Finding{Gate: gate, Code: string(p.Code), Severity: gates.Error, File: p.Path, Line: p.Line, Column: 1, Message: p.Message}
		if i := slices.IndexFunc(rules, func(rule gates.Rule) bool { return rule.Code == f.Code }); i >= 0 {
			f.Severity = rules[i].Severity
		}
		r.Findings = append(r.Findings, f)
	}
}
