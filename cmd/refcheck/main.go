// Command refcheck checks a project's kernel citations. It is kxray's small driver for hooks.
// Run "refcheck --help" for its usage.
package main

import (
	"os"

	"github.com/kxray/kxray/internal/cli"
)

func main() { os.Exit(cli.Refcheck()) }
