package symbols

// A Kind is what a definition defines.
type Kind string

// The kinds of definition.
const (
	Function   Kind = "function"
	Syscall    Kind = "syscall" // SYSCALL_DEFINEn(write, ...), which is named sys_write
	Struct     Kind = "struct"
	Union      Kind = "union"
	Enum       Kind = "enum"
	Enumerator Kind = "enumerator"
	Typedef    Kind = "typedef"
	Macro      Kind = "macro"
	Variable   Kind = "variable"
	Config     Kind = "config" // an entry of a Kconfig file; [Parse] finds none, but a citation can name one
)

// IsTag reports whether C writes the kind before the name, as in "struct file".
func (k Kind) IsTag() bool { return k == Struct || k == Union || k == Enum }

// A Definition is one named thing that a file defines.
type Definition struct {
	Name string
	Kind Kind

	Line      int // of the name, counted from 1
	StartLine int // of the first token, which may be a return type above the name
	EndLine   int // of the last token

	// The definition is Data[Start:End] of its file, and its signature is
	// Data[Start:Body]: what stands before the braces, the initializer or the
	// macro's replacement.
	Start, Body, End int

	When     Condition
	Static   bool
	Via      string // the macro that writes it, such as "SYSCALL_DEFINE3" or "DEFINE_MUTEX"
	Export   string // the macro that exports it in this file, such as "EXPORT_SYMBOL_GPL"
	Unclosed bool   // the file ends before the definition does
}

// String is the name as C spells it: "vfs_write", but "struct file".
func (d Definition) String() string {
	if d.Kind.IsTag() {
		return string(d.Kind) + " " + d.Name
	}
	return d.Name
}
