package search

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/kxray/kxray/internal/wire"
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
	var stamps wire.Buffer
	seen := map[string]bool{}
	for _, name := range append([]string{"Makefile"}, files...) { // the top, even of a tree with no source
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			stamps.Text(dir)
			stamps.Hash(stamp(tree, dir))
		}
	}
	return stamps
}

const (
	// smallTree is the most files that are each looked at when the index is opened.
	// For a whole kernel that would take three times as long as a search, so there
	// only the folders are, which git and most editors change along with a file.
	smallTree = 5000

	// maxTouched is the most files that are read to learn whether they have changed.
	maxTouched = 2000
)

// compare finds the files that have been changed, deleted or added since the index
// was built. If they are more than one in a hundred, the index is outdated.
func (x *Index) compare(ctx context.Context) error {
	if x.tree.Dir() == "" {
		return nil
	}
	folders, err := x.touchedFolders()
	if err != nil {
		return err
	}
	var touched []int
	for file := range x.numFiles() {
		if x.numFiles() > smallTree && (len(folders) == 0 || !folders[path.Dir(x.path(file))]) {
			continue
		}
		if now := stamp(x.tree, x.path(file)); now == 0 || now != x.cell64(file, fileStamp) {
			touched = append(touched, file)
		}
	}
	if len(touched) > maxTouched {
		return errOutdated
	}
	for _, file := range touched {
		if f, err := x.tree.ReadFile(x.path(file)); err != nil || xxh3.Hash(f.Data) != x.cell64(file, fileHash) {
			x.noteChanged(x.path(file))
		}
	}
	if len(x.changed) > x.numFiles()/100 {
		return errOutdated
	}
	return ctx.Err()
}

// touchedFolders finds the folders whose stamps differ, and notes the new files in them and in new folders below.
func (x *Index) touchedFolders() (map[string]bool, error) {
	data, err := x.segment.Named(foldersBlock)
	known, touched := map[string]bool{}, map[string]bool{}
	var queue []string
	for c := wire.NewReader(data); c.More(); {
		dir, was := c.Text(), c.Hash()
		if now := stamp(x.tree, dir); now == 0 || now != was {
			touched[dir], queue = true, append(queue, dir)
		}
		known[dir] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		entries, _ := os.ReadDir(filepath.Join(x.tree.Dir(), queue[0])) // one that is gone has nothing new
		for _, e := range entries {
			name := path.Join(queue[0], e.Name())
			if e.IsDir() && !known[name] && e.Name() != ".git" {
				queue = append(queue, name)
			} else if name = strings.TrimSuffix(name, ".excerpt"); e.Type().IsRegular() && isSource(name) && !x.holds(name) {
				x.noteChanged(name)
			}
		}
	}
	return touched, damaged(err)
}

func (x *Index) holds(name string) bool {
	_, found := sort.Find(x.numFiles(), func(file int) int { return strings.Compare(name, x.path(file)) })
	return found
}

// isSource leaves out the C that a build in the tree writes for each module.
func isSource(name string) bool { return symbols.CanParse(name) && !strings.HasSuffix(name, ".mod.c") }

func (x *Index) noteChanged(name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.changed[name] = true
}

// Changed lists the files that are known to have been changed, deleted or added
// since the index was built: those that [Open] saw, and those of hits so far. Hits
// in them are placed right, but what is new in them is not found.
func (x *Index) Changed() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Sorted(maps.Keys(x.changed))
}
