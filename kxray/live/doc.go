// Package live reads a running Linux kernel, or a dump of one. It only reads.
//
// [Kallsyms] is the kernel's list of its own symbols.
//
// Kernel symbols and structs are not a stable ABI. Any of them may be renamed,
// inlined or laid out anew by the next release, or by another configuration of
// the same one, so what is read here holds for one build.
package live
