package syscalls

import "fmt"

// A Call is one system call of one architecture.
type Call struct {
	Arch string `json:"arch"`

	// ABI is one of the table's ABIs. In a table that has several, a call which all
	// of them share says "common", and powerpc's "nospu" is its 32 and its 64.
	ABI string `json:"abi"`

	// Number is the table's number plus Base. A program passes it with Bit set.
	// For a call that ABIs share, all three are those of the first.
	Number int `json:"number"`

	Name   string `json:"name"`
	Entry  string `json:"entry"`            // "" where the table has none
	Compat string `json:"compat,omitempty"` // the entry point for 32-bit programs on a 64-bit kernel; on arm, for OABI
	Base   int    `json:"base,omitempty"`   // such as 4000 for mips o32
	Bit    int    `json:"bit,omitempty"`    // only x32 has one

	NoReturn bool `json:"noreturn,omitempty"`
	Reserved bool `json:"reserved,omitempty"` // the number is taken, and the call always fails
	Private  bool `json:"private,omitempty"`  // arm's own: no table lists it, and the trap handler serves it

	// Handlers are those of Entry and Compat that this ABI's programs can reach.
	Handlers []Handler `json:"handlers,omitempty"`

	Path string `json:"path"` // of the table or the header
	Line int    `json:"line"`
}

// A Handler is an entry point, by its name in the table and in kallsyms.
type Handler struct {
	Entry  string `json:"entry"`
	Symbol string `json:"kallsyms"`

	// Definitions is filled in by [Set.Locate]: the architecture's own first, then
	// the common ones. There are several where #if chooses between them. The stub
	// that COND_SYSCALL makes is listed only if there is nothing else.
	Definitions []Definition `json:"definitions,omitempty"`
}

// A Number is a system call's number together with what gives it a meaning.
type Number struct {
	Arch, ABI string
	Value     int // as Call.Number
}

// String is, for example, "13 on x86_64 (64)".
func (n Number) String() string { return fmt.Sprintf("%d on %s (%s)", n.Value, n.Arch, n.ABI) }

func (c Call) number() Number { return Number{c.Arch, c.ABI, c.Number} }

// A Definition is where the source defines an entry point.
type Definition struct {
	Name string `json:"name"`
	Path string `json:"path"`
	Line int    `json:"line"`
	Via  string `json:"via,omitempty"` // the macro that writes it, such as "SYSCALL_DEFINE3"; or "#define"

	// Target is the name that a #define under no #if puts in its place.
	Target string `json:"target,omitempty"`
}

// isStub reports whether an entry point is the one that only returns ENOSYS.
func isStub(entry string) bool {
	return entry == "" || entry == "sys_ni_syscall" || entry == "sys_nis_syscall"
}
