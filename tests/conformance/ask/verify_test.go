package ask_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/kxray/ask"
	"github.com/kxray/kxray/source"
)

// A tag is a function or a struct, as Universal Ctags finds it.
type tag struct{ name, path, kind string }

// sampleTags draws one function with a compound name from each of many files, and structs likewise.
func sampleTags(t *testing.T, tree *source.Tree, random *rand.Rand) (functions, structs []tag) {
	all, err := tree.Files()
	if err != nil {
		t.Fatal(err)
	}
	files := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return !strings.HasSuffix(name, ".c") || strings.HasPrefix(name, "tools/") || strings.HasPrefix(name, "scripts/")
	})
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	args := append([]string{"--kinds-c=fs", "--sort=no", "--excmd=number", "-f", "-"}, files[:900]...)
	lines := strings.Split(kerneltest.Output(t, kerneltest.Command(t, tree.Dir(), kerneltest.Tool(t, "ctags-universal"), args...)), "\n")
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	seen := map[string]bool{}
	for _, line := range lines {
		// Ctags takes macros for functions, and makes up names for anonymous structs.
		f := strings.Split(line, "\t")
		if len(f) < 4 || strings.Count(strings.Trim(f[0], "_"), "_") < 2 || f[0] != strings.ToLower(f[0]) || seen[f[1]+f[3]] || seen[f[0]] {
			continue
		}
		if seen[f[1]+f[3]], seen[f[0]] = true, true; f[3] == "f" {
			functions = append(functions, tag{f[0], f[1], f[3]})
		} else {
			structs = append(structs, tag{f[0], f[1], f[3]})
		}
	}
	return functions, structs
}

// invent gives each name the last word of another, as a model would, and keeps those that ripgrep finds nowhere.
func invent(t *testing.T, tree *source.Tree, tags []tag) []tag {
	var made []tag
	args := []string{"--no-ignore", "-owFIN"}
	for i, real := range tags {
		other := tags[(i+1)%len(tags)].name
		real.name = real.name[:strings.LastIndexByte(real.name, '_')] + other[strings.LastIndexByte(other, '_'):]
		made, args = append(made, real), append(args, "-e", real.name)
	}
	there := strings.Fields(kerneltest.Output(t, kerneltest.Command(t, tree.Dir(), kerneltest.Tool(t, "rg"), append(args, "-e", "vfs_write", ".")...)))
	return slices.DeleteFunc(made, func(m tag) bool { return slices.Contains(there, m.name) })
}

func TestAllOf200InventedReferencesAreFlaggedAndNoneOf200TrueOnes(t *testing.T) {
	t.Parallel()
	tree, random := kerneltest.Real(t, kerneltest.New), rand.New(rand.NewPCG(1, 2))
	functions, structs := sampleTags(t, tree, random)
	if len(functions) < 600 || len(structs) < 60 {
		t.Fatalf("only %d functions and %d structs", len(functions), len(structs))
	}
	made := invent(t, tree, slices.Concat(functions[340:], structs[20:]))
	next := func(tags *[]tag, kind string) tag {
		i := slices.IndexFunc(*tags, func(one tag) bool { return one.kind == kind })
		one := (*tags)[i]
		*tags = slices.Delete(*tags, i, i+1)
		return one
	}
	// wrongFile pairs a real function with a real file that does not hold it.
	wrongFile := func() string {
		for {
			one, other := next(&functions, "f"), next(&functions, "f")
			if f, err := tree.ReadFile(other.path); err == nil && !bytes.Contains(f.Data, []byte(one.name)) {
				return other.path + ":" + one.name
			}
		}
	}

	var sentences []string
	want := map[string]bool{} // by reference: whether it is invented
	for range 20 {
		for _, invented := range []bool{false, true} {
			plant := func(sentence, reference string) {
				sentences, want[reference] = append(sentences, fmt.Sprintf(sentence, reference)), invented
			}
			from, types := &functions, &structs
			if invented {
				from, types = &made, &made
			}
			name := func() string { return next(from, "f").name }
			place := func() string { one := next(from, "f"); return one.path + ":" + one.name }
			file := func() string {
				one := next(from, "f")
				if invented {
					return path.Join(path.Dir(one.path), strings.Trim(one.name, "_")+".c")
				}
				return one.path
			}
			plant("It calls `%s` first.", name()+"()")
			plant("The work is done by %s, in the end.", name())
			plant("- **%s**: the helper", name())
			plant("```c\n\terr = %s(dev, 0);\n```", name())
			plant("The state is kept in a `%s`.", "struct "+next(types, "s").name)
			plant("That is in %s.", file())
			plant("(See `%s`.)", file())
			plant("As `%s` shows, it waits.", place())
			plant("See %s for more.", place()+"()")
			if invented {
				plant("It is `%s`.", wrongFile())
			} else {
				plant("It is `%s`.", place())
			}
		}
	}

	references, err := ask.Verify(t.Context(), tree, nil, strings.Join(sentences, "\n\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	count := map[ask.Status]int{}
	for _, r := range references {
		invented, planted := want[r.Text]
		if count[r.Status]++; !planted || invented != (r.Status == ask.Missing) {
			t.Errorf("planted %t, invented %t: %+v", planted, invented, r)
		}
	}
	if t.Logf("%v", count); count[ask.Missing] != 200 || count[ask.InKernel] != 200 {
		t.Errorf("of %d planted references, got %v", len(want), count)
	}
}
