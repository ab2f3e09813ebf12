package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Top returns the top of the work tree that holds the absolute path dir, if one does.
func Top(dir string) (string, bool) {
	for {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Files lists what is tracked under dir, and what is untracked and not ignored.
// A tracked file may since have been deleted.
func Files(ctx context.Context, dir string) ([]string, error) {
	out, err := Output(ctx, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return records(out), err
}

// Ignored returns those of the paths under dir that git ignores. They need not exist.
func Ignored(ctx context.Context, dir string, paths []string) ([]string, error) {
	cmd := Command(ctx, dir, "check-ignore", "-z", "--stdin")
	// The "./" keeps a name that starts with a colon from being read as pathspec magic.
	cmd.Stdin = strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if exit.ExitCode() == 1 {
			return nil, nil
		}
		return nil, fmt.Errorf("git check-ignore: %s", strings.TrimSpace(string(exit.Stderr)))
	}
	ignored := records(out)
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, err
}
