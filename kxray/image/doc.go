// Package image reads a built Linux kernel: a vmlinux and its modules.
//
// A [File] gives the source lines of an address with every inlined call
// ([File.Resolve]), the definition behind a symbol ([File.Definition]), and the
// layout of types ([File.Types]). The file is mapped, not loaded, and only the
// compilation units that a question needs are decoded. So there is no index, no
// cache and no slow first run.
//
// Package [github.com/kxray/kxray/kxray/image/oops] decodes whole stack traces.
package image
