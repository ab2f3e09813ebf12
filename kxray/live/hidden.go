package live

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// The rule is that of the kernel's kallsyms_show_value.
const hiddenRule = "the kernel hides them from everyone while kernel.kptr_restrict is 2, and from readers without CAP_SYSLOG " +
	"while it is 1 or kernel.perf_event_paranoid is above 1; copy /proc/kallsyms as root"

// whyHidden names the setting that hides addresses. The folder that kallsyms
// came from has the settings if it is a /proc; for a copy there is only the rule.
func whyHidden(proc fs.FS) string {
	restrict, known := sysctl(proc, "kptr_restrict")
	paranoid, hasPerf := sysctl(proc, "perf_event_paranoid")
	switch {
	case !known:
		return hiddenRule
	case restrict >= 2:
		return fmt.Sprintf("kernel.kptr_restrict is %d, which hides them even from root; as root, run: sysctl kernel.kptr_restrict=1", restrict)
	case restrict == 1:
		return "kernel.kptr_restrict is 1, which hides them from readers without CAP_SYSLOG; run as root"
	case !hasPerf:
		return "a kernel without perf events hides them from readers without CAP_SYSLOG; run as root"
	case paranoid > 1:
		return fmt.Sprintf("kernel.perf_event_paranoid is %d, which hides them from readers without CAP_SYSLOG "+
			"although kernel.kptr_restrict is 0; run as root", paranoid)
	}
	return hiddenRule
}

func sysctl(proc fs.FS, name string) (int, bool) {
	data, err := fs.ReadFile(proc, "sys/kernel/"+name)
	if err != nil {
		return 0, false
	}
	value, err := strconv.Atoi(strings.TrimSpace(string(data)))
	return value, err == nil
}
