//go:build unix

package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kxray/kxray/internal/atomicfile"
)

func TestAFileKeepsItsModeAndALinkStaysALink(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Symlink("file", link), atomicfile.Write(t.Context(), link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(file)
	target, _ := os.Readlink(link)
	info, _ := os.Stat(file)
	entries, _ := os.ReadDir(dir)
	if string(content) != "new" || target != "file" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("content %q, link to %q, mode %v, folder %v", content, target, info.Mode(), entries)
	}
}

func TestAFailedEditWritesNothing(t *testing.T) {
	file, failure := filepath.Join(t.TempDir(), "file"), errors.New("no")
	changed, err := atomicfile.Update(t.Context(), file, func([]byte) ([]byte, error) { return []byte("half"), failure })
	if _, missing := os.Stat(file); changed || !errors.Is(err, failure) || missing == nil {
		t.Errorf("changed %v, error %v, file %v", changed, err, missing)
	}
}
