package graph_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/graph"
)

func Example() {
	tree, err := source.FromFS("example", fstest.MapFS{"mm/page.c": {Data: []byte(`
#define FLAG(name) int Page##name(void) { return check(); }
#define check() test_bit()
FLAG(Dirty)
`)}})
	if err != nil {
		log.Fatal(err)
	}
	cache, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	index, _, err := graph.Update(ctx, tree, cache, graph.Options{})
	if err != nil {
		log.Fatal(err)
	}
	edges, err := index.Callers(ctx, "test_bit")
	for _, e := range edges {
		fmt.Println(e.From.Name, e.From.Path, e.Line, e.Via)
	}
	fmt.Println(err, index.Close(), os.RemoveAll(cache))
	// Output:
	// PageDirty mm/page.c 4 [check]
	// <nil> <nil> <nil>
}
