// Package kconfig_test compares the kconfig package with the kernel's conf.
package kconfig_test

import (
	"regexp"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kconfig"
)

func eachSeries(t *testing.T, test func(t *testing.T, series string)) {
	t.Helper()
	for _, series := range []string{kerneltest.Old, kerneltest.New} {
		t.Run(series, func(t *testing.T) {
			t.Parallel()
			test(t, series)
		})
	}
}

func TestNoKconfigFileHasAnUnparsedLine(t *testing.T) {
	// Help may hold such a line too, but never at the margin.
	entry := regexp.MustCompile(`(?m)^(menu)?config\s`)
	eachSeries(t, func(t *testing.T, series string) {
		tree := kerneltest.Real(t, series)
		names, err := tree.Files()
		if err != nil {
			t.Fatal(err)
		}
		files, lines, entries := 0, 0, 0
		for _, name := range names {
			if !kconfig.IsFileName(name) {
				continue
			}
			raw, err := tree.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			f := kconfig.Parse(raw)
			if f.Problems != nil || f.Account.Unparsed != nil || f.Account.Lines() != raw.NumLines() {
				t.Errorf("%s: %+v of %d lines: %v", name, f.Account, raw.NumLines(), f.Problems)
			}
			if atLeast := len(entry.FindAll(raw.Data, -1)); len(f.Entries) < atLeast {
				t.Errorf("%s: %d entries, want at least %d", name, len(f.Entries), atLeast)
			}
			files, lines, entries = files+1, lines+raw.NumLines(), entries+len(f.Entries)
		}
		if t.Logf("%d files, %d lines, %d entries", files, lines, entries); files < 1000 {
			t.Error("too few files were read")
		}
	})
}
