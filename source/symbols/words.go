package symbols

import (
	"bytes"
	"strings"
)

// A class is what a word means to a declaration.
type class uint8

const (
	plain     class = iota // a name, or a type or annotation that we do not know
	builtin                // int, unsigned
	typeOf                 // typeof
	tag                    // struct, union, enum
	qualifier              // const, inline: no type and no arguments
	attribute              // __init, __printf(1, 2): may have arguments
	static
	external
	typedef
)

var classes = func() map[string]class {
	m := map[string]class{"static": static, "extern": external, "typedef": typedef}
	for c, words := range map[class]string{
		builtin: `void char short int long float double signed unsigned _Bool __signed__ __int128`,
		typeOf:  `typeof __typeof __typeof__ _Atomic`,
		tag:     `struct union enum`,
		qualifier: `const volatile register restrict inline __inline __inline__ __always_inline noinline
			__volatile__ __const __restrict __thread _Noreturn __extension__ asmlinkage notrace noinstr
			noinline_for_stack nokprobe_inline __user __kernel __iomem __rcu __percpu __force __bitwise
			if else for while do switch return sizeof`,
		attribute: `__attribute__ __attribute asm __asm __asm__ _Alignas __aligned __section __printf __scanf
			__acquires __releases __must_hold __cond_acquires __acquires_shared __releases_shared
			__must_hold_shared __alloc_size __realloc_size __assume_aligned __diagnose_as __alias __copy
			__cleanup __counted_by __compiletime_error __compiletime_warning __nonnull __packed
			__randomize_layout __no_randomize_layout __designated_init __read_mostly __ro_after_init
			__init __initdata __initconst __initdata_memblock __initdata_or_module __initconst_or_module
			__init_or_module __init_memblock __exit __exitdata __ref __refdata __refconst __meminit
			__meminitdata __net_init __net_exit __net_initdata __net_initconst __nosavedata __weak __used
			__maybe_unused __always_unused __unused __visible __cold __pure __attribute_const__ __noreturn
			__must_check __malloc __sched __lockfunc __kprobes __cpuidle __latent_entropy __deprecated
			__bpf_kfunc __page_aligned_data __page_aligned_bss __nonstring __aligned_largest SEC`,
	} {
		for word := range strings.FieldsSeq(words) {
			m[word] = c
		}
	}
	return m
}()

func classify(word []byte) class {
	if len(word) > 11 && word[0] == '_' && bytes.HasPrefix(bytes.TrimLeft(word, "_"), []byte("cacheline_")) {
		return attribute
	}
	return classes[string(word)]
}

// functionMacro knows the macros that head a function named by their first argument.
func functionMacro(macro string) (prefix string, kind Kind, ok bool) {
	switch strings.TrimRight(macro, "0123456") {
	case "SYSCALL_DEFINE", "PPC32_SYSCALL_DEFINE":
		return "sys_", Syscall, true
	case "COMPAT_SYSCALL_DEFINE", "SYSCALL32_DEFINE":
		return "compat_sys_", Syscall, true
	case "BPF_CALL_", "NOTRACE_BPF_CALL_", "BPF_PROG", "BPF_KPROBE", "BPF_KRETPROBE":
		return "", Function, true
	}
	return "", Function, strings.HasPrefix(macro, "DEFINE_IDTENTRY") || strings.HasPrefix(macro, "DEFINE_INTERRUPT_HANDLER")
}

// variableMacro knows the macros that define a variable, and which argument is its name.
func variableMacro(macro []byte) (argument int, ok bool) {
	switch string(macro) {
	case "DEFINE_MUTEX", "DEFINE_SPINLOCK", "DEFINE_RAW_SPINLOCK", "DEFINE_RWLOCK", "DEFINE_SEQLOCK",
		"DEFINE_SEMAPHORE", "DEFINE_RT_MUTEX", "DECLARE_RWSEM", "DEFINE_PERCPU_RWSEM", "DEFINE_STATIC_PERCPU_RWSEM",
		"DEFINE_SRCU", "DEFINE_STATIC_SRCU", "LIST_HEAD", "HLIST_HEAD", "LLIST_HEAD", "PLIST_HEAD", "RADIX_TREE",
		"DEFINE_IDR", "DEFINE_IDA", "DEFINE_XARRAY", "DEFINE_XARRAY_ALLOC", "DEFINE_XARRAY_ALLOC1",
		"DEFINE_XARRAY_FLAGS", "DEFINE_HASHTABLE", "DEFINE_READ_MOSTLY_HASHTABLE", "DECLARE_BITMAP",
		"DECLARE_WAIT_QUEUE_HEAD", "DECLARE_COMPLETION", "DECLARE_WORK", "DECLARE_DELAYED_WORK",
		"DECLARE_DEFERRABLE_WORK", "DECLARE_TASKLET", "DEFINE_TIMER", "DEFINE_RATELIMIT_STATE",
		"ATOMIC_NOTIFIER_HEAD", "BLOCKING_NOTIFIER_HEAD", "RAW_NOTIFIER_HEAD", "SRCU_NOTIFIER_HEAD":
		return 0, true
	}
	if bytes.HasPrefix(macro, []byte("DEFINE_PER_CPU")) {
		return 1, true
	}
	return 0, bytes.HasPrefix(macro, []byte("DEFINE_STATIC_KEY_")) && !bytes.Contains(macro, []byte("MAYBE"))
}
