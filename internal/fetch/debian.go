package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kxray/kxray/source"
)

// fromDebian takes the tarball out of a linux-source package, which apt has
// verified. A version with no patch level and no checksum means whichever release
// of that series Debian serves.
func fromDebian(ctx context.Context, req *Request, work string) (*os.File, error) {
	want, err := source.ParseVersion(req.Version)
	if err != nil {
		return nil, errors.New("say which kernel to get from Debian, as in: kxray fetch --source debian --kernel 6.12")
	}
	name := fmt.Sprintf("linux-source-%d.%d", want.Major, want.Minor)
	listing, err := command(ctx, work, "apt-cache", "madison", name)
	if err != nil {
		return nil, err
	}
	packages, releases := parseMadison(listing)
	if len(packages) == 0 {
		return nil, fmt.Errorf("apt knows no package %s; run apt-get update, or use another source", name)
	}
	i := slices.Index(releases, want.String())
	if want.Patch == 0 && req.SHA256 == "" {
		i, req.Version = 0, releases[0]
	}
	if i < 0 {
		return nil, fmt.Errorf("apt serves %s as %s, not %s; if apt-get update does not bring it, move to the newer one with: kxray fetch --source debian --kernel %s --pin",
			name, strings.Join(slices.Compact(releases), ", "), want, releases[0])
	}

	req.Progress("downloading "+name+" "+packages[i]+" with apt-get", 0, 0)
	if _, err := command(ctx, work, "apt-get", "download", "-qq", name+"="+packages[i]); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(work)
	if err != nil || len(entries) != 1 {
		return nil, errors.Join(fmt.Errorf("apt-get download did not leave one package of %s", name), err)
	}
	if _, err := command(ctx, work, "dpkg-deb", "--extract", entries[0].Name(), "package"); err != nil {
		return nil, err
	}
	return os.Open(filepath.Join(work, "package", "usr", "src", name+".tar.xz"))
}

// parseMadison lists the versions of a package, newest first, and the kernel release of each.
func parseMadison(listing []byte) (packages, releases []string) {
	for line := range strings.Lines(string(listing)) {
		columns := strings.Split(line, "|") // name | version | archive
		if len(columns) < 3 || strings.HasSuffix(strings.TrimSpace(columns[2]), "Sources") {
			continue
		}
		version := strings.TrimSpace(columns[1])
		upstream, _, _ := strings.Cut(version[strings.IndexByte(version, ':')+1:], "-")
		if v, err := source.ParseVersion(strings.ReplaceAll(upstream, "~", "-")); err == nil {
			packages, releases = append(packages, version), append(releases, v.String())
		}
	}
	return packages, releases
}

func command(ctx context.Context, dir, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%s %s: %s", name, args[0], bytes.TrimSpace(exit.Stderr))
	}
	if err != nil {
		return nil, fmt.Errorf("the source %q needs Debian's tools: %w", Debian, err)
	}
	return out, nil
}
