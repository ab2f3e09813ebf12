package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// options are the flags that commands share, so that each has one name and one meaning.
type options struct {
	root   string
	tree   string
	format choice
	strict bool
}

// queryFlags adds --tree, and --format with text, json and any others.
func (o *options) queryFlags(cmd *cobra.Command, moreFormats ...string) {
	cmd.Flags().StringVar(&o.tree, "tree", "", "the kernel: a folder, a tarball, REPO@REV, or a fetched version")
	o.formatFlag(cmd, append([]string{"text", "json"}, moreFormats...)...)
}

// formatFlag adds --format. The first format is the default.
func (o *options) formatFlag(cmd *cobra.Command, formats ...string) {
	choiceFlag(cmd, &o.format, "format", "the output", formats...)
}

func (o *options) rootFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.root, "root", "", "the project (default: the nearest folder with a refcheck.toml, or git's top)")
	cobra.CheckErr(cmd.MarkFlagDirname("root"))
}

func (o *options) strictFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.strict, "strict", false, "fail on warnings too, such as an unconfirmed or unchecked citation")
}

func (o *options) json() bool { return o.format.value == "json" }

// A choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

// choiceFlag adds a flag whose default is the first word.
func choiceFlag(cmd *cobra.Command, c *choice, name, usage string, allowed ...string) {
	*c = choice{allowed[0], allowed}
	cmd.Flags().Var(c, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("it can be " + strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
