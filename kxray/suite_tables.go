package kxray

import (
	"context"

	"github.com/kxray/kxray/source"
)

// tableGates are the gates on MAINTAINERS, syscall tables and line accounting.
func tableGates(context.Context, Config, *source.Tree) []member { return nil }
