package kxray

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kxray/kxray/internal/git"
	"github.com/kxray/kxray/refcheck"
)

// ListFiles returns the project's files, slash-separated from the root and sorted.
//
// In a git work tree they are what git tracks or does not ignore. Left out are
// hidden, testdata, vendor and node_modules folders unless Include names them,
// the corpus, and any folder that is a kernel or has a refcheck.toml of its own.
func (cfg Config) ListFiles(ctx context.Context) ([]string, error) {
	skipped := map[string]bool{".": false}
	var skips func(dir string) bool
	skips = func(dir string) bool {
		skip, known := skipped[dir]
		if !known {
			skip = skips(path.Dir(dir)) || cfg.skipsDir(dir)
			skipped[dir] = skip
		}
		return skip
	}
	list := cfg.walk
	if git.Governs(ctx, cfg.Root) {
		list = cfg.tracked
	}
	names, err := list(ctx, skips)
	// A slip here would make every check pass.
	for _, glob := range cfg.Files.Include {
		if err == nil && !slices.ContainsFunc(names, func(name string) bool { return covers([]string{glob}, name) }) {
			return nil, fmt.Errorf("%s: include has %q, which matches no file; correct it or take it out", ConfigFile, glob)
		}
	}
	// An included document brings along the files that hold its citations.
	included := map[string]bool{}
	for _, name := range names {
		if covers(cfg.Files.Include, name) {
			refs := refcheck.FileNamesFor(name)
			included[name], included[refs[0]], included[refs[1]], included[path.Join(path.Dir(name), "claims.toml")] = true, true, true, true
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return covers(cfg.Files.Exclude, name) || len(cfg.Files.Include) > 0 && !included[name]
	})
	slices.Sort(names)
	return slices.Compact(names), err
}

// reads reports whether ListFiles would list a file, without listing the rest.
func (cfg Config) reads(ctx context.Context, name string) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if cfg.skipsDir(dir) {
			return false
		}
	}
	if git.Governs(ctx, cfg.Root) {
		if listed, err := git.Files(ctx, cfg.Root, name); err == nil && len(listed) == 0 {
			return false
		}
	}
	return !covers(cfg.Files.Exclude, name) && (len(cfg.Files.Include) == 0 || covers(cfg.Files.Include, name))
}

func (cfg Config) skipsDir(dir string) bool {
	base, full := path.Base(dir), filepath.Join(cfg.Root, filepath.FromSlash(dir))
	if strings.HasPrefix(base, ".") || base == "testdata" || base == "vendor" || base == "node_modules" {
		return !slices.ContainsFunc(cfg.Files.Include, func(glob string) bool { return strings.HasPrefix(glob+"/", dir+"/") })
	}
	return dir == CorpusDir || covers(cfg.Files.Exclude, dir) || exists(full, ConfigFile) || isKernel(full)
}

// covers reports whether a glob matches name or a folder above it.
func covers(globs []string, name string) bool {
	for _, glob := range globs {
		for at := name; at != "."; at = path.Dir(at) {
			if glob == "." || doublestar.MatchUnvalidated(glob, at) {
				return true
			}
		}
	}
	return false
}

func (cfg Config) tracked(ctx context.Context, skips func(string) bool) ([]string, error) {
	names, err := git.Files(ctx, cfg.Root)
	return slices.DeleteFunc(names, func(name string) bool { return skips(path.Dir(name)) || !cfg.isFile(name) }), err
}

// isFile is false for a deleted file, a submodule, and a link to a folder or to nothing.
func (cfg Config) isFile(name string) bool {
	info, err := os.Stat(filepath.Join(cfg.Root, filepath.FromSlash(name)))
	return err == nil && !info.IsDir() || errors.Is(err, fs.ErrPermission)
}

func (cfg Config) walk(ctx context.Context, skips func(string) bool) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(cfg.Root), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && skips(name):
			return fs.SkipDir
		case d.Type().IsRegular() || d.Type()&fs.ModeSymlink != 0 && cfg.isFile(name):
			names = append(names, name)
		}
		return ctx.Err()
	})
	return names, err
}
