//go:build unix

package source_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
)

func TestANamedPipeIsAnErrorAndNotAWait(t *testing.T) {
	dir := t.TempDir()
	must(t, syscall.Mkfifo(filepath.Join(dir, "a.c"), 0o666))
	if _, err := kerneltest.Open(t, dir).ReadFile("a.c"); err == nil || !strings.Contains(err.Error(), "a.c: is not a regular file") {
		t.Errorf("got %v", err)
	}
}
