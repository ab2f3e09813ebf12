package kerneltest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"slices"
	"testing"
)

// Tarball packs the files under a top folder, and then any extra empty members, with gzip.
func (f Files) Tarball(t testing.TB, top string, extra ...tar.Header) []byte {
	t.Helper()
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(f)) {
		errs = append(errs, w.WriteHeader(&tar.Header{Name: top + name, Mode: 0o644, Size: int64(len(f[name]))}))
		_, err := w.Write([]byte(f[name]))
		errs = append(errs, err)
	}
	for _, h := range extra {
		errs = append(errs, w.WriteHeader(&h))
	}
	if err := errors.Join(append(errs, w.Close(), compressed.Close())...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// Commit makes dir a git repository if it is none, and commits all that is in it.
func Commit(t testing.TB, dir string) {
	t.Helper()
	git := Tool(t, "git")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false", "commit", "-qm", "test"}} {
		Output(t, Command(t, dir, git, args...))
	}
}
