package fetch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/kxray/kxray/internal/archive"
)

// unpack writes a tarball into dir, and returns the top of the kernel in it.
func unpack(ctx context.Context, tarball io.Reader, dir string, progress Progress) (string, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	u := unpacker{root: root, written: map[string]bool{}, buf: make([]byte, 256<<10)}
	top, err := archive.Walk(ctx, tarball, func(m archive.Member, content io.Reader) error {
		err := u.write(m, content)
		switch {
		case errors.Is(err, errLinkOutside):
			progress("left out "+m.Name+": "+err.Error(), 0, 0)
		case errors.Is(err, fs.ErrExist):
			// The kernel has a few pairs such as xt_MARK.h and xt_mark.h.
			progress("left out "+m.Name+": this file system takes it for another name", 0, 0)
		default:
			return err
		}
		return nil
	})
	return filepath.Join(dir, top), err
}

var errLinkOutside = errors.New("it is a link that leads out of the tree")

type unpacker struct {
	root    *os.Root
	written map[string]bool
	lastDir string
	buf     []byte
}

func (u *unpacker) write(m archive.Member, content io.Reader) error {
	if m.Mode.IsDir() {
		return u.root.MkdirAll(m.Name, 0o777)
	}
	if dir := path.Dir(m.Name); dir != u.lastDir {
		if err := u.root.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		u.lastDir = dir
	}
	if u.written[m.Name] {
		if err := u.root.Remove(m.Name); err != nil {
			return err
		}
	}
	isLink := m.Mode&fs.ModeSymlink != 0
	if isLink && (path.IsAbs(m.Target) || !fs.ValidPath(path.Join(path.Dir(m.Name), m.Target))) {
		delete(u.written, m.Name)
		return errLinkOutside
	}
	u.written[m.Name] = true
	switch {
	case isLink:
		return u.root.Symlink(m.Target, m.Name)
	case m.SameAs != "":
		return u.root.Link(m.SameAs, m.Name)
	}
	f, err := u.root.OpenFile(m.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666|m.Mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{f}, content, u.buf) // without ReadFrom, which would allocate for each file
	return errors.Join(err, f.Close())
}
