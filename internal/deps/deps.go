//go:build deps

// Package deps holds modules in go.mod until the packages that use them exist.
package deps

import (
	_ "github.com/aymanbagabas/go-udiff"
	_ "github.com/cilium/ebpf/btf"
	_ "github.com/google/go-cmp/cmp"
	_ "github.com/google/go-cmp/cmp/cmpopts"
	_ "github.com/klauspost/compress/zstd"
	_ "github.com/santhosh-tekuri/jsonschema/v6"
	_ "github.com/smacker/go-tree-sitter"
	_ "github.com/smacker/go-tree-sitter/c"
	_ "go.etcd.io/bbolt"
	_ "golang.org/x/sys/unix"
	_ "golang.org/x/tools/go/analysis/checker"
	_ "pgregory.net/rapid"
)
