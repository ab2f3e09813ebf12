package baseline

import (
	"path"
	"strings"

	"github.com/kxray/kxray/kconfig"
	"github.com/kxray/kxray/kxray/live"
	"github.com/kxray/kxray/maintainers"
	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/syscalls"
)

// noReader stands for the reader of a file that nothing reads whole, such as C source.
const noReader = "none"

// A reader accounts for every line of one kind of file. Its name, and what it
// counts as found, read and skipped, are part of a stored format.
type reader struct {
	name  string
	takes func(path string) bool
	count func(f *source.File) (found int, account source.Account)
}

func readers() []reader {
	return []reader{
		{"maintainers", func(name string) bool { return path.Base(name) == maintainers.FileName }, func(f *source.File) (int, source.Account) {
			book := maintainers.Parse(f)
			return len(book.Sections), book.Account
		}},
		{"syscalls", syscalls.Reads, syscalls.Count},
		{"kconfig", kconfig.IsFileName, func(f *source.File) (int, source.Account) {
			file := kconfig.Parse(f)
			return len(file.Entries), file.Account
		}},
		{"kallsyms", isSymbolList, func(f *source.File) (int, source.Account) {
			list := live.ParseKallsyms(f)
			return len(list.Symbols), list.Account
		}},
	}
}

func isSymbolList(name string) bool {
	base := strings.TrimSuffix(path.Base(name), ".txt")
	return base == "kallsyms" || path.Ext(base) == ".kallsyms" || strings.HasPrefix(base, "System.map")
}

// readerOf names the reader that a new entry gets.
func readerOf(name string) string {
	for _, r := range readers() {
		if r.takes(name) {
			return r.name
		}
	}
	return noReader
}

func readerNames() []string {
	var names []string
	for _, r := range readers() {
		names = append(names, r.name)
	}
	return append(names, noReader)
}

// A measure is the numbers of one file, by key. With no reader it has only "lines".
type measure struct {
	counts   map[string]int
	unparsed []int // line numbers
	excerpt  bool
}

func measureFile(readerName string, f *source.File) measure {
	m := measure{counts: map[string]int{"lines": f.NumLines()}, excerpt: f.Partial}
	for _, r := range readers() {
		if r.name == readerName {
			found, account := r.count(f)
			m.counts["found"], m.counts["read"], m.counts["skipped"], m.counts["unparsed"] = found, account.Read, account.Skipped, len(account.Unparsed)
			m.unparsed = account.Unparsed
		}
	}
	return m
}
