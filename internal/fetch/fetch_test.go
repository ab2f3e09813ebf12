package fetch_test

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kxray/kxray/internal/fetch"
	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/source"
)

var kernel = kerneltest.Files{"fs/a.c": "int a;\n"}.Whole()

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// mirror serves a tarball as kernel.org does, on loopback, and counts its downloads.
func mirror(t *testing.T, tarball []byte, published string) (url string, downloads *atomic.Int32) {
	t.Helper()
	downloads = new(atomic.Int32)
	mux := http.NewServeMux()
	mux.HandleFunc("/v6.x/sha256sums.asc", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n%s  linux-6.12.10.tar.xz\n%s  linux-6.12.1.tar.xz\n", sum(nil), published)
	})
	mux.HandleFunc("/v6.x/linux-6.12.1.tar.xz", func(w http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		w.Header().Set("Content-Encoding", "gzip") // as some servers wrongly do
		_, _ = w.Write(tarball)
	})
	mux.HandleFunc("/cut.tar.xz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(tarball)))
		_, _ = w.Write(tarball[:10])
	})
	mux.HandleFunc("/huge.tar.xz", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99999999999") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, downloads
}

func quiet(string, int64, int64) {}

func wantNoFiles(t *testing.T, dir string) {
	t.Helper()
	_ = filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			t.Errorf("%s was left behind", name)
		}
		return nil
	})
}

func TestThePublishedChecksumIsTakenAndTheKernelIsFetchedOnce(t *testing.T) {
	tarball := kernel.Tarball(t, "linux-6.12.1/", tar.Header{Name: "linux-6.12.1/build", Typeflag: tar.TypeSymlink, Linkname: "/elsewhere"})
	url, downloads := mirror(t, tarball, sum(tarball))
	cache := fetch.Cache{Dir: t.TempDir()}
	var steps []string
	got, err := cache.Fetch(t.Context(), fetch.Request{Version: "6.12.1", Mirror: url, Progress: func(step string, _, _ int64) { steps = append(steps, step) }})
	if err != nil || got.SHA256 != sum(tarball) || kerneltest.Open(t, got.Dir).State() != source.Complete {
		t.Fatal(got, err)
	}
	for _, want := range []string{"downloading linux-6.12.1.tar.xz", "unpacking", "left out linux-6.12.1/build"} {
		if !strings.Contains(strings.Join(steps, "\n"), want) {
			t.Errorf("progress never said %q", want)
		}
	}
	again, err := cache.Fetch(t.Context(), fetch.Request{Version: "6.12.1", SHA256: got.SHA256, Mirror: url, Progress: quiet})
	if err != nil || again != got || downloads.Load() != 1 {
		t.Errorf("again: %v, %v after %d downloads", again, err, downloads.Load())
	}
}

func TestTwoFetchesAtOnceShareOneDownload(t *testing.T) {
	tarball := kernel.Tarball(t, "linux/")
	url, downloads := mirror(t, tarball, "")
	cache := fetch.Cache{Dir: t.TempDir()}
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			if _, err := cache.Fetch(t.Context(), fetch.Request{Source: url + "/v6.x/linux-6.12.1.tar.xz", SHA256: sum(tarball), Progress: quiet}); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); downloads.Load() != 1 || len(cache.List()) != 1 {
		t.Errorf("%d downloads, and the cache holds %v", downloads.Load(), cache.List())
	}
}

func TestAFailedFetchSaysWhyAndLeavesNothing(t *testing.T) {
	good := kernel.Tarball(t, "linux/")
	url, _ := mirror(t, good, sum(nil))
	local := kerneltest.Files{
		"good": string(good), "half": string(good[:len(good)/2]), "other": string(kerneltest.Files{"a": ""}.Tarball(t, "x/")),
		"escape": string(kernel.Tarball(t, "linux/", tar.Header{Name: "linux/../../../../escaped"})),
	}.Dir(t)
	for want, req := range map[string]fetch.Request{
		"has SHA-256 " + sum(good) + ", and " + sum(nil) + " was expected": {Version: "6.12.1"},
		"wrong checksum: the tarball from good":                            {Source: "good", SHA256: sum(nil)},
		"does not list linux-6.12.2.tar.xz":                                {Version: "6.12.2"},
		"linux-6.12.tar.xz: 404":                                           {Version: "6.12", SHA256: sum(good)},
		"no checksummed tarball of 6.13-rc1":                               {Version: "6.13-rc1"},
		"give one with --sha256":                                           {Source: url + "/cut.tar.xz"},
		"cut.tar.xz: unexpected EOF":                                       {Source: url + "/cut.tar.xz", SHA256: sum(good)},
		"limit of 4096 MiB":                                                {Source: url + "/huge.tar.xz", SHA256: sum(good)},
		"me:xxxxx@":                                                        {Source: strings.Replace(url, "//", "//me:secret@", 1) + "/x", SHA256: sum(good)},
		"holds Linux 6.12.1, not 6.1":                                      {Source: "good", Version: "6.1"},
		"half: ":                                                           {Source: "half"},
		"not a kernel":                                                     {Source: "other"},
		`"linux/../../../../escaped": leads out of the tree`:               {Source: "escape"},
		`source "debain" is not`:                                           {Source: "debain"},
	} {
		outer := t.TempDir()
		req.Mirror, req.BaseDir, req.Progress = url, local, quiet
		if _, err := (fetch.Cache{Dir: filepath.Join(outer, "a", "cache")}).Fetch(t.Context(), req); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantNoFiles(t, outer)
	}
}

func TestAnInterruptedFetchLeavesNoHalfTree(t *testing.T) {
	tarball := kernel.Tarball(t, "linux/")
	url, _ := mirror(t, tarball, sum(tarball))
	for _, at := range []string{"downloading", "unpacking"} {
		cache := fetch.Cache{Dir: t.TempDir()}
		ctx, cancel := context.WithCancel(t.Context())
		req := fetch.Request{Version: "6.12.1", Mirror: url, Progress: func(step string, _, _ int64) {
			if strings.HasPrefix(step, at) {
				cancel()
			}
		}}
		if _, err := cache.Fetch(ctx, req); !errors.Is(err, context.Canceled) {
			t.Errorf("stopped while %s: %v", at, err)
		}
		cancel()
		wantNoFiles(t, cache.Dir)

		// What a killed run leaves is never a tree, and the next run clears it.
		if err := kernel.Write(filepath.Join(cache.Dir, "staging", "work", "tree", "linux")); err != nil || len(cache.List()) > 0 {
			t.Fatal(err, cache.List())
		}
		if _, err := cache.Fetch(t.Context(), req); err != nil {
			t.Error(err)
		}
		wantNoFiles(t, filepath.Join(cache.Dir, "staging"))
	}
}

func TestDebianIsAskedForThePinnedRelease(t *testing.T) {
	kerneltest.Tool(t, "sh")
	tools := kerneltest.Files{
		"tarball":   string(kernel.Tarball(t, "linux-source-6.12/")),
		"apt-cache": "#!/bin/sh\necho 'linux-source-6.12 | 6.12.1-1~deb12u1 | mirror Packages'\necho 'linux-source-6.12 | 6.12~rc6-1 | mirror Packages'\n",
		"apt-get":   "#!/bin/sh\n[ \"$3\" = 'linux-source-6.12=6.12.1-1~deb12u1' ] && : > p.deb\n",
		"dpkg-deb":  "#!/bin/sh\nmkdir -p \"$3/usr/src\" && cp \"${0%/*}/tarball\" \"$3/usr/src/linux-source-6.12.tar.xz\"\n",
	}.Dir(t)
	for _, name := range []string{"apt-cache", "apt-get", "dpkg-deb"} {
		if err := os.Chmod(filepath.Join(tools, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	for version, want := range map[string]string{"6.12": "6.12.1 <nil>", "6.12.1": "6.12.1 <nil>", "6.12.7": "as 6.12.1, 6.12-rc6, not 6.12.7"} {
		got, err := fetch.Cache{Dir: t.TempDir()}.Fetch(t.Context(), fetch.Request{Source: fetch.Debian, Version: version, Progress: quiet})
		if !strings.Contains(fmt.Sprint(got.Version, " ", err), want) {
			t.Errorf("%s: got %v, %v; want %q", version, got, err, want)
		}
	}
}
