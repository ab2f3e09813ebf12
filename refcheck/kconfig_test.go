package refcheck_test

import (
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/refcheck"
)

func TestASymbolMayNameAKconfigEntry(t *testing.T) {
	const file = "if FS\n\nconfig BOX\n\tbool \"A # //box\" if A && \\\n\t\tB # why\n\thelp\n\t  It's a box.\n\n\t  default n\n\tdefault y\n\nconfig OTHER\n\tbool\nendif\n"
	tree := func(name, content string) kerneltest.Files { return kerneltest.Files{name: content}.Whole() }
	from := tree("fs/Kconfig", file).Tree(t)
	for _, symbol := range []string{"BOX", "CONFIG_BOX", "config BOX"} {
		f := refcheck.Parse("a", []byte(confirm(t, from, edited(t, entry(2, "when = 'FS'\nsymbol = '"+symbol+"'"), "store.c", "Kconfig"))))
		// A stored format: "config BOX \n bool \"A # //box\" if A && B \n default y \n "
		if c := f.Citations[0]; c.Body != "111d6d1f8a01" || c.Line != 3 {
			t.Errorf("%s: confirmed as %+v", symbol, c)
		}
		for want, files := range map[refcheck.Status]kerneltest.Files{
			refcheck.OK:        tree("fs/Kconfig", edited(t, file, "It's a box.", "Reworded.", "# why", "", "\\\n", "")),
			refcheck.Changed:   tree("fs/Kconfig", edited(t, file, "default y", "default m")),
			refcheck.Gone:      tree("fs/Kconfig", "config OTHER\n\tbool\n\tselect BOX\n"),
			refcheck.Relocated: tree("fs/box/Kconfig.box", file),
		} {
			if moves, err := refcheck.Upgrade(t.Context(), from, files.Tree(t), f.Citations, nil); err != nil || moves[0].Status != want {
				t.Errorf("%s: got %+v, %v; want %s", symbol, moves, err, want)
			}
		}
	}
}
