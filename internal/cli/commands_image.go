package cli

import "github.com/spf13/cobra"

// imageCommands are the commands on a built or running kernel.
func (a *app) imageCommands() []*cobra.Command { return nil }
