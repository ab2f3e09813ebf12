package corpora

import _ "embed" // for the directive below

//go:embed syscalls.tsv
var syscalls string

// Syscalls is the numbers, names and places of the pinned kernel's system calls.
// Its layout is no promise: read it with syscalls.Embedded.
func Syscalls() string { return syscalls }
