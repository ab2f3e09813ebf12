package kconfig_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/kxray/kxray/kconfig"
	"github.com/kxray/kxray/source"
)

const toy = `config BUS
	bool "A bus"
config DRIVER
	bool "A driver"
	depends on BUS
	select HELPERS
config HELPERS
	bool
`

func Example() {
	tree, err := source.FromFS("toy", fstest.MapFS{"Kconfig": {Data: []byte(toy)}}) // or source.Open("linux")
	if err != nil {
		log.Fatal(err)
	}
	model, err := kconfig.Load(context.Background(), tree, kconfig.Options{Arch: "arm64"})
	if err != nil {
		log.Fatal(err)
	}
	config, _ := kconfig.ParseConfig(".config", []byte("CONFIG_DRIVER=y\n"))
	result, _ := model.Resolve(kconfig.Request{Configs: []*kconfig.Config{config}})

	why, _ := result.Why("CONFIG_DRIVER")
	fmt.Println(why.Value, "because it", why.Detail, "at", why.Pos)
	plan, _ := result.Plan("DRIVER", "y")
	fmt.Println(plan.Changes, plan.TurnsOn)
	// Output:
	// n because it depends on BUS [=n] at Kconfig:5
	// [CONFIG_BUS=y] [HELPERS]
}

func ExampleParse() {
	file := kconfig.Parse(source.NewFile("drivers/toy/Kconfig", []byte(toy)))
	for _, e := range file.Lookup("DRIVER") {
		fmt.Println(e.Pos, e.EndLine, e.Selects)
	}
	fmt.Println(file.Account.Read, file.Account.Unparsed)
	// Output:
	// drivers/toy/Kconfig:3 6 [HELPERS]
	// 8 []
}
