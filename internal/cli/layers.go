package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/source"
)

// An attribute is one fact about a definition from a built or a running kernel.
type attribute struct {
	name     string // such as "vmlinux_address"; a JSON key and a graph attribute
	value    string
	isNumber bool // value is a decimal integer
}

// layers adds to the commands on source what a built and a running kernel know.
type layers struct{}

// flags adds --vmlinux and --kallsyms.
func (l *layers) flags(*cobra.Command) {}

// open reads what the flags name. The caller calls close.
func (l *layers) open(context.Context, *source.Tree) error { return nil }

// attributes describes the definition of name at path and line.
func (l *layers) attributes(_, _ string, _ int) ([]attribute, error) { return nil, nil }

func (l *layers) close() {}
