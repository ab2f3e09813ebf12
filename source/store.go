package source

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"
)

// A store is the storage under a Tree. Its names are valid for io/fs.
type store interface {
	// lstat describes a name whose directories are not symbolic links.
	lstat(name string) (entry, error)
	// read may fail on any name that lstat does not call a regular file.
	read(name string) ([]byte, error)
	readDir(name string) ([]string, error)
	files() ([]string, error)
	close() error
}

type entry struct {
	mode    fs.FileMode // the type bits only
	size    int64
	modTime time.Time
	target  string // of a symbolic link
}

// maxLinks is Linux's own limit on the links followed in one path.
const maxLinks = 40

// resolve follows the symbolic links in name, and refuses any that leaves the store.
func resolve(s store, name string) (Info, error) {
	if path.IsAbs(name) {
		return Info{}, ErrOutside
	}
	if dir, ok := s.(dirStore); ok && fs.ValidPath(name) {
		if info, err := dir.statDirect(name); err == nil || errors.Is(err, fs.ErrNotExist) {
			return info, err
		}
	}
	at, found := ".", entry{mode: fs.ModeDir}
	todo := strings.Split(name, "/")
	for links := 0; len(todo) > 0; {
		if !found.mode.IsDir() {
			return Info{}, fs.ErrNotExist
		}
		next := path.Join(at, todo[0])
		todo = todo[1:]
		if next == ".." {
			return Info{}, ErrOutside
		}
		e, err := s.lstat(next)
		if err != nil {
			return Info{}, err
		}
		if e.mode&fs.ModeSymlink == 0 {
			at, found = next, e
			continue
		}
		if links++; links > maxLinks {
			return Info{}, errLinkLoop
		}
		if path.IsAbs(e.target) {
			return Info{}, ErrOutside
		}
		todo = append(strings.Split(e.target, "/"), todo...)
	}
	return Info{Path: at, IsDir: found.mode.IsDir(), Size: found.size, ModTime: found.modTime}, nil
}

// readable says why an entry cannot be read, if it cannot.
func readable(mode fs.FileMode, size int64) error {
	switch {
	case !mode.IsRegular():
		return errSpecial
	case size > MaxFileSize:
		return ErrTooLarge
	}
	return nil
}
