package cli

import (
	"strings"
	"testing"
)

func TestUnderTheScriptsNameKxrayIsGetMaintainer(t *testing.T) {
	for argv, want := range map[string]string{
		"./scripts/get_maintainer.pl -f x": "get-maintainer -f x",
		"get_maintainer.exe":               "get-maintainer",
		"get_maintainer/kxray who x":       "who x",
	} {
		if got := strings.Join(standInArguments(strings.Fields(argv)), " "); got != want {
			t.Errorf("%s: got %q, want %q", argv, got, want)
		}
	}
}
