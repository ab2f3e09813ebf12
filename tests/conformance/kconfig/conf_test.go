package kconfig_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kconfig"
)

// A peer is the kernel's own make and conf, building in a scratch folder.
type peer struct {
	tree, out string
}

func newPeer(t testing.TB, series string) peer {
	t.Helper()
	tree := kerneltest.Path(t, series)
	for _, tool := range []string{"make", "gcc", "flex", "bison"} {
		kerneltest.Tool(t, tool)
	}
	return peer{tree, t.TempDir()}
}

// make runs a target with start as the .config, and returns the .config that it leaves.
func (p peer) make(t testing.TB, start string, args ...string) string {
	t.Helper()
	config := filepath.Join(p.out, ".config")
	write(t, config, start)
	kerneltest.Output(t, kerneltest.Command(t, p.out, "make", append([]string{"-s", "-C", p.tree, "O=" + p.out, "RUSTC=false"}, args...)...))
	return read(t, config)
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t testing.TB, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, series string, o kconfig.Options) *kconfig.Model {
	t.Helper()
	m, err := kconfig.Load(t.Context(), kerneltest.Real(t, series), o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// probing are the options that ask the toolchain which the peer uses.
func probing(arch string) kconfig.Options {
	return kconfig.Options{Arch: arch, RunProbes: true, Environ: []string{"PATH=" + os.Getenv("PATH")}, Variables: map[string]string{"RUSTC": "false"}}
}

func resolve(t testing.TB, m *kconfig.Model, mode kconfig.Mode, configs ...string) *kconfig.Result {
	t.Helper()
	request := kconfig.Request{Mode: mode}
	for _, content := range configs {
		c, err := kconfig.ParseConfig(".config", []byte(content))
		if err != nil {
			t.Fatal(err)
		}
		request.Configs = append(request.Configs, c)
	}
	r, err := m.Resolve(request)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func same(t testing.TB, what, want string, got *kconfig.Result) bool {
	t.Helper()
	diff := udiff.Unified("conf", "kxray", want, string(got.Bytes()))
	if diff != "" {
		t.Errorf("%s:\n%.1500s", what, diff)
	}
	return diff == ""
}

// scramble flips and drops lines, so that conf has something to repair: a
// randconfig's own output it would mostly keep.
func scramble(config string, seed int) string {
	var out strings.Builder
	n := seed
	for line := range strings.Lines(config) {
		n++
		name, off := strings.CutSuffix(strings.TrimPrefix(line, "# "), " is not set\n")
		key, value, _ := strings.Cut(line, "=")
		switch {
		case n%7 == 0:
		case n%11 == 0 && off:
			out.WriteString(name + "=" + "ym"[n%2:n%2+1] + "\n")
		case n%5 == 0 && value != "" && '0' <= value[0] && value[0] <= '9':
			out.WriteString(key + "=99999999\n")
		default:
			out.WriteString(line)
		}
	}
	return out.String()
}

func TestResolveWritesWhatConfWrites(t *testing.T) {
	eachSeries(t, func(t *testing.T, series string) {
		conf, compared := newPeer(t, series), 0
		arches := []string{"x86_64", "arm64", "i386"}
		models := map[string]*kconfig.Model{}
		compare := func(what, arch string, mode kconfig.Mode, start ...string) string {
			want := conf.make(t, strings.Join(start, ""), "ARCH="+arch, string(mode))
			if same(t, what+" "+arch+" "+string(mode), want, resolve(t, models[arch], mode, start...)) {
				compared++
			}
			return want
		}
		debian := read(t, kerneltest.Path(t, "config"))
		for a, arch := range arches {
			// What is compared is the replay, so that the record is tested too.
			probes, err := kconfig.ParseProbes("probes", load(t, series, probing(arch)).Probes().Bytes())
			if err != nil {
				t.Fatal(err)
			}
			models[arch] = load(t, series, kconfig.Options{Arch: arch, Probes: probes})
			for i, mode := range kconfig.Modes() {
				switch sampled := i%len(arches) == a || kerneltest.Size(0, 1) == 1; {
				case sampled && mode == kconfig.OldDefconfig:
					compare("Debian's config on", arch, mode, debian)
				case sampled:
					compare("", arch, mode)
				}
			}
		}
		for seed := range kerneltest.Size(1, 50) {
			arch := arches[seed%len(arches)]
			random := conf.make(t, "", "ARCH="+arch, fmt.Sprintf("KCONFIG_SEED=%d", seed+1), "randconfig")
			compare(fmt.Sprint("randconfig ", seed+1), arch, kconfig.OldDefconfig, random)
			if seed < 9 {
				compare(fmt.Sprint("scrambled randconfig ", seed+1), arch, kconfig.OldDefconfig, scramble(random, seed))
			}
		}
		t.Logf("%d files are the same byte for byte", compared)
	})
}

func TestEveryArchitectureHasConfsDefconfigAndNoCycle(t *testing.T) {
	eachSeries(t, func(t *testing.T, series string) {
		conf := newPeer(t, series)
		files, err := filepath.Glob(filepath.Join(conf.tree, "arch/*/Kconfig"))
		if err != nil || len(files) < 20 {
			t.Fatal(files, err)
		}
		for _, file := range files {
			arch := filepath.Base(filepath.Dir(file))
			m := load(t, series, kconfig.Options{Arch: arch})
			if cycles := m.Cycles(); cycles != nil || m.Partial() {
				t.Errorf("%s: cycles %v, missing %v", arch, cycles, m.Missing())
			}
			// That of mips comes out of a script.
			if _, err := m.Defconfig(); (err != nil) != (arch == "mips") {
				t.Errorf("%s: %v", arch, err)
			} else if err == nil && kerneltest.Size(0, 1) == 1 {
				// An empty prefix keeps each Makefile from looking for a cross compiler.
				same(t, arch, conf.make(t, "", "ARCH="+arch, "CROSS_COMPILE=", "defconfig"), resolve(t, load(t, series, probing(arch)), kconfig.Defconfig))
			}
		}
	})
}

func TestClangIsProbedAsMakeProbesIt(t *testing.T) {
	t.Parallel()
	conf := newPeer(t, kerneltest.New)
	kerneltest.Tool(t, "clang")
	kerneltest.Tool(t, "ld.lld")
	o := probing("arm64")
	o.Variables["LLVM"] = "1"
	same(t, "LLVM=1", conf.make(t, "", "ARCH=arm64", "LLVM=1", "HOSTCC=gcc", "defconfig"), resolve(t, load(t, kerneltest.New, o), kconfig.Defconfig))
}

func TestConfigRevealsEnoughToResolveItselfWithNoProbe(t *testing.T) {
	eachSeries(t, func(t *testing.T, series string) {
		kerneltest.Tool(t, "gcc")
		probed, blind := load(t, series, probing("x86_64")), load(t, series, kconfig.Options{})
		for _, mode := range kconfig.Modes() {
			truth := resolve(t, probed, mode, read(t, kerneltest.Path(t, "config")))
			if mode != kconfig.OldDefconfig {
				truth = resolve(t, probed, mode)
				// Knowing nothing, whatever is called sure must be right.
				guess, doubtful := resolve(t, blind, mode), map[string]bool{}
				for _, name := range guess.Uncertain() {
					if doubtful[name] = true; !strings.Contains(fmt.Sprint(guess.Unknowns(name)), "$(") {
						t.Errorf("%s: %s is uncertain for no stated reason", mode, name)
					}
				}
				for _, name := range blind.Names() {
					want, _ := truth.Value(name)
					if got, _ := guess.Value(name); got != want && !doubtful[name] {
						t.Errorf("%s: %s is surely %q, and in truth %q", mode, name, got, want)
					}
				}
				t.Logf("%s: %d values are uncertain with no probe", mode, len(doubtful))
			}
			again := resolve(t, blind, kconfig.OldDefconfig, string(truth.Bytes()))
			same(t, string(mode), string(truth.Bytes()), again)
			t.Logf("%s: %d are uncertain given the result", mode, len(again.Uncertain()))
		}
	})
}
