// Package symname relates the names of a linked kernel's symbols to names in the source.
package symname

import (
	"cmp"
	"iter"
	"strings"

	"github.com/kxray/kxray/source/symbols"
)

// IsPadding reports whether a symbol marks the bytes before a function.
func IsPadding(symbol string) bool {
	return strings.HasPrefix(symbol, "__pfx_") || strings.HasPrefix(symbol, "__cfi_")
}

// Base is a symbol without what compilers append (".isra.0", ".cold", ".llvm.123"),
// and without the prefix of padding.
func Base(symbol string) string {
	if IsPadding(symbol) {
		symbol = symbol[len("__pfx_"):]
	}
	name, _, _ := strings.Cut(symbol, ".")
	return cmp.Or(name, symbol)
}

// Sources yields the names by which the source knows a symbol: its base, and the
// system call that it wraps. Padding has none.
func Sources(symbol string) iter.Seq[string] {
	return func(yield func(string) bool) {
		base := Base(symbol)
		if IsPadding(symbol) || !yield(base) || !strings.HasPrefix(base, "__") || !strings.Contains(base, "_sys_") {
			return
		}
		if call := symbols.ParseQuery(base).Name; call != base {
			yield(call)
		}
	}
}

// Compare orders symbols by how well they stand for a name in the source.
func Compare(a, b, name string) int { return cmp.Compare(rank(a, name), rank(b, name)) }

func rank(symbol, name string) int {
	switch {
	case symbol == name:
		return 0
	case strings.Contains(symbol, ".cold"):
		return 4
	case strings.Contains(symbol, ".part."), strings.HasPrefix(symbol, "__do_"), strings.HasPrefix(symbol, "__se_"):
		return 3
	case strings.HasPrefix(symbol, "__ia32_"), strings.HasPrefix(symbol, "__s390_"):
		return 2
	}
	return 1
}
