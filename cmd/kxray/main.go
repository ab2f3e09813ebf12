// Command kxray reads the Linux kernel's own files and keeps what is written about it true.
// Run "kxray --help" for its usage.
package main

import (
	"os"

	"github.com/kxray/kxray/internal/cli"
)

func main() { os.Exit(cli.Kxray()) }
