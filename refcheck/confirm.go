package refcheck

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/kxray/kxray/internal/tomldoc"
	"github.com/kxray/kxray/source"
)

// Confirm returns the file's bytes with the results recorded. It changes the
// values of kernel, confirmed, line, context and body, the path of a citation
// that [Upgrade] has followed to another file, and not one byte more. The File itself stays as it was parsed.
//
// A Changed citation is recorded only if accept holds its ID, and one that does
// not resolve never is. Results are matched to entries by their whole content, so
// an entry that was edited after it was checked is left alone.
func (f *File) Confirm(results []Result, accept ...string) ([]byte, error) {
	byCitation := make(map[Citation]Result, len(results))
	for _, r := range results {
		if r.Status == OK || r.Status == Unconfirmed || r.Status == Relocated || r.Status == Changed && slices.Contains(accept, r.Citation.ID) {
			byCitation[r.Citation] = r
		}
	}
	for i, c := range f.Citations {
		if r, ok := byCitation[c]; ok {
			record(f.tables[i], r)
		}
	}
	return f.doc.Bytes()
}

func record(t *tomldoc.Table, r Result) {
	if r.Path != path.Clean(r.Citation.Path) {
		t.SetString("path", r.Path)
	}
	if r.Status == Relocated && !r.Citation.Confirmed {
		return // having moved is not having been read
	}
	if r.Kernel != "" {
		t.SetString("kernel", r.Kernel)
	}
	t.SetBool("confirmed", true)
	// An excerpt has its own line numbers, and may lack the lines above a definition.
	if !r.Partial {
		t.SetInt("line", r.Line)
	}
	if !r.Partial || r.Body == "" {
		t.SetString("context", r.Context)
	}
	if r.Body != "" {
		t.SetString("body", r.Body)
	}
}

// Migrate returns the bytes of a schema 1 file as schema 2, with the hashes
// computed anew from tree. It refuses unless every citation is OK or Unconfirmed
// there, since a new hash would hide a change. Any other file is returned as it is.
func (f *File) Migrate(ctx context.Context, tree *source.Tree) ([]byte, error) {
	if f.Schema != 1 {
		return f.doc.Bytes()
	}
	fresh := slices.Clone(f.Citations)
	for i := range fresh {
		fresh[i].Schema, fresh[i].Context = Schema, ""
	}
	results, err := Check(ctx, tree, slices.Concat(f.Citations, fresh))
	if err != nil {
		return nil, err
	}
	for _, r := range results {
		if r.Status != OK && r.Status != Unconfirmed {
			return nil, fmt.Errorf("%s stays at schema 1, because %s is %s", f.Name, r.Citation.ID, r.Status)
		}
	}
	f.doc.Root.SetInt("schema", Schema)
	for i, r := range results[len(fresh):] {
		if record(f.tables[i], r); r.Partial && r.Body != "" {
			f.tables[i].SetString("context", r.Context) // the old one is of no use in schema 2
		}
	}
	return f.doc.Bytes()
}
