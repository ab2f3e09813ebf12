// Package git asks the git command about a repository, and only ever reads it.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// Command prepares git to run on the repository that holds dir.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// A repository is data, so the programs that its configuration names stay unrun.
	safe := []string{"-C", dir, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never"}
	cmd := exec.CommandContext(ctx, "git", append(safe, args...)...)
	// In a hook git exports the place of the repository that is being committed
	// to, which would override dir.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}, name)
	})
	return cmd
}

// Output runs git and returns what it printed. An error carries git's own words.
func Output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	out, err := Command(ctx, dir, args...).Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// records splits the output of a command that was given -z.
func records(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}
