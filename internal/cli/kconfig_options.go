package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/internal/atomicfile"
	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/kconfig"
	"github.com/kxray/kxray/source"
)

// kconfigOptions are the flags that the config commands share.
type kconfigOptions struct {
	options
	arch, file         string
	configs            []string
	mode               choice
	toolchain          string
	runProbes          bool
	probes, saveProbes string
	variables          []string
}

// modelFlags adds what says which Kconfig to read, and with what toolchain.
func (o *kconfigOptions) modelFlags(cmd *cobra.Command) {
	o.queryFlags(cmd)
	f := cmd.Flags()
	f.StringVar(&o.arch, "arch", "", "the architecture (default: the configuration's own, or "+kconfig.DefaultArch+")")
	f.StringVar(&o.file, "file", "", "read this Kconfig `file` and what it sources, not the whole tree")
	f.BoolVar(&o.runProbes, "run-probes", false, "run the tree's $(shell,...) commands; only for a tree that you trust")
	f.StringVar(&o.probes, "probes", "", "replay the probes' answers from this `file`")
	f.StringVar(&o.saveProbes, "save-probes", "", "with --run-probes, record the answers in this `file`")
	f.StringVar(&o.toolchain, "toolchain", "", "work out the probes' answers from this .config `file`")
	f.StringArrayVar(&o.variables, "var", nil, "a variable as on make's command line, such as LLVM=1 (`NAME=VALUE`; may be repeated)")
}

// inputFlags adds what says which configuration to evaluate.
func (o *kconfigOptions) inputFlags(cmd *cobra.Command, modeUsage string) {
	cmd.Flags().StringArrayVar(&o.configs, "config", nil, "a configuration `file`, or - for stdin; if repeated, later ones are merged on top")
	var modes []string
	for _, mode := range kconfig.Modes() {
		modes = append(modes, string(mode))
	}
	choiceFlag(cmd, &o.mode, "mode", modeUsage, modes...)
	o.mode.value, cmd.Flags().Lookup("mode").DefValue = "", ""
}

func (o *kconfigOptions) evaluates() bool { return o.configs != nil || o.mode.value != "" }

func (a *app) readKernelConfigs(names ...string) ([]*kconfig.Config, error) {
	var configs []*kconfig.Config
	for _, name := range names {
		data, err := a.input(name)
		if err != nil {
			return nil, err
		}
		if name == "-" {
			name = "stdin"
		}
		c, err := kconfig.ParseConfig(name, data)
		if err != nil {
			return nil, err
		}
		configs = append(configs, c)
	}
	return configs, nil
}

// A kconfigRun is a loaded model with the files that the flags name. The caller closes its tree.
type kconfigRun struct {
	*kconfig.Model
	tree      *source.Tree
	configs   []*kconfig.Config // of --config
	operands  []*kconfig.Config // of the arguments
	toolchain *kconfig.Config
}

// openKconfig reads the files and opens the tree, and leaves loading to loadKconfig.
func (a *app) openKconfig(ctx context.Context, o *kconfigOptions, operands ...string) (*kconfigRun, error) {
	var run kconfigRun
	var err error
	if run.configs, err = a.readKernelConfigs(o.configs...); err != nil {
		return nil, err
	}
	if run.operands, err = a.readKernelConfigs(operands...); err != nil {
		return nil, err
	}
	if o.toolchain != "" {
		read, err := a.readKernelConfigs(o.toolchain)
		if err != nil {
			return nil, err
		}
		run.toolchain = read[0]
	}
	for _, c := range append(run.configs, run.operands...) {
		o.arch = cmp.Or(o.arch, c.GuessArch())
	}
	run.tree, err = a.kconfigTree(ctx, o)
	return &run, err
}

// kconfigTree opens the kernel. A --file that is no part of one is read from a folder that holds it.
func (a *app) kconfigTree(ctx context.Context, o *kconfigOptions) (*source.Tree, error) {
	tree, err := a.kernel(ctx, &o.options)
	if o.file == "" || tree == nil {
		return tree, err
	}
	_, inTree := within(tree.Dir(), o.file)
	if _, notHere := os.Stat(o.file); notHere == nil && (err != nil || !inTree) {
		defer tree.Close()
		dir := "."
		if !filepath.IsLocal(o.file) {
			dir, o.file = filepath.Dir(o.file), filepath.Base(o.file)
		}
		o.file = filepath.ToSlash(o.file)
		return source.OpenContext(ctx, dir)
	}
	o.file = treePath(tree, o.file)
	return tree, err
}

func (a *app) loadKconfig(ctx context.Context, o *kconfigOptions, run *kconfigRun) (err error) {
	load := kconfig.Options{Arch: o.arch, File: o.file, RunProbes: o.runProbes, Environ: os.Environ(), Variables: map[string]string{}}
	if o.saveProbes != "" && !o.runProbes {
		return errors.New("--save-probes has nothing to record without --run-probes")
	}
	for _, pair := range o.variables {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "ARCH" {
			return fmt.Errorf("--var takes NAME=VALUE, and the architecture is --arch; got %q", pair)
		}
		load.Variables[name] = value
	}
	if o.probes != "" {
		data, err := a.input(o.probes)
		if err != nil {
			return err
		}
		if load.Probes, err = kconfig.ParseProbes(o.probes, data); err != nil {
			return err
		}
	}
	if run.Model, err = kconfig.Load(ctx, run.tree, load); err != nil {
		return err
	}
	for _, warning := range run.Warnings() {
		a.notef("%s: warning: %s", warning.Pos, warning.Message)
	}
	if o.saveProbes != "" {
		return atomicfile.Write(ctx, o.saveProbes, run.Probes().Bytes())
	}
	return nil
}

// withKconfig loads the model, warns of what it had to leave out, and calls do.
func (a *app) withKconfig(ctx context.Context, o *kconfigOptions, operands []string, do func(*kconfigRun) error) error {
	run, err := a.openKconfig(ctx, o, operands...)
	if err != nil {
		return err
	}
	defer run.tree.Close()
	if err := a.loadKconfig(ctx, o, run); err != nil {
		return err
	}
	for _, c := range append(run.configs, run.operands...) {
		for _, p := range c.Problems {
			a.notef("%s: warning: %s", p.Pos, p.Message)
		}
	}
	if cycles := run.Cycles(); cycles != nil && (o.evaluates() || operands != nil) {
		return cycles[0]
	}
	return do(run)
}

func (run *kconfigRun) resolve(mode string, configs ...*kconfig.Config) (*kconfig.Result, error) {
	return run.Resolve(kconfig.Request{Mode: kconfig.Mode(mode), Configs: configs, Toolchain: run.toolchain})
}

// partialNote says what a partial model lacks, or is "".
func (run *kconfigRun) partialNote() string {
	switch missing := run.Missing(); {
	case !run.Partial():
		return ""
	case missing == nil:
		return "This is only part of the kernel's Kconfig: other files may define or select more."
	default:
		return fmt.Sprintf("This Kconfig is partial: it lacks %s, which may define or select more.", kconfigList(missing, 3))
	}
}

// kconfigList names the first few items, and counts the rest.
func kconfigList(items []string, shown int) string {
	if len(items) > shown {
		return strings.Join(items[:shown], ", ") + " and " + text.Count(len(items)-shown, "other")
	}
	return strings.Join(items, ", ")
}

const kconfigProbeAdvice = "use --run-probes, --probes FILE or --toolchain .config"
