package graph

import "strings"

// A wordClass is what a word means to the scanner.
type wordClass uint8

const (
	plainWord   wordClass = iota
	typeWord              // int, unsigned
	tagWord               // struct, union, enum
	storageWord           // static, const: may stand before a macro that defines something
	gotoWord
	otherWord // any other keyword, or a name too common to be worth an edge
)

var wordClasses = func() map[string]wordClass {
	m := map[string]wordClass{"goto": gotoWord}
	for class, words := range map[wordClass]string{
		typeWord: `void char short int long float double signed unsigned _Bool`,
		tagWord:  `struct union enum`,
		storageWord: `static extern const volatile register typedef inline __inline __inline__ __always_inline noinline
			__user __iomem __rcu __percpu __force __maybe_unused __init __read_mostly`,
		otherWord: `if else for while do switch case default break continue return sizeof typeof __typeof __typeof__
			asm __asm __asm__ __volatile__ __attribute__ _Generic _Alignof __alignof__ _Static_assert _Pragma __auto_type
			__label__ defined __VA_ARGS__ __func__ __FILE__ __LINE__ NULL true false PARAMS`,
	} {
		for word := range strings.FieldsSeq(words) {
			m[word] = class
		}
	}
	return m
}()

func classOf(word []byte) wordClass {
	if len(word) > 15 || word[0] < '_' && word[0] != 'N' && word[0] != 'P' {
		return plainWord
	}
	return wordClasses[string(word)]
}

func hasLower(word []byte) bool {
	for _, c := range word {
		if 'a' <= c && c <= 'z' {
			return true
		}
	}
	return false
}

// isBranch reports whether an instruction of some architecture calls or jumps to a symbol.
func isBranch(word []byte) bool {
	switch string(word) {
	case "call", "callq", "calll", "jmp", "bl", "blx", "b", "jal", "j", "tail", "brasl", "jg", "bsr", "jsr", "jbsr":
		return true
	}
	return false
}
