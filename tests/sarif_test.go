package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kxray/kxray/internal/kerneltest"
)

// sarifSchema is OASIS's schema of SARIF 2.1.0. go-sarif carries it, but would
// validate its own rewriting of our output, so it is taken from that module's source.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	dir := kerneltest.Output(t, kerneltest.Command(t, ".", "go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"))
	code := read(t, filepath.Join(strings.TrimSpace(dir), "schema.go"))
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(code[strings.Index(code, "`")+1 : strings.LastIndex(code, "`")]))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func TestSARIFValidatesAgainstItsSchema(t *testing.T) {
	t.Parallel()
	schema := sarifSchema(t)
	validate := func(output string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(output))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	repo := kerneltest.Files{"docs/é #1.md": "名 fs/gone.c [a-R1]"}.Dir(t)
	if err := os.Mkdir(filepath.Join(repo, ".git"), 0o777); err != nil {
		t.Fatal(err)
	}
	run := func(root string, status int) string {
		return kerneltest.OutputWithStatus(t, kerneltest.Command(t, root, "kxray", "check", "--root", ".", "--format", "sarif", "--tree", kerneltest.Files{}.Whole().Dir(t)), status)
	}
	output := run(filepath.Join(repo, "docs"), 1)
	for _, output := range []string{output, run(t.TempDir(), 0)} {
		if err := validate(output); err != nil {
			t.Error(err)
		}
	}
	if validate(strings.Replace(output, `"error"`, `"fatal"`, 1)) == nil {
		t.Error("the schema takes anything")
	}

	var log sarif.Report
	if err := json.Unmarshal([]byte(output), &log); err != nil {
		t.Fatal(err)
	}
	first := log.Runs[0].Results[0]
	at := first.Locations[0].PhysicalLocation
	if diff := cmp.Diff([]string{"mentions/path", "docs/%C3%A9%20%231.md"}, []string{*first.RuleID, *at.ArtifactLocation.URI}); diff != "" || *at.Region.StartColumn != 3 {
		t.Errorf("column %d\n%s", *at.Region.StartColumn, diff)
	}
}
