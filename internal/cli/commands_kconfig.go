package cli

import "github.com/spf13/cobra"

// kconfigCommands are the commands on Kconfig.
func (a *app) kconfigCommands() []*cobra.Command { return nil }
