package cli

import "github.com/spf13/cobra"

// tableCommands are the commands on MAINTAINERS, syscall tables and the baseline.
func (a *app) tableCommands() []*cobra.Command { return nil }

// standInArguments turns a process's arguments into those of the root command.
func standInArguments(argv []string) []string { return argv[1:] }
