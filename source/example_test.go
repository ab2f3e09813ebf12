package source_test

import (
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kxray/kxray/source"
)

func Example() {
	// For a real kernel: source.Open("linux"), or source.Open("linux@v6.12").
	tree, err := source.FromFS("corpus", fstest.MapFS{
		"Makefile":           {Data: []byte("VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 1\n")},
		"fs/store.c.excerpt": {Data: []byte("int store_limit;\n")},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer tree.Close()
	fmt.Println(tree.Version(), tree.State())

	f, err := tree.ReadFile("fs/store.c")
	fmt.Println(f.Path, f.Partial, err)

	_, err = tree.ReadFile("mm/memory.c")
	fmt.Println(errors.Is(err, source.ErrNotInCorpus), err)
	// Output:
	// 6.12.1 partial
	// fs/store.c true <nil>
	// true read mm/memory.c: not in this partial tree
}
