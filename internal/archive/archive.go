// Package archive reads kernel tarballs, and refuses those that could write
// outside the folder that they are unpacked in.
package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mikelolasagasti/xz"

	"github.com/kxray/kxray/internal/layout"
)

// Limits on one tarball. Linux 6.12 has 92,000 members and 1.5 GB.
const (
	maxMembers = 2_000_000
	maxBytes   = 16 << 30
	maxPath    = 4096
)

// A Member is a file, a directory or a link in a tarball.
type Member struct {
	Name   string // clean, relative, and not through a symbolic link
	Mode   fs.FileMode
	Size   int64
	Target string // what a symbolic link holds
	SameAs string // for a hard link, the earlier file that it repeats
}

// Walk calls visit for each member in order. It returns the one folder that
// holds all members, or "" if there is no such folder.
func Walk(ctx context.Context, r io.Reader, visit func(Member, io.Reader) error) (top string, err error) {
	plain, err := decompress(bufio.NewReaderSize(r, 1<<16))
	if err != nil {
		return "", fmt.Errorf("not a readable tarball: %w", err)
	}
	tr := tar.NewReader(plain)
	seen := ledger{modes: map[string]fs.FileMode{}, tops: map[string]bool{}}
	for ctx.Err() == nil {
		h, err := tr.Next()
		if errors.Is(err, io.EOF) {
			return seen.finish(plain)
		}
		if err != nil && len(seen.modes) == 0 {
			return "", fmt.Errorf("not a tarball (plain, xz, gzip or bzip2): %w", err)
		}
		if err != nil {
			return "", fmt.Errorf("the tarball is damaged or cut short after %s: %w", seen.last, err)
		}
		m, ok, err := seen.admit(h)
		if ok {
			err = visit(m, tr)
		}
		if err != nil {
			return "", fmt.Errorf("entry %q: %w", h.Name, err)
		}
	}
	return "", ctx.Err()
}

// Below is name relative to the folder that Walk returned, and "" for that folder itself.
func Below(top, name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, top), "/")
}

func decompress(r *bufio.Reader) (io.Reader, error) {
	magic, _ := r.Peek(6) // the tar reader reports a file this short
	switch {
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		return xz.NewReader(r, 0)
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(r)
	case bytes.HasPrefix(magic, []byte("BZh")):
		return bzip2.NewReader(r), nil
	}
	return r, nil
}

// A ledger remembers the members so far, to judge the next.
type ledger struct {
	modes map[string]fs.FileMode
	tops  map[string]bool
	last  string
	bytes int64
}

func (l *ledger) admit(h *tar.Header) (m Member, ok bool, err error) {
	if !slices.Contains([]byte{tar.TypeReg, tar.TypeDir, tar.TypeSymlink, tar.TypeLink}, h.Typeflag) {
		return m, false, nil // devices, and the commit ID that git archive adds
	}
	if path.IsAbs(h.Name) || slices.Contains(strings.Split(h.Name, "/"), "..") {
		return m, false, errors.New("leads out of the tree")
	}
	l.bytes += min(h.Size, maxBytes+1)
	if len(l.modes) >= maxMembers || l.bytes > maxBytes || len(h.Name) > maxPath {
		return m, false, fmt.Errorf("past the limits of %d entries, %d GiB and %d bytes in a name", maxMembers, maxBytes>>30, maxPath)
	}
	m = Member{Name: path.Clean(h.Name), Mode: h.FileInfo().Mode(), Size: h.Size}
	if m.Name == "." {
		return m, false, nil
	}
	for dir := path.Dir(m.Name); dir != "."; dir = path.Dir(dir) {
		if mode, known := l.modes[dir]; known && !mode.IsDir() {
			return m, false, fmt.Errorf("lies under %q, which is not a directory", dir)
		}
	}
	switch h.Typeflag {
	case tar.TypeSymlink:
		m.Target = h.Linkname
	case tar.TypeLink:
		m.SameAs = path.Clean(h.Linkname)
		if mode, known := l.modes[m.SameAs]; !known || !mode.IsRegular() {
			return m, false, fmt.Errorf("is a hard link to %q, which is not an earlier file", h.Linkname)
		}
	}
	first, _, nested := strings.Cut(m.Name, "/")
	l.tops[first] = nested || m.Mode.IsDir()
	l.modes[m.Name], l.last = m.Mode, m.Name
	return m, true, nil
}

// maxPadding is far more than the zeros that tar writes after the last member.
const maxPadding = 16 << 20

func (l *ledger) finish(rest io.Reader) (top string, err error) {
	// The compressor's own checksum comes after the last member.
	if _, err := io.Copy(io.Discard, io.LimitReader(rest, maxPadding)); err != nil {
		return "", fmt.Errorf("the tarball is damaged or cut short: %w", err)
	}
	if len(l.tops) == 0 {
		return "", errors.New("the tarball is empty")
	}
	// A tarball of just fs/ is a partial tree, not a tree called "fs".
	for name, isDir := range l.tops {
		if len(l.tops) == 1 && isDir && !layout.IsTopDir(name) {
			return name, nil
		}
	}
	return "", nil
}
