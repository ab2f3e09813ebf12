package cli

import (
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/source"
)

// lendIndex lets the suite use the tree's index, if it has one, until release is called.
func (a *app) lendIndex(*kxray.Config, *source.Tree) (release func()) { return func() {} }
