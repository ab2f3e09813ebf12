package kxray

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/kxray/kxray/internal/atomicfile"
	"github.com/kxray/kxray/internal/text"
	"github.com/kxray/kxray/internal/tomldoc"
	"github.com/kxray/kxray/source"
)

// KnownFile is the name of a project's list of known findings: dead references
// in old prose that do not fail a run. A broken citation can never be one.
const KnownFile = "refcheck.known.toml"

// A known finding has no line, so that editing a document does not make it new.
type known struct{ file, reference string }

func (cfg Config) readKnown() (map[known]int, error) {
	data, err := text.ReadFile(cfg.path(KnownFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	doc, err := tomldoc.Parse(KnownFile, data)
	if err != nil {
		return nil, err
	}
	doc.Schema(1)
	doc.Only([]string{"known"}, "schema")
	counts := map[known]int{}
	for _, t := range doc.Tables("known") {
		t.Only("file", "reference", "count")
		counts[known{t.Required("file"), t.Required("reference")}] += max(t.Int("count"), 1)
	}
	return counts, doc.Err()
}

// isKnown reads the list on first use. If it cannot be read, dropKnown says so.
func (cfg Config) isKnown() func(file, reference string) bool {
	read := sync.OnceValues(cfg.readKnown)
	return func(file, reference string) bool {
		counts, _ := read()
		return counts[known{file, reference}] > 0
	}
}

// dropKnown takes the known findings out of a report, and counts them.
func (cfg Config) dropKnown(r *Report) error {
	counts, err := cfg.readKnown()
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		key := known{f.File, f.Reference}
		if counts[key] == 0 {
			return false
		}
		counts[key]--
		r.Known++
		return true
	})
	return err
}

// WriteKnown replaces the project's known findings by the dead references that it
// has now, and returns how many those are. It needs a complete tree.
func WriteKnown(ctx context.Context, cfg Config, tree *source.Tree) (int, error) {
	if tree.State() != source.Complete {
		return 0, cmp.Or(tree.Err(), errors.New("only a complete tree can say which references are dead; get one with: kxray fetch"))
	}
	cfg.Gates.Only = nil
	report, _, err := run(ctx, cfg, tree, nil)
	if err != nil {
		return 0, err
	}
	counts, total := map[known]int{}, 0
	for _, f := range report.Findings {
		if f.Reference != "" {
			counts[known{f.File, f.Reference}]++
			total++
		}
	}
	out := []byte("# Dead references that do not fail a check. \"kxray check --write-known\" rewrites this file.\nschema = 1\n")
	for _, k := range slices.SortedFunc(maps.Keys(counts), func(a, b known) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.reference, b.reference))
	}) {
		out = fmt.Appendf(out, "\n[[known]]\nfile = %s\nreference = %s\ncount = %d\n", tomldoc.Quote(k.file), tomldoc.Quote(k.reference), counts[k])
	}
	return total, atomicfile.Write(ctx, cfg.path(KnownFile), out)
}
