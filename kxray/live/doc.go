// Package live reads a running Linux kernel, or a dump of one. It only reads.
//
// [Kallsyms] is the kernel's list of its own symbols. A [Core] is its memory,
// whether from /proc/kcore or from an ELF vmcore; dumps can be read on any operating
// system. A [Kernel] joins that memory to names and types, which come from the
// kernel's vmlinux ([Attach]) or from its kallsyms and its own BTF ([AttachKallsyms]).
// Memory that is not there gives an error, never zeros.
//
// Kernel symbols and structs are not a stable ABI. Any of them may be renamed,
// inlined or laid out anew by the next release, or by another configuration of
// the same one, so what is read here holds for one build. A running kernel is not
// stopped either: two reads may see it in two states.
package live
