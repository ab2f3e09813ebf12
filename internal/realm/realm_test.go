package realm

import (
	"strings"
	"testing"
)

func TestVisible(t *testing.T) {
	all := strings.Fields(`include/linux/a.h arch/x86/include/asm/a.h arch/arm/include/asm/a.h tools/include/linux/a.h
		fs/a.h fs/box/a.h fs/box/static.c drivers/net/one/a.h drivers/net/two/a.h`)
	for viewer, want := range map[string]string{
		"arch/x86/mm/init.c":  "include/linux/a.h arch/x86/include/asm/a.h",
		"fs/box/io.c":         "include/linux/a.h arch/x86/include/asm/a.h arch/arm/include/asm/a.h fs/box/a.h",
		"drivers/net/two/x.c": "include/linux/a.h arch/x86/include/asm/a.h arch/arm/include/asm/a.h drivers/net/two/a.h",
		"tools/perf/top.c":    "tools/include/linux/a.h",
	} {
		if got := strings.Join(Visible(Viewer{Path: viewer}, all, func(file string) (string, bool) { return file, false }), " "); got != want {
			t.Errorf("%s sees %s, want %s", viewer, got, want)
		}
	}
}
