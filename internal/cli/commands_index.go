package cli

import "github.com/spf13/cobra"

// indexCommands are the commands on the index.
func (a *app) indexCommands() []*cobra.Command {
	return []*cobra.Command{
		a.indexCommand(), a.symCommand(), a.callersCommand(), a.calleesCommand(), a.usersCommand(), a.callPathCommand(), a.graphCommand(),
	}
}
