package symbols

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/kxray/kxray/internal/scan"
	"github.com/kxray/kxray/source"
)

// A Finder says which files of one tree define each of some names. The names are
// those of [Definition] values, and each list of paths is sorted.
type Finder func(ctx context.Context, names []string) (map[string][]string, error)

// Scan returns a Finder that needs no index. Each call reads all the C files of
// the tree, so ask for all names at once.
func Scan(tree *source.Tree) Finder {
	return func(ctx context.Context, names []string) (map[string][]string, error) {
		// SYSCALL_DEFINE3(write, ...) does not spell out its name.
		namesOf := map[string][]string{}
		var words []string
		for _, name := range names {
			word, _, _ := strings.Cut(name, "(")
			words, namesOf[word] = append(words, word), append(namesOf[word], name)
			if strings.HasPrefix(strings.TrimPrefix(name, "compat_"), "sys_") {
				for _, macro := range syscallMacros() {
					words, namesOf[macro] = append(words, macro), append(namesOf[macro], name)
				}
			}
		}
		files, err := Files(tree)
		if err != nil {
			return nil, err
		}
		var mu sync.Mutex
		definers := map[string][]string{}
		err = scan.Words(ctx, tree, files, words, func(f *source.File, found []string) {
			unit := Parse(f)
			mu.Lock()
			defer mu.Unlock()
			for _, word := range found {
				for _, name := range namesOf[word] {
					if len(unit.Lookup(name)) > 0 {
						definers[name] = append(definers[name], f.Path)
					}
				}
			}
		})
		for name, paths := range definers {
			slices.Sort(paths)
			definers[name] = slices.Compact(paths)
		}
		return definers, err
	}
}

func syscallMacros() []string {
	var macros []string
	for _, family := range []string{"SYSCALL_DEFINE", "COMPAT_SYSCALL_DEFINE", "SYSCALL32_DEFINE", "PPC32_SYSCALL_DEFINE"} {
		for _, arguments := range "0123456" {
			macros = append(macros, family+string(arguments))
		}
	}
	return macros
}

// Files lists the C and assembly files of a tree.
func Files(tree *source.Tree) ([]string, error) {
	files, err := tree.Files()
	return slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !CanParse(name) }), err
}
