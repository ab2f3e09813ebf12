// Package layout knows the top of a kernel tree without having one.
package layout

// IsTopDir reports whether Linux has a top-level directory of this name.
func IsTopDir(name string) bool {
	switch name {
	case "Documentation", "LICENSES", "arch", "block", "certs", "crypto", "drivers", "fs",
		"include", "init", "io_uring", "ipc", "kernel", "lib", "mm", "net", "rust",
		"samples", "scripts", "security", "sound", "tools", "usr", "virt":
		return true
	}
	return false
}
