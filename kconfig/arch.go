package kconfig

// ArchDir returns the folder under arch/ that holds an architecture, named as
// make's ARCH= takes it: "x86" for x86_64 and i386. It does not say that a tree
// has that folder.
func ArchDir(arch string) string {
	switch arch = archName(arch); arch {
	case "x86_64", "i386":
		return "x86"
	case "sparc32", "sparc64":
		return "sparc"
	case "parisc64":
		return "parisc"
	case "sh64":
		return "sh"
	}
	return arch
}

// archName turns what uname and distributions call an architecture into a value of ARCH.
func archName(arch string) string {
	switch arch {
	case "amd64", "x86-64":
		return "x86_64"
	case "i686":
		return "i386"
	case "aarch64":
		return "arm64"
	case "riscv64":
		return "riscv"
	case "s390x":
		return "s390"
	case "ppc", "ppc64", "ppc64le":
		return "powerpc"
	case "loongarch64":
		return "loongarch"
	}
	return arch
}
