package ask_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kxray/kxray/kxray/ask"
	"github.com/kxray/kxray/source"
)

func ExampleVerify() {
	tree, err := source.FromFS("toy", fstest.MapFS{"mm/lodge.c": {Data: []byte("int toy_choose(void) { return 1; }\n")}})
	if err != nil {
		log.Fatal(err)
	}
	references, err := ask.Verify(context.Background(), tree, nil, "`mm/lodge.c:toy_choose` calls `mm/lodge.c:toy_pick`.", nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range references {
		fmt.Println(r.Text, r.Status)
	}
	// Output:
	// mm/lodge.c:toy_choose in-kernel
	// mm/lodge.c:toy_pick missing
}
