package kconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kconfig"
)

const (
	modules  = "config MODULES; bool \"modules\"; default y; modules; "
	linux6_1 = "VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 0\n"
)

// unfold lets a table write lines with "; " between them.
func unfold(s string) string { return strings.ReplaceAll(s, "; ", "\n") + "\n" }

func loadFiles(t testing.TB, files kerneltest.Files, o kconfig.Options) *kconfig.Model {
	t.Helper()
	m, err := kconfig.Load(t.Context(), files.Tree(t), o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func load(t testing.TB, folded string) *kconfig.Model {
	t.Helper()
	return loadFiles(t, kerneltest.Files{"Kconfig": unfold(folded)}.Whole(), kconfig.Options{})
}

// settings reads "A=y B=n" as a configuration with one on each line.
func settings(t testing.TB, words string) *kconfig.Config {
	t.Helper()
	var content strings.Builder
	for word := range strings.FieldsSeq(words) {
		content.WriteString(kconfig.Prefix + word + "\n")
	}
	return parseConfig(t, content.String())
}

func resolve(t testing.TB, m *kconfig.Model, mode kconfig.Mode, configs ...*kconfig.Config) *kconfig.Result {
	t.Helper()
	r, err := m.Resolve(kconfig.Request{Mode: mode, Configs: configs})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// words is the reverse of settings. It leaves out MODULES=y.
func words(all []kconfig.Setting) string {
	var out []string
	for _, s := range all {
		out = append(out, s.Name+"="+s.Value)
	}
	return strings.TrimPrefix(strings.Join(out, " "), "MODULES=y ")
}

func codes(problems []kconfig.Problem) string {
	var out []string
	for _, p := range problems {
		out = append(out, fmt.Sprintf("%d %s: %s", p.Line, p.Code, p.Message))
	}
	return strings.Join(out, "\n")
}
