package kxray

import (
	"context"

	"github.com/kxray/kxray/kxray/gates/fragments"
	"github.com/kxray/kxray/kxray/gates/kconfigs"
	"github.com/kxray/kxray/source"
)

// kconfigGates are the gates on Kconfig files and configuration fragments. Neither
// runs unasked: U-Boot, Zephyr and Buildroot use the same formats for other symbols.
func kconfigGates(ctx context.Context, cfg Config, tree *source.Tree) []member {
	return []member{
		gate(kconfigs.New(ctx, kconfigs.Config{Root: cfg.Root, Tree: tree}), kconfigs.Rules(), false),
		gate(fragments.New(ctx, fragments.Config{Root: cfg.Root, Tree: tree}), fragments.Rules(), false),
	}
}
