package tables

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kxray/live"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/syscalls"
)

func loadTables(t *testing.T, tree *source.Tree) *syscalls.Set {
	t.Helper()
	set, err := syscalls.Load(tree)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestEveryTableIsReadAndHasNoProblem(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		set := loadTables(t, tree)
		problems, err := set.Check(t.Context())
		if err != nil || len(problems) > 0 {
			t.Errorf("%v: %v", err, problems)
		}
		for _, name := range sample(t, tree, ".tbl", 1000) {
			if _, read := set.Files[name]; read != (strings.HasPrefix(name, "arch/") || name == "scripts/syscall.tbl") {
				t.Errorf("%s: read is %v", name, read)
			}
		}
		dirs, err := tree.ReadDir("arch")
		if err != nil {
			t.Fatal(err)
		}
		for _, dir := range dirs {
			if _, err := set.Arch(dir); err != nil && dir != "um" && dir != "Kconfig" && dir != ".gitignore" {
				t.Error(err)
			}
		}
		t.Logf("%d calls of %d architectures, from %d files", len(set.Calls()), len(set.Tables), len(set.Files))
	})
}

// groupsOf is what the kernel's Makefiles pass to syscallhdr.sh as --abis; "" for all rows.
func groupsOf(t *testing.T, tree *source.Tree, c syscalls.Call) string {
	switch {
	case c.Path == "scripts/syscall.tbl":
		rules := "syscall_abis_" + c.ABI + " := common," + c.ABI + "\ninclude arch/" + c.Arch + "/kernel/Makefile.syscalls\nall:;@echo $(syscall_abis_" + c.ABI + ")"
		cmd := kerneltest.Command(t, tree.Dir(), kerneltest.Tool(t, "make"), "-sf", "-")
		cmd.Stdin = strings.NewReader(rules)
		return strings.Join(strings.Fields(kerneltest.Output(t, cmd)), ",")
	case c.Arch == "powerpc" && c.ABI != "spu":
		return "common,nospu," + c.ABI
	case c.Arch == "mips" || c.ABI == "common":
		return ""
	}
	return "common," + c.ABI
}

// byScript gives each name's number in the header that syscallhdr.sh writes.
func byScript(t *testing.T, tree *source.Tree, c syscalls.Call) map[string]string {
	out, args := filepath.Join(t.TempDir(), "out.h"), []string{"scripts/syscallhdr.sh"}
	if groups := groupsOf(t, tree, c); groups != "" {
		args = append(args, "--abis", groups)
	}
	kerneltest.Output(t, kerneltest.Command(t, tree.Dir(), "sh", append(args, c.Path, out)...))
	numbers := map[string]string{}
	for _, m := range regexp.MustCompile(`#define __NR_(\w+) (\d+)`).FindAllStringSubmatch(string(read(t, out)), -1) {
		numbers[m[1]] = m[2]
	}
	return numbers
}

// byCompiler gives each name's number and entry point as the C preprocessor finds them.
func byCompiler(t *testing.T, tree *source.Tree, c syscalls.Call) map[string]string {
	header := "arch/" + c.Arch + "/include/uapi/asm/unistd.h"
	if c.Arch == "aarch32" {
		header = c.Path
	}
	stubs := kerneltest.Files{"asm/bitsperlong.h": "#define __BITS_PER_LONG " + c.ABI + "\n"}.Dir(t)
	cpp := func(input string, args ...string) string {
		args = append(args, "-P", "-undef", "-nostdinc", "-I"+stubs, "-Iinclude/uapi", "-I.", "-D__SYSCALL(n,f)=ENTRY n;#f", "-")
		if c.ABI == "64" {
			args = append(args, "-D__LP64__")
		}
		cmd := kerneltest.Command(t, tree.Dir(), kerneltest.Tool(t, "cpp"), args...)
		cmd.Stdin = strings.NewReader("#include <" + header + ">\n" + input)
		return kerneltest.Output(t, cmd)
	}
	var questions string
	for _, m := range regexp.MustCompile(`#define __NR_(\w+)`).FindAllStringSubmatch(cpp("", "-dM"), -1) {
		if m[1] != "syscalls" && m[1] != "arch_specific_syscall" {
			questions += `NAME __NR_` + m[1] + `;"` + m[1] + "\"\n"
		}
	}
	entries, answers := map[int]string{}, map[string]string{}
	for _, m := range regexp.MustCompile(`(ENTRY|NAME) (.*);\s*"(\w+)"`).FindAllStringSubmatch(cpp(questions), -1) {
		sum := 0
		for _, term := range regexp.MustCompile(`\d+`).FindAllString(m[2], -1) {
			n, _ := strconv.Atoi(term)
			sum += n
		}
		if m[1] == "ENTRY" {
			entries[sum] = m[3]
		} else {
			answers[m[3]] = fmt.Sprint(sum, " ", entries[sum])
		}
	}
	return answers
}

func TestNumbersAreThoseOfTheKernelsHeaders(t *testing.T) {
	eachSeries(t, func(t *testing.T, tree *source.Tree) {
		compared := map[bool]int{}
		for _, table := range loadTables(t, tree).Tables {
			for _, abi := range table.ABIs {
				view, err := table.ABI(abi)
				if err != nil {
					t.Fatal(err)
				}
				inHeader, got := strings.HasSuffix(view.Calls[0].Path, ".h"), map[string]string{}
				for _, c := range view.Calls {
					if got[c.Name] = strconv.Itoa(c.Number - c.Base); inHeader {
						got[c.Name] += " " + c.Entry
					}
					if c.Private {
						delete(got, c.Name)
					}
				}
				authority := byScript
				if compared[inHeader]++; inHeader {
					authority = byCompiler
				}
				// Three architectures #define sys_mmap2 as this, which Locate reports.
				sameEntry := cmp.Comparer(func(a, b string) bool {
					return strings.Replace(a, "sys_mmap_pgoff", "sys_mmap2", 1) == strings.Replace(b, "sys_mmap_pgoff", "sys_mmap2", 1)
				})
				if diff := cmp.Diff(authority(t, tree, view.Calls[0]), got, sameEntry); diff != "" {
					t.Errorf("%s %s (-kernel +kxray):\n%s", table.Arch, abi, diff)
				}
			}
		}
		t.Logf("%d ABIs compared with syscallhdr.sh, and %d with cpp", compared[false], compared[true])
	})
}

func TestKallsymsNamesAreInARealKernel(t *testing.T) {
	t.Parallel()
	symbols, err := live.ReadKallsyms(kerneltest.Path(t, "System.map"))
	if err != nil {
		t.Fatal(err)
	}
	built := map[string]bool{}
	for _, s := range symbols.Symbols {
		built[s.Name] = true
	}
	x86, err := loadTables(t, kerneltest.Real(t, kerneltest.New)).Arch("x86")
	if err != nil {
		t.Fatal(err)
	}
	config, err := os.ReadFile(kerneltest.Path(t, "config"))
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, c := range x86.Calls {
		if c.Reserved || c.ABI == "x32" && !strings.Contains(string(config), "CONFIG_X86_X32_ABI=y") {
			continue
		}
		// This is a 64-bit kernel, so it has the compat handler where there are two.
		if checked++; !built[c.Handlers[len(c.Handlers)-1].Symbol] {
			t.Errorf("System.map lacks %v", c.Handlers)
		}
	}
	if t.Logf("%d symbols checked", checked); checked < 700 {
		t.Error("that is too few")
	}
}
