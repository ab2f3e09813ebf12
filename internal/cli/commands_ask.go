package cli

import "github.com/spf13/cobra"

// askCommands are the commands on questions in plain words.
func (a *app) askCommands() []*cobra.Command {
	return []*cobra.Command{a.searchCommand(), a.askCommand(), a.evalCommand()}
}
