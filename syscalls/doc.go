// Package syscalls reads the kernel's system call tables, for every architecture.
//
// A [Set] holds a [Table] for each architecture, and a table has one or more ABIs:
// x86_64 has "64" and "x32". A number means nothing without both, so a [Call] and
// a [Number] carry them, and a question that two ABIs answer differently gives
// [ErrAmbiguous] until [Table.ABI] has picked one.
//
// One call has three names: sys_write in the table, SYSCALL_DEFINE3(write, ...) in
// the source, which [Set.Locate] finds, and __x64_sys_write in kallsyms.
//
// [Load] reads a tree. [Embedded] needs none.
package syscalls
