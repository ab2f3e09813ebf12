// Package fetch gets kernels into the cache, verified and whole.
//
// A tree is unpacked under staging/ and then renamed to trees/VERSION-HASH, so a
// folder in trees/ is always complete. Beside it, a .toml file says where it came from.
package fetch

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/kxray/kxray/internal/tomldoc"
)

// A Cache is a folder of fetched kernels. It need not exist yet.
type Cache struct{ Dir string }

// A Kernel is a tree in the cache.
type Kernel struct {
	Dir     string `json:"dir"`
	Version string `json:"version"`
	Source  string `json:"source"`
	SHA256  string `json:"sha256"`
}

func (c Cache) trees() string { return filepath.Join(c.Dir, "trees") }

// List returns the kernels in the cache.
func (c Cache) List() []Kernel {
	entries, _ := os.ReadDir(c.trees()) // a cache that cannot be read holds nothing
	var kernels []Kernel
	for _, e := range entries {
		dir := filepath.Join(c.trees(), e.Name())
		data, err := os.ReadFile(dir + ".toml")
		if err != nil || !e.IsDir() {
			continue
		}
		if doc, err := tomldoc.Parse(dir, data); err == nil {
			kernels = append(kernels, Kernel{dir, doc.Root.String("version"), doc.Root.String("source"), doc.Root.String("sha256")})
		}
	}
	return kernels
}

// Find returns the one kernel that has this version and this checksum. Either may be "".
func (c Cache) Find(version, sha256 string) (Kernel, bool) {
	if c.Dir == "" || version == "" && sha256 == "" {
		return Kernel{}, false
	}
	var found []Kernel
	for _, k := range c.List() {
		if (version == "" || k.Version == version) && (sha256 == "" || k.SHA256 == sha256) {
			found = append(found, k)
		}
	}
	if len(found) != 1 {
		return Kernel{}, false
	}
	return found[0], true
}

// publish moves an unpacked tree to its place.
func (c Cache) publish(unpacked string, k Kernel) (Kernel, error) {
	safe := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`/\:`, r) {
			return '_'
		}
		return r
	}, k.Version)
	k.Dir = filepath.Join(c.trees(), safe+"-"+k.SHA256[:12])
	record := "version = " + tomldoc.Quote(k.Version) + "\nsource = " + tomldoc.Quote(k.Source) + "\nsha256 = " + tomldoc.Quote(k.SHA256) + "\n"
	if err := os.MkdirAll(c.trees(), 0o777); err != nil {
		return k, err
	}
	// A folder here has lost its record, or Find would have returned it.
	if err := os.RemoveAll(k.Dir); err != nil {
		return k, err
	}
	if err := os.WriteFile(k.Dir+".toml", []byte(record), 0o666); err != nil {
		return k, err
	}
	return k, os.Rename(unpacked, k.Dir)
}
