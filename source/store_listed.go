package source

import (
	"io/fs"
	"path"
)

// listedStore is a store whose entries are all known when it is opened:
// a git revision, a tarball or an fs.FS.
type listedStore struct {
	entries  map[string]listedEntry
	children map[string][]string
	release  func() error
}

type listedEntry struct {
	entry
	load func() ([]byte, error)
}

func newListedStore(release func() error) *listedStore {
	return &listedStore{
		entries:  map[string]listedEntry{".": {entry: entry{mode: fs.ModeDir}}},
		children: map[string][]string{},
		release:  release,
	}
}

// add records an entry and the directories above it. A later entry replaces an
// earlier one of the same name, as it does when tar unpacks.
func (s *listedStore) add(name string, e listedEntry) {
	for {
		_, known := s.entries[name]
		s.entries[name] = e
		if known {
			return
		}
		parent := path.Dir(name)
		s.children[parent] = append(s.children[parent], path.Base(name))
		name, e = parent, listedEntry{entry: entry{mode: fs.ModeDir}}
	}
}

func (s *listedStore) lstat(name string) (entry, error) {
	e, ok := s.entries[name]
	if !ok {
		return entry{}, fs.ErrNotExist
	}
	return e.entry, nil
}

func (s *listedStore) read(name string) ([]byte, error) {
	e, ok := s.entries[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	if err := readable(e.mode, e.size); err != nil {
		return nil, err
	}
	return e.load()
}

func (s *listedStore) readDir(name string) ([]string, error) {
	if !s.entries[name].mode.IsDir() {
		return nil, fs.ErrInvalid
	}
	return s.children[name], nil
}

func (s *listedStore) files() ([]string, error) {
	var names []string
	for name, e := range s.entries {
		if e.mode.IsRegular() {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *listedStore) close() error { return s.release() }

// FromFS makes a Tree of the files in fsys, such as an embed.FS or a test's
// fstest.MapFS. The name is used in messages.
func FromFS(name string, fsys fs.FS) (*Tree, error) {
	s := newListedStore(func() error { return nil })
	err := fs.WalkDir(fsys, ".", func(file string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		e := listedEntry{
			entry: entry{mode: d.Type(), size: info.Size()},
			load:  func() ([]byte, error) { return fs.ReadFile(fsys, file) },
		}
		if e.mode&fs.ModeSymlink != 0 {
			e.target, err = fs.ReadLink(fsys, file)
		}
		s.add(file, e)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newTree(name, s), nil
}
