// Package syscalls is the gate on a kernel's own system call tables.
package syscalls

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/tools/go/analysis"

	"github.com/kxray/kxray/kxray/gates"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/syscalls"
)

// Rules lists what the gate reports.
func Rules() []gates.Rule {
	return []gates.Rule{
		{Code: syscalls.Unparsed, Severity: gates.Error, Title: "a line that is not a row"},
		{Code: syscalls.UnknownABI, Severity: gates.Error, Title: "a row that no ABI takes"},
		{Code: syscalls.DuplicateNumber, Severity: gates.Error, Title: "two calls with one number in one ABI"},
		{Code: syscalls.DuplicateName, Severity: gates.Error, Title: "two calls with one name in one ABI"},
		{Code: syscalls.UndefinedEntry, Severity: gates.Error, Title: "an entry point that the source does not define"},
		{Code: "unchecked", Severity: gates.Warning, Title: "checks that need more of the kernel than is here"},
	}
}

// Config is what the gate checks.
type Config struct {
	Tree *source.Tree
}

// New returns the gate. It fails to run on a partial tree that has no table.
func New(ctx context.Context, cfg Config) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "syscalls",
		Doc:  "check the numbers and entry points of the system call tables",
		Run:  func(pass *analysis.Pass) (any, error) { return nil, run(ctx, pass, cfg.Tree) },
	}
}

func run(ctx context.Context, pass *analysis.Pass, tree *source.Tree) error {
	set, err := syscalls.Load(tree)
	if err != nil {
		return err
	}
	problems, err := set.Check(ctx)
	switch {
	case err != nil:
		return err
	case set.Partial && len(set.Tables) == 0:
		return fmt.Errorf("the syscall tables are %w", source.ErrNotInCorpus)
	case set.Partial:
		problems = append(problems, syscalls.Problem{Path: set.Tables[0].Calls[0].Path, Line: 1, Code: "unchecked",
			Message: "this tree is partial, so whether each entry point is defined was not checked; name a complete one with --tree"})
	}
	files := map[string]*gates.File{}
	for _, p := range problems {
		if files[p.Path] == nil {
			f, err := tree.ReadFile(p.Path)
			if err != nil {
				return err
			}
			if f.Partial {
				f.Path += ".excerpt"
			}
			files[p.Path] = gates.AddFile(pass, cmp.Or(tree.Dir(), tree.Name()), f.Path, f.Data)
		}
		gates.Reportf(pass, files[p.Path].At(p.Line, 1), p.Code, "%s", p.Message)
	}
	return nil
}
