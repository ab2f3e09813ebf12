package image_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/imagetest"
	"github.com/kxray/kxray/kxray/image"
)

func wantDefinitions(t *testing.T, f *image.File) {
	t.Helper()
	for _, test := range []struct{ symbol, name, path, comment, via string }{
		{"toy_write", "toy_write", "fs/write.c", "toy_write", ""},
		{"__x64_sys_write", "sys_write", "fs/write.c", "sys_write", "SYSCALL_DEFINE1"},
		{"__ia32_sys_write", "sys_write", "fs/write.c", "sys_write", "SYSCALL_DEFINE1"},
		{"get_answer", "get_answer", "fs/write.c", "getter", "GETTER"},
		{"entry", "entry", "arch/x86/entry.S", "entry", "SYM_CODE_START"},
		{"sink", "sink", "mm/page.c", "sink", ""},
	} {
		got, err := f.Definition(imagetest.Symbol(t, f, test.symbol))
		want := image.Definition{Name: test.name, Path: test.path, Line: imagetest.Line(test.path, test.comment), Via: test.via}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Error(test.symbol, diff, err)
		}
	}
}

func TestADefinitionLeadsToItsOwnSymbolsAlone(t *testing.T) {
	f := imagetest.Build(t, imagetest.Recipe{}).Open(t)
	helpers, _ := f.Lookup("helper")
	symbol := func(name string) image.Symbol { return imagetest.Symbol(t, f, name) }
	for _, test := range []struct {
		name, path, comment string
		want                []image.Symbol
	}{
		{"sys_write", "fs/write.c", "sys_write", []image.Symbol{symbol("__x64_sys_write"), symbol("__ia32_sys_write")}},
		{"get_answer", "fs/write.c", "getter", []image.Symbol{symbol("get_answer")}},
		{"helper", "fs/write.c", "fs helper", helpers[:1]},
		{"helper", "mm/page.c", "mm helper", helpers[1:]},
		{"lock", "fs/write.c", "up lock", []image.Symbol{symbol("lock")}},
		{"lock", "fs/write.c", "smp lock", nil},
		{"check", "fs/write.c", "check", nil},
	} {
		got, err := f.Compiled(test.name, test.path, imagetest.Line(test.path, test.comment))
		if diff := cmp.Diff(test.want, got, cmp.AllowUnexported(image.Symbol{})); diff != "" || err != nil {
			t.Error(test.comment, diff, err)
		}
	}
}
