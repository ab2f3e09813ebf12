package kxray

import (
	"context"

	"github.com/kxray/kxray/source"
)

// kconfigGates are the gates on Kconfig files and configuration fragments.
func kconfigGates(context.Context, Config, *source.Tree) []member { return nil }
