package image

import "errors"

// Errors about a file. Test for them with [errors.Is].
var (
	// ErrNotELF is a file that is no vmlinux and no module.
	ErrNotELF = errors.New("is not an ELF file")

	// ErrBootImage is a vmlinuz, which is compressed and has no debug information even when unpacked.
	ErrBootImage = errors.New("is a compressed boot image (vmlinuz), which has no debug information")

	// ErrTruncated is a file that ends before its headers say that it does.
	ErrTruncated = errors.New("is truncated")

	// ErrStripped is a file that lacks the symbols, DWARF or BTF that a question needs.
	ErrStripped = errors.New("is stripped")
)

// Errors about a question.
var (
	// ErrNotFound is a symbol, an address, a type or a module that the build does not have.
	ErrNotFound = errors.New("not found")

	// ErrAmbiguous is a name that means more than one thing.
	ErrAmbiguous = errors.New("ambiguous")

	// ErrMismatch is evidence that a trace or a kernel is of another build than the file.
	ErrMismatch = errors.New("not the same build")
)

const whereToGetOne = "use the vmlinux at the top of the build folder, made with CONFIG_DEBUG_INFO, " +
	"or the one in your distribution's debug package"
