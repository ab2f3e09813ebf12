package search

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/symbols"
)

// settleTime is the coarsest clock of a file system. What changed within it can change again and keep its time.
const settleTime = 2 * time.Second

// stamp changes when a file or a folder of a tree on disk does. It is 0 if only the content can tell.
func stamp(tree *source.Tree, name string) uint64 {
	if tree.Dir() == "" {
		return 0
	}
	info, err := os.Lstat(tree.Dir() + "/" + name)
	if err != nil || time.Since(info.ModTime()).Abs() < settleTime {
		return 0
	}
	return uint64(info.ModTime().UnixNano()+info.Size()<<32)<<1 | 1
}

// stampFolders lists each folder above some files, with its stamp. A file that is added changes one of these.
func stampFolders(tree *source.Tree, files []string) []byte {
	var stamps []byte
	seen := map[string]bool{}
	for _, name := range files {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir], stamps = true, le.AppendUint64(appendBytes(stamps, dir), stamp(tree, dir))
		}
	}
	return stamps
}

// maxTouched is the most files that are read to learn whether they have changed. More would slow every search.
const maxTouched = 2000

// compare finds the files that have been changed, deleted or added since the index
// was built. If they are more than one in a hundred, the index is outdated.
func (x *Index) compare(ctx context.Context) error {
	if x.tree.Dir() == "" {
		return nil
	}
	workers := runtime.GOMAXPROCS(0)
	touched := make([][]int, workers)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			for file := worker * x.numFiles() / workers; file < (worker+1)*x.numFiles()/workers; file++ {
				if now := stamp(x.tree, x.path(file)); now == 0 || now != le.Uint64(x.row(file)[fileStamp:]) {
					touched[worker] = append(touched[worker], file)
				}
			}
			return ctx.Err()
		})
	}
	added, err := x.added()
	if failed := group.Wait(); failed != nil || err != nil {
		return cmp.Or(failed, err)
	}
	suspects := slices.Concat(touched...)
	if len(suspects) > maxTouched {
		return errOutdated
	}
	for _, file := range suspects {
		if f, err := x.tree.ReadFile(x.path(file)); err != nil || xxh3.Hash(f.Data) != le.Uint64(x.row(file)[fileHash:]) {
			x.changed = append(x.changed, x.path(file))
		}
	}
	if x.changed = slices.Sorted(slices.Values(append(x.changed, added...))); len(x.changed) > x.numFiles()/100 {
		return errOutdated
	}
	return nil
}

// added looks for new files in the folders whose stamps differ, and in new folders below those.
func (x *Index) added() ([]string, error) {
	data, err := x.blobs.read(x.Folders)
	known := map[string]bool{}
	var touched, added []string
	for c := cursor(data); len(c) > 0; {
		dir := string(c.bytes())
		if was, now := le.Uint64(c.take(8)), stamp(x.tree, dir); now == 0 || now != was {
			touched = append(touched, dir)
		}
		known[dir] = true
	}
	for i := 0; i < len(touched); i++ {
		entries, _ := os.ReadDir(filepath.Join(x.tree.Dir(), touched[i])) // one that is gone has nothing new
		for _, e := range entries {
			name := path.Join(touched[i], e.Name())
			if e.IsDir() && !known[name] && e.Name() != ".git" {
				touched = append(touched, name)
			} else if name = strings.TrimSuffix(name, ".excerpt"); e.Type()&fs.ModeType == 0 && isSource(name) && !x.holds(name) {
				added = append(added, name)
			}
		}
	}
	return added, err
}

func (x *Index) holds(name string) bool {
	_, found := sort.Find(x.numFiles(), func(file int) int { return strings.Compare(name, x.path(file)) })
	return found
}

// isSource leaves out the C that a build in the tree writes for each module.
func isSource(name string) bool { return symbols.CanParse(name) && !strings.HasSuffix(name, ".mod.c") }

// Changed lists the few files that were changed, deleted or added between the
// building of the index and its opening. Hits in them are still placed right, but
// what is new in them is not found. Only a tree that is a folder is compared.
func (x *Index) Changed() []string { return slices.Clone(x.changed) }
