// Package source reads the files of a Linux kernel, and says how much of the
// kernel is there.
//
// A [Tree] stands over a directory, a git revision, a tarball or an [io/fs.FS].
// It is [Complete], [Partial] or [Absent], and the error for a file that it
// does not hold tells the three apart:
//
//	Complete  fs.ErrNotExist  the kernel has no such file
//	Partial   ErrNotInCorpus  this copy has no such file; the kernel may
//	Absent    ErrNoTree       there is nothing to look in
//
// A file called NAME.excerpt stands in for NAME. The [File] read from it is
// marked Partial, and so is whatever the other kxray packages parse from it.
//
// A tree is data. Nothing in it is run, nothing is written to it, and no path
// or symbolic link leads out of it.
package source
