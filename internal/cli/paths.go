package cli

import (
	"os"
	"path"
	"path/filepath"

	"github.com/kxray/kxray/source"
)

// treePath turns a path as users type it into one from the top of the tree. It may
// be absolute, or count from the current folder if that lies in the tree.
func treePath(tree *source.Tree, typed string) string {
	clean := path.Clean(filepath.ToSlash(typed))
	name, inside := within(tree.Dir(), typed)
	if !inside || tree.Dir() == "" {
		return clean
	}
	if _, err := tree.Stat(name); err != nil && !filepath.IsAbs(typed) {
		if _, err := tree.Stat(clean); err == nil {
			return clean
		}
	}
	return name
}

// within spells a path of this machine from dir, if it lies there.
func within(dir, name string) (string, bool) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", false
	}
	rel, err := filepath.Rel(dir, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// fromHere spells an absolute path from the current folder, if one holds the other.
func fromHere(abs string) string {
	here, err := os.Getwd()
	if err != nil {
		return abs
	}
	_, above := within(abs, here)
	_, below := within(here, abs)
	if rel, err := filepath.Rel(here, abs); err == nil && (above || below) {
		return rel
	}
	return abs
}
