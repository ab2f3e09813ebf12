package syscalls

import "github.com/kxray/kxray/source"

// An architecture is what the kernel's Makefiles and headers say about reading its table.
type architecture struct {
	name string
	dir  string // under arch/
	abis []abi  // the usual one first

	// An architecture with no table of its own shares the generic one.
	generic bool

	// Calls that only a header lists, as macros with this prefix.
	privateHeader, privatePrefix string

	wrapper      string // what kallsyms puts before an entry point's name
	wrapperSince [2]int // the series that brought it
}

type abi struct {
	name   string
	table  string   // from the top of the tree
	groups []string // the values of the table's second column that it takes; nil for all
	base   int
	bit    int
	runs   kernels
}

// kernels says which of a row's entry points an ABI's programs can reach.
type kernels int

const (
	native     kernels = iota // the entry column
	either                    // that, and on a 64-bit kernel the compat column
	compatOnly                // the compat column, or the entry where that is empty
)

const (
	genericTable  = "scripts/syscall.tbl"
	genericHeader = "include/uapi/asm-generic/unistd.h"
	commonABI     = "common"
)

func common(others ...string) []string { return append(others, commonABI) }

// architectures lists all that Linux 6.1 and 6.12 have, but for um, which uses its host's table.
func architectures() []architecture {
	tableOf := func(dir string) string { return "arch/" + dir + "/kernel/syscalls/syscall.tbl" }
	single := func(name string, base int) architecture {
		return architecture{name: name, dir: name, abis: []abi{{name: commonABI, table: tableOf(name), base: base}}}
	}
	dual := func(name string, runs32 kernels, shared ...string) architecture {
		return architecture{name: name, dir: name, abis: []abi{
			{name: "64", table: tableOf(name), groups: append(common(shared...), "64")},
			{name: "32", table: tableOf(name), groups: append(common(shared...), "32"), runs: runs32},
		}}
	}
	generic := func(name string, abis ...abi) architecture {
		return architecture{name: name, dir: name, generic: true, abis: abis}
	}
	wrapped := func(a architecture, wrapper string, major, minor int) architecture {
		a.wrapper, a.wrapperSince = wrapper, [2]int{major, minor}
		return a
	}
	const x86, arm, mips = "arch/x86/entry/syscalls/syscall_", "arch/arm/tools/syscall.tbl", "arch/mips/kernel/syscalls/syscall_"
	bits32, bits64 := abi{name: "32"}, abi{name: "64"}
	powerpc := dual("powerpc", either, "nospu")
	powerpc.abis = append(powerpc.abis, abi{name: "spu", table: tableOf("powerpc"), groups: common("spu")})

	return []architecture{
		wrapped(architecture{name: "x86_64", dir: "x86", abis: []abi{
			{name: "64", table: x86 + "64.tbl", groups: common("64")},
			{name: "x32", table: x86 + "64.tbl", groups: common("x32"), bit: 0x40000000},
		}}, "__x64_", 4, 17),
		wrapped(architecture{name: "i386", dir: "x86", abis: []abi{
			{name: "i386", table: x86 + "32.tbl", groups: []string{"i386"}, runs: either},
		}}, "__ia32_", 4, 17),
		wrapped(generic("arm64", bits64), "__arm64_", 4, 19),
		wrapped(architecture{
			name: "aarch32", dir: "arm64", privateHeader: "arch/arm64/include/asm/unistd.h", privatePrefix: "__ARM_NR_compat_",
			abis: []abi{{name: "32", table: "arch/arm64/tools/syscall_32.tbl", groups: common("32"), runs: compatOnly}},
		}, "__arm64_", 4, 19),
		{
			name: "arm", dir: "arm", privateHeader: "arch/arm/include/uapi/asm/unistd.h", privatePrefix: "__ARM_NR_",
			abis: []abi{
				{name: "eabi", table: arm, groups: common("eabi")},
				{name: "oabi", table: arm, groups: common("oabi"), base: 0x900000, runs: either},
			},
		},
		single("alpha", 0),
		generic("arc", bits32),
		generic("csky", bits32),
		generic("hexagon", bits32),
		single("ia64", 1024),
		generic("loongarch", bits64),
		single("m68k", 0),
		single("microblaze", 0),
		{name: "mips", dir: "mips", abis: []abi{
			{name: "o32", table: mips + "o32.tbl", base: 4000, runs: either},
			{name: "n64", table: mips + "n64.tbl", base: 5000},
			{name: "n32", table: mips + "n32.tbl", base: 6000},
		}},
		generic("nios2", bits32),
		generic("openrisc", bits32),
		dual("parisc", either),
		powerpc,
		wrapped(generic("riscv", bits64, abi{name: "32", runs: either}), "__riscv_", 6, 6),
		wrapped(dual("s390", compatOnly), "__s390x_", 5, 1),
		single("sh", 0),
		dual("sparc", either),
		single("xtensa", 0),
	}
}

// archDirs gives each architecture's folder under arch/.
func archDirs() map[string]string {
	dirs := map[string]string{}
	for _, a := range architectures() {
		dirs[a.name] = a.dir
	}
	return dirs
}

// wrapperFor is the prefix of an ABI's entry points in the kallsyms of a release.
func (a architecture) wrapperFor(b abi, v source.Version) string {
	switch {
	case v != source.Version{} && !v.AtLeast(a.wrapperSince[0], a.wrapperSince[1]):
		return ""
	case a.name == "s390" && b.name == "32":
		return "__s390_"
	}
	return a.wrapper
}

// alias turns the names that uname, Debian and Go use into an architecture and, perhaps, an ABI.
func alias(name string) (arch, abi string) {
	switch name {
	case "amd64", "x86-64", "x64":
		return "x86_64", ""
	case "x32":
		return "x86_64", "x32"
	case "386", "i486", "i586", "i686", "ia32":
		return "i386", ""
	case "aarch64":
		return "arm64", ""
	case "armv6l", "armv7l", "armhf", "armel":
		return "arm", "eabi"
	case "loongarch64", "loong64":
		return "loongarch", ""
	case "mips64", "mips64el":
		return "mips", "n64"
	case "ppc64", "ppc64le", "ppc64el":
		return "powerpc", "64"
	case "ppc":
		return "powerpc", "32"
	case "s390x":
		return "s390", "64"
	case "riscv64", "riscv32", "sparc64", "sparc32", "parisc64":
		return name[:len(name)-2], name[len(name)-2:]
	}
	return name, ""
}
