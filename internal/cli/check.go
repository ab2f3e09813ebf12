package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/kxray"
)

func (a *app) checkCommand() *cobra.Command {
	var o options
	var only []string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check citations, markers and paths",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.check(cmd.Context(), &o, only) },
	}
	o.rootFlag(cmd)
	o.queryFlags(cmd)
	o.strictFlag(cmd)
	cmd.Flags().StringSliceVar(&only, "gates", nil, "run only these gates, and those that they build on")
	return cmd
}

func (a *app) check(ctx context.Context, o *options, only []string) error {
	cfg, tree, err := a.project(ctx, o)
	if err != nil {
		return err
	}
	defer tree.Close()
	cfg.Gates.Only = only
	report, err := kxray.Run(ctx, cfg, tree)
	if err != nil {
		return err
	}
	printed := a.printReport(cfg, o, report)
	return cmp.Or(report.Blind(), printed)
}
