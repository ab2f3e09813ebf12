package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/kxray/kxray/internal/archive"
)

// openTarball copies the tarball's files into one temporary file, because a
// compressed stream cannot be read from the middle.
func openTarball(ctx context.Context, name string) (*Tree, error) {
	in, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	spool, err := os.CreateTemp("", "kxray-tarball-")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, not even a killed process leaves it behind.
	removed := os.Remove(spool.Name()) == nil
	release := func() error {
		if removed {
			return spool.Close()
		}
		return errors.Join(spool.Close(), os.Remove(spool.Name()))
	}

	var names []string
	entries := map[string]listedEntry{}
	var size int64
	buf := make([]byte, 256<<10)
	top, err := archive.Walk(ctx, in, func(m archive.Member, content io.Reader) error {
		e := listedEntry{entry: entry{mode: m.Mode.Type(), size: m.Size, target: m.Target}}
		switch {
		case m.SameAs != "":
			e = entries[m.SameAs]
		case m.Mode.IsRegular():
			start := size
			n, err := io.CopyBuffer(io.NewOffsetWriter(spool, start), content, buf)
			if err != nil {
				return err
			}
			size += n
			e.load = func() ([]byte, error) {
				data := make([]byte, n)
				_, err := spool.ReadAt(data, start)
				return data, err
			}
		}
		names = append(names, m.Name)
		entries[m.Name] = e
		return nil
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), release())
	}
	s := newListedStore(release)
	for _, member := range names {
		if inner := archive.Below(top, member); fs.ValidPath(inner) {
			s.add(inner, entries[member])
		}
	}
	return newTree(name, s), nil
}
