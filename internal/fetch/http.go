package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/kxray/kxray/source"
)

const (
	kernelOrgReleases = "https://cdn.kernel.org/pub/linux/kernel"
	checksumsFile     = "sha256sums.asc" // kernel.org has one in each folder of releases

	maxDownload  = 4 << 30
	maxChecksums = 16 << 20
	stallLimit   = time.Minute
)

func isURL(s string) bool { return strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://") }

// redacted hides a URL's password.
func redacted(s string) string {
	if u, err := url.Parse(s); err == nil && isURL(s) {
		return u.Redacted()
	}
	return s
}

func kernelOrgURL(mirror, version string) (string, error) {
	if version == "" {
		return "", errors.New("no kernel is pinned; say which to get, as in: kxray fetch --kernel 6.12.1")
	}
	v, err := source.ParseVersion(version)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(v.Extra, "-") {
		return "", fmt.Errorf("kernel.org publishes no checksummed tarball of %s; give its URL as the source, with its sha256", v)
	}
	folder := fmt.Sprintf("v%d.x", v.Major)
	if v.Major < 3 {
		folder = fmt.Sprintf("v%d.%d", v.Major, v.Minor)
	}
	return fmt.Sprintf("%s/%s/linux-%s.tar.xz", strings.TrimSuffix(cmp.Or(mirror, kernelOrgReleases), "/"), folder, v), nil
}

func fromURL(ctx context.Context, req *Request, address, work string) (*os.File, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if req.SHA256 == "" {
		if req.SHA256, err = publishedChecksum(ctx, u); err != nil {
			return nil, fmt.Errorf("no checksum is pinned, and none is published (%w); give one with --sha256", err)
		}
	}
	f, err := os.Create(filepath.Join(work, "download"))
	if err != nil {
		return nil, err
	}
	if err := download(ctx, f, u, maxDownload, req.Progress); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	_, err = f.Seek(0, io.SeekStart)
	return f, err
}

// publishedChecksum looks in the list that kernel.org and its mirrors keep beside a tarball.
func publishedChecksum(ctx context.Context, tarball *url.URL) (string, error) {
	list := tarball.ResolveReference(&url.URL{Path: checksumsFile})
	var body bytes.Buffer
	if err := download(ctx, &body, list, maxChecksums, nil); err != nil {
		return "", err
	}
	name := path.Base(tarball.Path)
	for line := range strings.Lines(body.String()) {
		if fields := strings.Fields(line); len(fields) == 2 && len(fields[0]) == 64 && strings.TrimPrefix(fields[1], "*") == name {
			return strings.ToLower(fields[0]), nil
		}
	}
	return "", fmt.Errorf("%s does not list %s", list.Redacted(), name)
}

func download(ctx context.Context, w io.Writer, u *url.URL, limit int64, progress Progress) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("the server sent nothing for %v", stallLimit)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return err
	}
	// Otherwise net/http would decompress a .tar.gz that is served with a
	// Content-Encoding, and the checksum would be that of other bytes.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", u.Redacted(), response.Status)
	}
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", u.Redacted(), limit>>20)
	if response.ContentLength > limit {
		return tooLarge
	}
	body := &meter{ctx: ctx, r: io.LimitReader(response.Body, limit+1), step: "downloading " + path.Base(u.Path), total: response.ContentLength}
	body.progress = func(step string, done, total int64) {
		if stall.Reset(stallLimit); progress != nil {
			progress(step, done, total)
		}
	}
	n, err := io.Copy(w, body)
	if err != nil {
		return fmt.Errorf("downloading %s: %w", u.Redacted(), err)
	}
	if n > limit {
		return tooLarge
	}
	return nil
}
