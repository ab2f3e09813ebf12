package kxray_test

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/kxray/kxray/corpora"
	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/source"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample is the sample project with some more files, and its newer kernel.
func sample(t *testing.T, more kerneltest.Files) (kxray.Config, *source.Tree) {
	t.Helper()
	dir := t.TempDir()
	must(t, errors.Join(os.CopyFS(dir, corpora.Sample()), more.Write(dir)))
	cfg, err := kxray.LoadConfig(dir)
	must(t, err)
	return cfg, kerneltest.Open(t, filepath.Join(dir, "new"))
}

func TestTheGatesAreOrdinaryAnalyzers(t *testing.T) {
	cfg, tree := sample(t, kerneltest.Files{"more/a.md": "[a-R1] `more/gone.md` fs/gone.c", "more/refs.toml": "schema = 9", "more/claims.toml": "[[claims]]"})
	report, err := kxray.Run(t.Context(), cfg, tree)
	must(t, err)
	var want, got, reporters []string
	for _, f := range report.Findings {
		want = append(want, f.String())
	}

	suite, err := kxray.Gates(t.Context(), cfg, tree)
	must(t, err)
	var analyzers []*analysis.Analyzer
	for _, g := range suite {
		analyzers = append(analyzers, g.Analyzer)
	}
	project := &packages.Package{ID: "project", Name: "project", PkgPath: "project", Fset: token.NewFileSet(), Types: types.NewPackage("project", "project"), TypesInfo: &types.Info{}, TypesSizes: types.SizesFor("gc", "amd64")}
	names, err := cfg.ListFiles(t.Context())
	must(t, err)
	for _, name := range names {
		project.OtherFiles = append(project.OtherFiles, filepath.Join(cfg.Root, name))
	}
	graph, err := checker.Analyze(analyzers, []*packages.Package{project}, nil)
	must(t, err)
	for _, action := range graph.Roots {
		must(t, action.Err)
		for _, d := range action.Diagnostics {
			at := project.Fset.Position(d.Pos)
			name, _ := filepath.Rel(cfg.Root, at.Filename)
			got = append(got, kxray.Finding{Gate: action.Analyzer.Name, Code: d.Category, File: filepath.ToSlash(name), Line: at.Line, Column: at.Column, Message: d.Message}.String())
			reporters = append(reporters, action.Analyzer.Name)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("(-our driver +theirs):\n%s", diff)
	}
	if diff := cmp.Diff("citations claims markers mentions paths refs", strings.Join(slices.Compact(slices.Sorted(slices.Values(reporters))), " ")); diff != "" {
		t.Error(diff)
	}
}

func TestAFileThatCannotBeReadIsAFindingAndStopsNoOther(t *testing.T) {
	cfg, tree := sample(t, kerneltest.Files{"big.refs.toml": "", "big.md": ""})
	for _, name := range []string{"big.refs.toml", "big.md"} {
		must(t, os.Truncate(filepath.Join(cfg.Root, name), text.MaxSize+1))
	}
	report, err := kxray.Run(t.Context(), cfg, tree)
	must(t, err)
	got := []string{report.Findings[0].String(), report.Findings[1].String()}
	want := []string{
		"big.md:1:1: cannot read this file: is larger than the limit of 64 MiB [documents/unreadable]",
		"big.refs.toml:1:1: cannot read this file: is larger than the limit of 64 MiB [refs/unreadable]",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(report.Citations) != 7 {
		t.Errorf("%d citations were checked\n%s", len(report.Citations), diff)
	}
}

func TestAMarkerFindsItsEntryNearestFirst(t *testing.T) {
	refs := "schema = 2\n[[references]]\nid = \"a-R1\"\npath = \"fs/put.c\"\nsymbol = \"toy_put\"\n"
	cfg, tree := sample(t, kerneltest.Files{
		"one/a.md": "[a-R1]", "one/refs.toml": refs, "two/a.md": "[a-R1] [b-R1]", "two/a.refs.toml": refs, "far.md": "[a-R1] [notes-R1]",
	})
	cfg.Gates.Only = []string{"markers"}
	report, err := kxray.Run(t.Context(), cfg, tree)
	must(t, err)
	var got []string
	for _, f := range report.Findings {
		got = append(got, f.String())
	}
	want := []string{
		"far.md:1:1: [a-R1] has an entry in each of one/refs.toml and two/a.refs.toml; rename all but one [markers/ambiguous]",
		"two/a.md:1:8: [b-R1] has no entry in two/a.refs.toml; did you mean a-R1? [markers/no-entry]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAcceptingAnIDOfTwoFilesTakesTheFileToo(t *testing.T) {
	cfg, tree := sample(t, nil)
	content, err := os.ReadFile(filepath.Join(cfg.Root, "notes.refs.toml"))
	must(t, errors.Join(err, kerneltest.Files{"copy/refs.toml": string(content)}.Write(cfg.Root)))
	if _, err := kxray.Confirm(t.Context(), cfg, tree, kxray.ConfirmOptions{Accept: []string{"notes-R3"}}); err == nil || !strings.Contains(err.Error(), "--accept copy/refs.toml:notes-R3") {
		t.Errorf("got %v", err)
	}
	report, err := kxray.Confirm(t.Context(), cfg, tree, kxray.ConfirmOptions{Accept: []string{"copy/refs.toml:notes-R3"}})
	must(t, err)
	if copied, original := report.Citations[2], report.Citations[9]; copied.Status != "ok" || original.Status != "changed" {
		t.Errorf("the copy is %s, and the original %s", copied.Status, original.Status)
	}
}

func TestWhichFilesAreAProjects(t *testing.T) {
	cfg := kxray.Config{Root: kerneltest.Files{
		"a.md": "", "docs/b.md": "", "docs/b.refs.toml": "", "docs/refs.toml": "", "docs/c.txt": "", "docs/old/d.md": "", ".github/e.md": "",
		"testdata/f.md": "", "nested/refcheck.toml": "", "nested/g.md": "", "corpora/source/pinned/h.rst": "",
	}.Dir(t)}
	must(t, kerneltest.Files{"i.rst": ""}.Whole().Write(filepath.Join(cfg.Root, "linux")))
	for want, selection := range map[string]kxray.FileSelection{
		"a.md docs/b.md docs/b.refs.toml docs/c.txt docs/old/d.md docs/refs.toml": {},
		"a.md docs/b.md docs/b.refs.toml docs/refs.toml":                          {Exclude: []string{"docs/old", "**/*.txt"}},
		".github/e.md docs/b.md docs/b.refs.toml docs/refs.toml":                  {Include: []string{"docs/*.md", ".github"}},
	} {
		cfg.Files = selection
		got, err := cfg.ListFiles(t.Context())
		if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" || err != nil {
			t.Errorf("%+v: %v\n%s", selection, err, diff)
		}
	}
}

func TestARunStopsWithItsContext(t *testing.T) {
	cfg, tree := sample(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := kxray.Run(ctx, cfg, tree); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("[kernel]\nversion = \"6.12\"\n[files]\nexclude = [\"a/**\"]\n[[planned]]\npath = \"a\"\nreason = \"b\"\n")
	f.Add("kernel = { source = 'debian' }\ngates.disable = ['paths']")
	f.Fuzz(func(t *testing.T, content string) {
		dir := kerneltest.Files{kxray.ConfigFile: content}.Dir(t)
		before, err := kxray.LoadConfig(dir)
		if err != nil || before.WritePin(t.Context(), kxray.Pin{Version: "6.1"}) != nil {
			return
		}
		after, err := kxray.LoadConfig(dir)
		if err != nil || after.Kernel != (kxray.Pin{Version: "6.1"}) || !cmp.Equal(before.Files, after.Files) || len(before.Planned) != len(after.Planned) {
			t.Fatalf("before %+v, after %+v, %v", before, after, err)
		}
	})
}
