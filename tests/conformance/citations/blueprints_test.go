package citations_test

import (
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/refcheck"
)

// A copy of the real files, so that the test holds on whichever 6.12 Debian serves.
func TestOneLineDeepInsideACitedFunctionIsAChange(t *testing.T) {
	const file, name = "mm/filemap.c", "generic_perform_write"
	f, err := kerneltest.Real(t, kerneltest.New).ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	code := string(f.Data)
	citations := confirmed(t, kerneltest.Files{file: code}.Tree(t), []function{{file, name}}, "")
	start := strings.Index(code, "\nssize_t "+name)
	deep := start + strings.Index(code[start:], "cond_resched();")
	for edited, want := range map[string]refcheck.Status{
		code[:deep] + "if (written) " + code[deep:]:                            refcheck.Changed,
		code[:start] + strings.ReplaceAll(code[start:], "fsdata", "fs_data"):   refcheck.Changed,
		code[:deep] + "/* Yield. */\n" + code[deep:]:                           refcheck.OK,
		"\uFEFF" + strings.NewReplacer("\t", "  ", "\n", "\r\n").Replace(code): refcheck.OK,
	} {
		results, err := refcheck.Check(t.Context(), kerneltest.Files{file: edited}.Tree(t), citations)
		if err != nil || results[0].Status != want {
			t.Errorf("got %s (%s), %v; want %s", results[0].Status, results[0].Reason, err, want)
		}
	}
}

// On another release of 6.12 a citation may rightly fire. Most must still hold.
func TestTheBlueprintsHoldOnWhicheverKernelIsServed(t *testing.T) {
	tree := kerneltest.Real(t, kerneltest.New)
	cfg, err := kxray.LoadConfig(kerneltest.Repo(t))
	if err != nil {
		t.Fatal(err)
	}
	cfg.Gates.Only = []string{"citations"}
	report, err := kxray.Run(t.Context(), cfg, tree)
	if err != nil {
		t.Fatal(err)
	}
	holding := map[string]int{}
	for _, c := range report.Citations {
		if c.Status == refcheck.OK {
			holding[c.File]++
		} else if tree.Version().String() == cfg.Kernel.Version {
			t.Errorf("%s is %s on the pinned kernel", c.ID, c.Status)
		}
	}
	if holding["blueprints/write-path.refs.toml"] < 30 || holding["blueprints/page-fault.refs.toml"] < 20 {
		t.Errorf("on %s only these hold: %v", tree.Version(), holding)
	}
}
