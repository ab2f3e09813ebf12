package kconfig_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kconfigtest"
	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kconfig"
)

// Made-up Kconfig files reach corners that no kernel has, and conf reads one in a millisecond.
func TestMadeUpKconfigResolvesAsConfResolvesIt(t *testing.T) {
	unmetWarning := regexp.MustCompile(`unmet direct dependencies detected for (\w+)`)
	unmetProblem := regexp.MustCompile(` selects (\w+),`)
	names := func(pattern *regexp.Regexp, text string) (all []string) {
		for _, m := range pattern.FindAllStringSubmatch(text, -1) {
			all = append(all, m[1])
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	eachSeries(t, func(t *testing.T, series string) {
		peer, dir := newPeer(t, series), t.TempDir()
		peer.make(t, "", "build_config")
		files := kerneltest.Files{}
		for _, name := range []string{"Makefile", "scripts/kconfig/symbol.c", "scripts/kconfig/confdata.c"} {
			files[name] = read(t, filepath.Join(peer.tree, name))
		}
		compared := 0
		for seed := range uint64(kerneltest.Size(120, 2000)) {
			made := kconfigtest.Generate(seed, series == kerneltest.Old)
			files["Kconfig"] = made.Kconfig
			m, err := kconfig.Load(t.Context(), files.Tree(t), kconfig.Options{})
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, made.Kconfig)
			}
			write(t, filepath.Join(dir, "Kconfig"), made.Kconfig)
			write(t, filepath.Join(dir, "input"), made.Config)
			for i, mode := range slices.Concat(kconfig.Modes(), kconfig.Modes()[2+seed%3:][:1]) {
				write(t, filepath.Join(dir, ".config"), made.Config)
				cmd := kerneltest.Command(t, dir, filepath.Join(peer.out, "scripts/kconfig/conf"), "--"+string(mode), "Kconfig")
				var stderr bytes.Buffer
				cmd.Env, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH")}, &stderr
				input := []string{made.Config}
				switch {
				case mode == kconfig.Defconfig:
					cmd.Args[1] += "=input"
				case i == len(kconfig.Modes()):
					cmd.Env = append(cmd.Env, "KCONFIG_ALLCONFIG=input")
				case mode != kconfig.OldDefconfig:
					input = nil
				}
				if err := cmd.Run(); err != nil {
					t.Fatalf("seed %d: %v: %s\n%s", seed, err, &stderr, made.Kconfig)
				}
				got := resolve(t, m, mode, input...)
				what := fmt.Sprintf("seed %d, %s from %d files", seed, mode, len(input))
				if !same(t, what, read(t, filepath.Join(dir, ".config")), got) {
					t.Fatalf("%s\n%s", made.Kconfig, made.Config)
				}
				// In the other modes conf also warns of states that it passes through.
				if diff := cmp.Diff(names(unmetWarning, stderr.String()), names(unmetProblem, fmt.Sprint(got.UnmetSelects()))); diff != "" && input == nil {
					t.Fatalf("%s: unmet selects: %s\n%s", what, diff, made.Kconfig)
				}
				compared++
			}
			if cycles := m.Cycles(); cycles != nil {
				t.Fatalf("seed %d: conf sees no cycle: %v", seed, cycles)
			}
		}
		t.Logf("%d files are the same byte for byte", compared)
	})
}
