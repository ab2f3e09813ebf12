// Package symbols finds the definitions in a C or assembly file of the kernel:
// what each is called, where it starts and ends, and under which #if it stands.
//
// It reads a file as a person does, with no preprocessor and no headers, so it
// sees every arm of every #if and needs no configured kernel. A prototype, an
// extern declaration or a call is not a definition, and neither is anything
// under "#if 0".
//
// Without expanding macros it cannot see what an arbitrary macro defines. It
// knows the common ones by name: SYSCALL_DEFINEn and its relatives, BPF_CALL_n,
// DEFINE_IDTENTRY, DEFINE_MUTEX, DEFINE_PER_CPU, SYM_FUNC_START and the like.
package symbols
