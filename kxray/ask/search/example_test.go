package search_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/kxray/kxray/kxray/ask/search"
	"github.com/kxray/kxray/source"
)

func Example() {
	tree, err := source.FromFS("toy", fstest.MapFS{"mm/evict.c": {Data: []byte(
		"/* Pick the tenant to evict. */\nint toy_choose(void) { return 1; }\n\nint toy_rent(void) { return 2; }\n")}})
	if err != nil {
		log.Fatal(err)
	}
	cache, err := os.MkdirTemp("", "search")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(cache) }()

	ctx := context.Background()
	index, err := search.Open(ctx, tree, cache, search.OpenOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer func() { _ = index.Close() }()
	hits, err := index.Search(ctx, "how are tenants picked", search.Options{})
	fmt.Println(hits[0].Name, hits[0].Path, hits[0].Line, err)
	// Output: toy_choose mm/evict.c 2 <nil>
}
