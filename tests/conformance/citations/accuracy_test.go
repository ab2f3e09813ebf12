package citations_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/refcheck"
	"github.com/kxray/kxray/source/symbols"
)

func TestChangedBodiesAreCaughtAndUnchangedOnesAreNot(t *testing.T) {
	before, after := coreCensuses(t)
	from, to := kerneltest.Real(t, kerneltest.Old), kerneltest.Real(t, kerneltest.New)
	functions := before.unique()

	rates := func(watch refcheck.Watch) (missRate, alarmRate float64) {
		citations := confirmed(t, from, functions, watch)
		if unresolved := len(functions) - len(citations); percent(unresolved, len(functions)) > 0.5 {
			t.Errorf("%d of %d functions could not be cited by symbol", unresolved, len(functions))
		}
		results, err := refcheck.Check(t.Context(), to, citations)
		if err != nil {
			t.Fatal(err)
		}
		explain := func(f function, verdict string) {
			if watch == refcheck.WatchDefinition {
				t.Logf("%s: %s:%s", verdict, f.path, f.name)
			}
		}
		var changed, missed, same, alarms int
		for _, r := range results {
			f := function{r.Citation.Path, r.Citation.Symbol}
			switch {
			case len(after[f]) != 1:
			case after[f][0] != before[f][0]:
				if changed++; r.Status == refcheck.OK {
					missed++
					explain(f, "missed")
				}
			default:
				if same++; r.Status != refcheck.OK {
					alarms++
					explain(f, string(r.Status))
				}
			}
		}
		t.Logf("watch %s, %s to %s: %d of %d functions cited; missed %d of %d changed (%.3f%%); %d false alarms in %d unchanged (%.3f%%)",
			watch, from.Version(), to.Version(), len(citations), len(functions), missed, changed, percent(missed, changed), alarms, same, percent(alarms, same))
		if changed < 1000 || same < 1000 {
			t.Fatal("too few functions were compared")
		}
		return percent(missed, changed), percent(alarms, same)
	}
	if missed, alarms := rates(refcheck.WatchDefinition); missed > 0.1 || alarms > 0.2 {
		t.Errorf("%.3f%% missed and %.3f%% false alarms; want at most 0.1%% and 0.2%%", missed, alarms)
	}
	if missed, _ := rates(refcheck.WatchLines); missed < 30 {
		t.Errorf("seven lines miss only %.1f%%, so the independent reader does not see whole bodies", missed)
	}
}

// movedFunctions are those that ctags finds in one other file, which did not have them before.
func movedFunctions(before, after census) map[function]string {
	arrivals := map[string][]string{}
	for f := range after {
		if before[f] == nil {
			arrivals[f.name] = append(arrivals[f.name], f.path)
		}
	}
	moved := map[function]string{}
	for _, f := range before.unique() {
		if after[f] == nil && len(arrivals[f.name]) == 1 {
			moved[f] = arrivals[f.name][0]
		}
	}
	return moved
}

func sample(functions []function, n int) []function {
	functions = slices.Clone(functions)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(functions), func(i, j int) { functions[i], functions[j] = functions[j], functions[i] })
	return functions[:n]
}

// A thousand random functions hold too few that moved, so all that left their file are added.
func TestMovedFunctionsAreFoundAndNoneIsRewrittenToAWrongPlace(t *testing.T) {
	before, after := coreCensuses(t)
	from, to := kerneltest.Real(t, kerneltest.Old), kerneltest.Real(t, kerneltest.New)
	moved := movedFunctions(before, after)
	stayed := slices.DeleteFunc(sample(before.unique(), 1000), func(f function) bool { return after[f] == nil })
	left := slices.DeleteFunc(before.unique(), func(f function) bool { return after[f] != nil })
	moves, err := refcheck.Upgrade(t.Context(), from, to, confirmed(t, from, slices.Concat(stayed, left), ""), nil)
	if err != nil {
		t.Fatal(err)
	}

	outcomes := map[refcheck.Outcome]int{}
	var found, wanted int
	var destinations []string
	for _, m := range moves {
		outcomes[m.Outcome]++
		if want, ok := moved[function{m.Citation.Path, m.Citation.Symbol}]; ok {
			if wanted++; m.Path == want {
				found++
			} else {
				t.Logf("ctags has it in %s: %s", want, m.Reason)
			}
		}
		if m.Status == refcheck.Relocated {
			destinations = append(destinations, m.Path)
		}
	}
	slices.Sort(destinations)
	destinations = slices.Compact(destinations)
	now := takeCensus(t, to.Dir(), destinations)
	earlier := takeCensus(t, from.Dir(), slices.DeleteFunc(destinations, func(name string) bool { _, err := from.Stat(name); return err != nil }))
	for _, m := range moves {
		was, is := function{m.Citation.Path, m.Citation.Symbol}, function{m.Path, m.Citation.Symbol}
		// Ctags loses a function that follows a macro with no semicolon. Such a one has no second opinion.
		if m.Status == refcheck.Relocated && now[is] != nil && (!slices.Contains(now[is], before[was][0]) || slices.Contains(earlier[is], before[was][0])) {
			t.Errorf("wrongly relocated: %s", m.Reason)
		}
		if m.Status == refcheck.Relocated && now[is] == nil {
			t.Logf("no second opinion: %s", m.Reason)
		}
	}
	t.Logf("%d citations: %v; found %d of %d that moved (%.2f%%)", len(moves), outcomes, found, wanted, percent(found, wanted))
	if wanted < 100 || percent(found, wanted) < 98 {
		t.Errorf("found %d of %d functions that moved; want 98%%", found, wanted)
	}
}

func TestEveryNameOfWriteLeadsToItsSyscallDefine(t *testing.T) {
	for _, series := range []string{kerneltest.Old, kerneltest.New} {
		f, err := kerneltest.Real(t, series).ReadFile("fs/read_write.c")
		if err != nil {
			t.Fatal(err)
		}
		unit := symbols.Parse(f)
		for _, name := range []string{"sys_write", "__x64_sys_write", "__ia32_sys_write"} {
			const want = "SYSCALL_DEFINE3(write,"
			if defs := unit.Lookup(name); len(defs) != 1 || string(f.Data[defs[0].Start:][:len(want)]) != want {
				t.Errorf("%s: %s leads to %+v", series, name, defs)
			}
		}
	}
}

func TestNoDefinitionOfARealKernelRunsOffItsFile(t *testing.T) {
	tree := kerneltest.Real(t, kerneltest.New)
	files, err := symbols.Files(tree)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(files); i += kerneltest.Size(5, 1) {
		f, err := tree.ReadFile(files[i])
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range symbols.Parse(f).Definitions {
			if d.Unclosed {
				t.Errorf("%s:%d: %s never ends", f.Path, d.Line, d)
			}
		}
	}
}
