package refcheck_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"

	"github.com/kxray/kxray/corpora"
	"github.com/kxray/kxray/refcheck"
	"github.com/kxray/kxray/source"
)

func sampleTree(release string) *source.Tree {
	files, err := fs.Sub(corpora.Sample(), release)
	if err != nil {
		log.Fatal(err)
	}
	tree, err := source.FromFS(release, files)
	if err != nil {
		log.Fatal(err)
	}
	return tree
}

// Confirm a citation on one release of the sample kernel, and check it on the next.
func Example() {
	file := refcheck.Parse("notes.refs.toml", []byte(`schema = 2

[[references]]
id = "notes-R1"
path = "fs/put.c"
symbol = "toy_put"
`))
	results, err := refcheck.Check(context.Background(), sampleTree("old"), file.Citations)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Status)

	confirmed, err := file.Confirm(results)
	if err != nil {
		log.Fatal(err)
	}
	results, err = refcheck.Check(context.Background(), sampleTree("new"), refcheck.Parse(file.Name, confirmed).Citations)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", results[0].Status, results[0].Reason)
	// Output:
	// unconfirmed
	// changed: toy_put is still at fs/put.c:9 and its code has changed
}

func ExampleUpgrade() {
	citations := []refcheck.Citation{{Path: "fs/put.c", Symbol: "toy_length"}, {Path: "mm/pages.c", Symbol: "toy_flush_all"}}
	moves, err := refcheck.Upgrade(context.Background(), sampleTree("old"), sampleTree("new"), citations, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range moves {
		fmt.Println(m.Outcome, m.Path, m.Definition)
	}
	// Output:
	// relocated fs/size.c toy_length
	// probably-renamed mm/pages.c toy_sync_pages
}
