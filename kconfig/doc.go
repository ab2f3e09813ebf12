// Package kconfig reads the Linux kernel's Kconfig, evaluates it as the kernel's
// conf does, and explains the result.
//
//   - [Parse] reads one file alone, and accounts for each of its lines.
//   - [Load] reads a tree for one architecture, and gives a [Model].
//   - [ParseConfig] reads a .config, a defconfig or a fragment.
//   - [Model.Resolve] gives a [Result]: the .config that make would write.
//   - [Result.Why], [Result.Plan], [Result.Check] and [Diff] explain it.
//
// # Probes
//
// Kconfig asks the toolchain questions through $(shell,...). A tree is data, so
// those probes run only if [Options.RunProbes] is set. Otherwise their answers
// come from a record ([Probes]), or from what a given .config reveals. One that is
// still unknown counts as n, and every value is computed together with the lowest
// and highest that it could be: [Result.Uncertain] lists those that could differ.
package kconfig
