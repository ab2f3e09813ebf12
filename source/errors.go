package source

import (
	"errors"
	"fmt"
)

// MaxFileSize is the size in bytes of the largest file that a Tree reads.
// The largest file of Linux 6.12 has 24 MB.
const MaxFileSize = 256 << 20

// Errors that a Tree wraps in an [io/fs.PathError]. Test for them with [errors.Is].
var (
	// ErrNotInCorpus is a miss in a partial tree. It is not [io/fs.ErrNotExist],
	// because the kernel may well have the file.
	ErrNotInCorpus = errors.New("not in this partial tree")

	// ErrNoTree is the answer of an absent tree to every question.
	ErrNoTree = errors.New("no kernel tree")

	// ErrOutside is a path or a symbolic link that leads out of the tree.
	ErrOutside = errors.New("leads out of the kernel tree")

	// ErrIsDir is a directory where a file was asked for.
	ErrIsDir = errors.New("is a directory")

	// ErrTooLarge is a file of more than [MaxFileSize] bytes.
	ErrTooLarge = fmt.Errorf("is larger than the limit of %d MiB", MaxFileSize>>20)
)

var (
	errSpecial  = errors.New("is not a regular file")
	errLinkLoop = errors.New("too many levels of symbolic links")
)
