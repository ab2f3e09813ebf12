// Package atomicfile changes users' files so that a crash, a full disk or a
// second kxray leaves each file whole and loses no edit.
package atomicfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/kxray/kxray/internal/text"
)

// Update replaces a file's content by edit's result, and reports whether that
// differs from what was there. A missing file is given to edit as nil.
//
// No other Update runs between the read and the write. A file keeps its
// permissions, and a symbolic link stays a link.
func Update(ctx context.Context, name string, edit func(old []byte) ([]byte, error)) (changed bool, err error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return false, err
	}
	unlock, err := LockDir(ctx, filepath.Dir(name))
	if err != nil {
		return false, err
	}
	defer unlock()

	old, err := text.ReadFile(name)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return false, err
	}
	edited, err := edit(old)
	if err != nil || bytes.Equal(old, edited) && (!missing || edited == nil) {
		return false, err
	}
	if err := maybe.WriteFile(name, edited, 0o666); err != nil {
		return false, fmt.Errorf("%s is unchanged, because it could not be written: %w", name, err)
	}
	return true, nil
}

// Write gives a file new content, whatever it held.
func Write(ctx context.Context, name string, data []byte) error {
	_, err := Update(ctx, name, func([]byte) ([]byte, error) { return append([]byte{}, data...), nil })
	return err
}
