package cli

import "github.com/spf13/cobra"

// indexCommands are the commands on the index.
func (a *app) indexCommands() []*cobra.Command { return nil }
