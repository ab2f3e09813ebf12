package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
)

const module = "github.com/kxray/kxray/"

// layer orders the packages. Plumbing under internal/ has none: it counts as
// whatever it imports, which the dependencies of its importers reveal.
func layer(pkg string) (int, bool) {
	name, ours := strings.CutPrefix(pkg, module)
	top, _, _ := strings.Cut(name, "/")
	switch {
	case !ours:
		return 0, false
	case top == "cmd":
		return 6, true
	case strings.HasPrefix(name, "internal/cli"):
		return 5, true
	case name == "kxray" || strings.HasPrefix(name, "kxray/ask"):
		return 4, true
	case strings.HasPrefix(name, "kxray/gates"):
		return 3, true
	case top == "source":
		return 1, true
	}
	return 2, top != "internal" && top != "tests"
}

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	listing := kerneltest.Output(t, kerneltest.Command(t, "..", "go", "list", "-f", `{{.ImportPath}} {{.Name}} {{join .Deps " "}}`, "./..."))
	layered := 0
	for line := range strings.Lines(listing) {
		fields := strings.Fields(line)
		pkg, name, deps := fields[0], fields[1], fields[2:]
		// pre-commit installs every command of the module for each user.
		if name == "main" && !slices.Contains([]string{module + "cmd/kxray", module + "cmd/refcheck"}, pkg) {
			t.Errorf("%s is a third command", pkg)
		}
		own, ok := layer(pkg)
		if !ok {
			continue
		}
		layered++
		for _, dep := range deps {
			if theirs, ok := layer(dep); ok && theirs > own {
				t.Errorf("%s depends on %s, which is above it", pkg, dep)
			}
		}
	}
	if layered < 10 {
		t.Errorf("only %d packages were looked at", layered)
	}
}
