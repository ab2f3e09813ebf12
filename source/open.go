package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Open opens a kernel tree. The name is one of:
//
//	linux              a directory
//	linux@v6.12        a revision of a git repository, read without a checkout
//	linux-6.12.tar.xz  a tarball: plain, or compressed with xz, gzip or bzip2
//
// A git revision needs the git command. A tarball is decompressed once, into a
// temporary file that lives until Close.
func Open(name string) (*Tree, error) { return OpenContext(context.Background(), name) }

// OpenContext is [Open] with a context that can stop the opening, which for a
// kernel's tarball takes many seconds. The context does not outlive the call.
func OpenContext(ctx context.Context, name string) (*Tree, error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return openDir(name)
	case err == nil:
		return openTarball(ctx, name)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	// Both halves may hold an "@", as in me@work/linux@HEAD@{1}.
	for i := len(name) - 2; i > 0; i-- {
		if name[i] != '@' {
			continue
		}
		if info, err := os.Stat(name[:i]); err == nil && info.IsDir() {
			return openRevision(ctx, name, name[:i], name[i+1:])
		}
	}
	return nil, fmt.Errorf("kernel tree %s: %w (a tree is a directory, a tarball or REPO@REV)", name, fs.ErrNotExist)
}
