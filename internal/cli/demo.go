package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/corpora"
	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/source"
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Run the checker on a built-in sample; needs no kernel",
		Long: `Demo checks a short document against two releases of a miniature sample kernel.
With DIR, it leaves the sample there for you to play with.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return a.demoIn(cmd.Context(), args[0])
			}
			dir, err := os.MkdirTemp("", "kxray-demo-")
			if err != nil {
				return err
			}
			err = a.demo(cmd.Context(), dir)
			a.printf("\nTo play with the sample, run: kxray demo DIR\nTo start on real Linux, run:  kxray init && kxray fetch\n")
			return errors.Join(err, os.RemoveAll(dir))
		},
	}
}

func (a *app) demoIn(ctx context.Context, dir string) error {
	if entries, err := os.ReadDir(dir); err == nil && len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", dir)
	}
	if err := a.demo(ctx, dir); err != nil {
		return err
	}
	a.printf("\nThe sample is in %s. Try:\n  cd %s\n  kxray check --tree new\n  kxray upgrade --from old --tree new\n", dir, text.ShellWord(dir))
	return nil
}

func (a *app) demo(ctx context.Context, dir string) error {
	if err := os.CopyFS(dir, corpora.Sample()); err != nil {
		return err
	}
	cfg, err := kxray.LoadConfig(dir)
	if err != nil {
		return err
	}
	for _, step := range []struct{ tree, story string }{
		{"old", "This is a sample, not Linux: notes.md cites a miniature kernel written for kxray.\n" +
			"Against the release that it was confirmed on, all is well."},
		{"new", "\nOne release later the same names are mostly still there, and some sentences are false."},
	} {
		a.printf("%s\n\n", step.story)
		a.paintf(bold, "$ kxray check --tree %s", step.tree)
		a.printf("\n")
		tree, err := source.OpenContext(ctx, filepath.Join(dir, step.tree))
		if err != nil {
			return err
		}
		report, err := kxray.Run(ctx, cfg, tree)
		if err := errors.Join(err, tree.Close()); err != nil {
			return err
		}
		a.printFindings(cfg, report.Findings)
		a.printf("%s\n", summary(report))
	}
	return nil
}
