package tables

import (
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
)

// BenchmarkVersusGetMaintainer times whole processes, with no history to ask.
func BenchmarkVersusGetMaintainer(b *testing.B) {
	tree, kxray := kerneltest.Real(b, kerneltest.New), kerneltest.Build(b)
	all, err := tree.Files()
	if err != nil {
		b.Fatal(err)
	}
	flags := []string{"--nogit", "--nogit-fallback", "-f"}
	script := func(times int, files []string) func() {
		return func() {
			for range times {
				perl(b, tree.Dir(), nil, append(append([]string{"scripts/get_maintainer.pl"}, flags...), files...)...)
			}
		}
	}
	standIn := func(times int, files []string) func() {
		return func() {
			for range times {
				kerneltest.Output(b, kerneltest.Command(b, tree.Dir(), kxray, append(append([]string{"get-maintainer"}, flags...), files...)...))
			}
		}
	}
	onAll := func(args ...string) func() {
		paths := strings.Join(all, "\n")
		return func() {
			cmd := kerneltest.Command(b, tree.Dir(), kxray, args...)
			cmd.Stdin = strings.NewReader(paths)
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
		}
	}
	one, some, twenty := []string{"fs/proc/base.c"}, sample(b, tree, "", 200), sample(b, tree, "", 20)
	for _, c := range []struct {
		name       string
		ours, peer func()
	}{
		{"one file, 20 times", standIn(20, one), script(20, one)},
		{"200 files", standIn(1, some), script(1, some)},
		{"who on all files, the script on 20", onAll("who", "--tree", ".", "-"), script(1, twenty)},
		{"who in JSON on all files, the script on 20", onAll("who", "--tree", ".", "--format", "json", "-"), script(1, twenty)},
		{"get-maintainer on all files, the script on 20", onAll(append(append([]string{"get-maintainer"}, flags...), "-")...), script(1, twenty)},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.ours() // so that a single round does not time the first reading of the files
			kerneltest.Versus(b, "script", c.ours, c.peer)
		})
	}
}
