package kconfig_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kconfig"
)

func debian(t *testing.T) (*kconfig.Model, *kconfig.Result, string) {
	t.Helper()
	config := read(t, kerneltest.Path(t, "config"))
	m := load(t, kerneltest.New, kconfig.Options{})
	return m, resolve(t, m, kconfig.OldDefconfig, config), config
}

func lines(settings []kconfig.Setting) (text string) {
	for _, s := range settings {
		text += s.String() + "\n"
	}
	return text
}

func TestEveryExplanationCitesALineThatSaysSo(t *testing.T) {
	t.Parallel()
	m, r, config := debian(t)
	tree, files := kerneltest.Real(t, kerneltest.New), map[string][]string{".config": strings.Split(config, "\n")}
	for _, name := range m.Names() {
		e, err := r.Why(name)
		if err != nil {
			t.Fatal(err)
		}
		if files[e.Path] == nil {
			f, err := tree.ReadFile(e.Path)
			if err != nil {
				t.Fatal(name, err)
			}
			files[e.Path] = strings.Split(string(f.Data), "\n")
		}
		line := strings.Join(strings.Fields(files[e.Path][e.Line-1]), " ")
		starts := map[kconfig.Reason][]string{
			kconfig.ReasonSet: {"CONFIG_" + name + "=", "# CONFIG_" + name + " "}, kconfig.ReasonSelected: {"select " + name}, kconfig.ReasonImplied: {"imply " + name},
			kconfig.ReasonDefault: {"def", "config " + name, "menuconfig " + name}, kconfig.ReasonDependency: {"depends on", "if"}, kconfig.ReasonChoice: {"choice"},
			kconfig.ReasonHidden: {"bool", "tristate", "int", "hex", "string", "prompt", "visible if"}, kconfig.ReasonUnselected: {"config " + name, "menuconfig " + name},
			kconfig.ReasonRange: {"range"},
		}[e.Reason]
		if !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(line, start) }) {
			t.Errorf("%s: %s: %s, but %s is %q", name, e.Reason, e.Detail, e.Pos, line)
		}
	}
}

func TestPlansTurnSymbolsOnAndConfAgrees(t *testing.T) {
	t.Parallel()
	conf, m := newPeer(t, kerneltest.New), load(t, kerneltest.New, probing("x86_64"))
	config := read(t, kerneltest.Path(t, "config"))
	r, reachable := resolve(t, m, kconfig.OldDefconfig, config), resolve(t, m, kconfig.AllYesConfig)
	var tried, found, impossible, triedReachable, foundReachable int
	var gaveUp []string
	var longest []kconfig.Setting
	for i, name := range m.Names() {
		if value, _ := r.Value(name); value != "n" || i%kerneltest.Size(80, 8) != 0 {
			continue
		}
		plan, err := r.Plan(name, "")
		on, _ := reachable.Value(name)
		if tried++; on != "n" {
			triedReachable++
		}
		switch {
		case errors.Is(err, kconfig.ErrImpossible):
			if impossible++; on != "n" {
				t.Errorf("%s is called impossible, and allyesconfig has it", name)
			}
		case err != nil:
			gaveUp = append(gaveUp, name+"="+on)
		default:
			if found++; on != "n" {
				foundReachable++
			}
			// Conf is slow, so it checks each plan that is longer than all before it.
			if len(plan.Changes) > len(longest)+kerneltest.Size(3, 0) {
				longest = plan.Changes
				if want := "CONFIG_" + name + "=" + plan.Value + "\n"; !strings.Contains(conf.make(t, config+lines(longest), "ARCH=x86_64", "olddefconfig"), want) {
					t.Errorf("conf does not give %s after:\n%s", want, lines(longest))
				}
			}
		}
	}
	t.Logf("of %d symbols that are off: %d plans, %d shown impossible, gave up on %d: %.600s", tried, found, impossible, len(gaveUp), fmt.Sprint(gaveUp))
	if t.Logf("of the %d that allyesconfig has: %d plans", triedReachable, foundReachable); foundReachable*100 < triedReachable*97 || longest == nil {
		t.Error("too few plans were found")
	}
}

func TestDiffFindsTheChoicesThatWereMade(t *testing.T) {
	t.Parallel()
	m, before, config := debian(t)
	made := []string{"DRM", "FTRACE", "HZ_1000", "KASAN", "NETFILTER"}
	changed := resolve(t, m, kconfig.OldDefconfig, config, "CONFIG_KASAN=y\nCONFIG_HZ_1000=y\nCONFIG_DRM=m\nCONFIG_NETFILTER=n\nCONFIG_FTRACE=n\n")
	changes, err := kconfig.Diff(before, resolve(t, m, kconfig.OldDefconfig, string(changed.Bytes())))
	if err != nil || len(changes) < 100 {
		t.Fatal(len(changes), err)
	}
	var chosen []string
	for _, c := range changes {
		if c.Kind == kconfig.Chosen {
			chosen = append(chosen, c.Name)
		} else if c.Because == nil {
			t.Errorf("%+v goes back to no choice", c)
		}
	}
	if slices.Sort(chosen); !slices.Equal(chosen, made) {
		t.Errorf("the choices among %d changes are %v, want %v", len(changes), chosen, made)
	}
}

func TestConfWarnsOfTheUnmetSelectsThatTheSearchFinds(t *testing.T) {
	t.Parallel()
	conf, m := newPeer(t, kerneltest.New), load(t, kerneltest.New, probing("x86_64"))
	r := resolve(t, m, kconfig.Defconfig)
	problems, err := r.SearchUnmetSelects(t.Context(), func(path string) bool { return kerneltest.Size(0, 1) == 1 || strings.HasPrefix(path, "sound/") })
	if t.Logf("%d selects can be left unmet", len(problems)); err != nil {
		t.Fatal(err)
	}
	for _, p := range problems[:min(len(problems), kerneltest.Size(1, 8))] {
		parts := regexp.MustCompile(`selects (\w+),.* changes?: (.*); give`).FindStringSubmatch(p.Message)
		if parts == nil {
			t.Fatal(p)
		}
		// The changes go on the defconfig as it is written, not on its result.
		base, err := m.Defconfig()
		if err != nil {
			t.Fatal(err)
		}
		write(t, conf.out+"/.config", lines(base[0].Settings)+"CONFIG_"+strings.ReplaceAll(parts[2], " ", "\nCONFIG_")+"\n")
		out, err := kerneltest.Command(t, conf.out, "make", "-s", "-C", conf.tree, "O="+conf.out, "RUSTC=false", "ARCH=x86_64", "olddefconfig").CombinedOutput()
		if err != nil || !strings.Contains(string(out), "unmet direct dependencies detected for "+parts[1]+"\n") {
			t.Errorf("%v\nconf: %v %s", p, err, out)
		}
	}
}
