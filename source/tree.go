package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// A State says how much of the kernel a tree holds.
type State string

// The states of a tree.
const (
	Absent   State = "absent"
	Partial  State = "partial"
	Complete State = "complete"
)

// PartialMarker is the name of a file that, at the top of a tree, makes the tree
// [Partial] however much of the kernel it seems to hold.
const PartialMarker = ".kxray-partial"

const excerptSuffix = ".excerpt"

// A Tree is the source of one kernel, or as much of it as is at hand.
// It is safe for concurrent use.
type Tree struct {
	name    string
	dir     string
	store   store
	absent  error // why there is no store
	state   State
	version Version
	files   func() ([]string, error)
}

// Info describes a file or a directory of a Tree.
type Info struct {
	Path    string    // where the name led, after symbolic links
	IsDir   bool      // it is a directory
	Partial bool      // an excerpt stands in for the file
	Size    int64     // in bytes, as stored
	ModTime time.Time // zero unless the tree is a directory
}

func newTree(name string, s store) *Tree {
	t := &Tree{name: name, store: s, state: Partial}
	t.files = sync.OnceValues(t.listFiles)
	if makefile, err := t.ReadFile("Makefile"); err == nil {
		t.version = makefileVersion(makefile)
	}
	if t.looksComplete() {
		t.state = Complete
	}
	return t
}

// looksComplete tells a whole kernel from a headers package or a few files that
// someone copied. Nothing in a kernel lists its files, so landmarks must do.
func (t *Tree) looksComplete() bool {
	if _, err := t.store.lstat(PartialMarker); err == nil || t.version == (Version{}) {
		return false
	}
	for _, name := range []string{"Makefile", "Kconfig", "MAINTAINERS", "arch", "fs", "include", "kernel", "mm"} {
		if _, err := t.store.lstat(name); err != nil {
			return false
		}
	}
	return true
}

// None returns an [Absent] tree. Its errors wrap [ErrNoTree] and end in fix,
// which should be the command that gets the user a tree.
func None(fix string) *Tree {
	err := fmt.Errorf("%w; %s", ErrNoTree, fix)
	return &Tree{absent: err, state: Absent, files: func() ([]string, error) { return nil, err }}
}

// Name is what the tree was opened as.
func (t *Tree) Name() string { return t.name }

// Dir is the absolute path of a tree that is a directory, and "" for any other.
func (t *Tree) Dir() string { return t.dir }

// State says how much of the kernel is here.
func (t *Tree) State() State { return t.state }

// Version is the release that the top Makefile names, or the zero Version.
func (t *Tree) Version() Version { return t.version }

// Err is nil unless the tree is [Absent]. Then it says how to get one.
func (t *Tree) Err() error { return t.absent }

// Close releases the tree's files and processes.
func (t *Tree) Close() error {
	if t.store == nil {
		return nil
	}
	return t.store.close()
}

// ReadFile reads the file at a slash-separated path, or the excerpt that stands in for it.
func (t *Tree) ReadFile(name string) (*File, error) {
	if t.absent != nil {
		return nil, t.absent
	}
	name = path.Clean(name)
	// Nearly every name is a plain file, which needs no walk through links.
	if fs.ValidPath(name) {
		if data, err := t.store.read(name); err == nil {
			return NewFile(name, data), nil
		}
	}
	info, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrIsDir}
	}
	data, err := t.store.read(info.Path)
	if err != nil {
		return nil, t.pathError("read", name, err)
	}
	f := NewFile(name, data)
	f.Partial = info.Partial
	return f, nil
}

// Stat describes a file or a directory without reading it.
func (t *Tree) Stat(name string) (Info, error) {
	if t.absent != nil {
		return Info{}, t.absent
	}
	name = path.Clean(name)
	info, err := resolve(t.store, name)
	if errors.Is(err, fs.ErrNotExist) {
		info, err = resolve(t.store, name+excerptSuffix)
		info.Partial = true
	}
	if err != nil {
		return Info{}, t.pathError("read", name, err)
	}
	return info, nil
}

// ReadDir lists the names in a directory, sorted. The top of the tree is ".".
func (t *Tree) ReadDir(name string) ([]string, error) {
	info, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	names, err := t.store.readDir(info.Path)
	if err != nil {
		return nil, t.pathError("list", name, err)
	}
	return standIns(names), nil
}

// Files lists the paths of all regular files, sorted. It leaves out symbolic
// links and git's own files. The list is made once; callers must not change it.
func (t *Tree) Files() ([]string, error) { return t.files() }

func (t *Tree) listFiles() ([]string, error) {
	names, err := t.store.files()
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", t.name, err)
	}
	return standIns(names), nil
}

// standIns turns stored names into the names that they answer to.
func standIns(stored []string) []string {
	names := make([]string, 0, len(stored))
	for _, name := range stored {
		if name != PartialMarker && name != ".git" {
			names = append(names, strings.TrimSuffix(name, excerptSuffix))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *Tree) pathError(op, name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
		if t.state != Complete {
			err = ErrNotInCorpus
		}
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
