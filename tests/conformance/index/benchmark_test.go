//go:build unix

package index

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kxray/kxray/internal/kerneltest"
)

// A workshop is a copy of the kernel that may be edited.
type workshop struct {
	kxray, tree, cache, list string
}

// edited is the file that changes before an update.
const edited = "fs/read_write.c"

func newWorkshop(b *testing.B) workshop {
	tree, dir := kerneltest.Real(b, kerneltest.New), b.TempDir()
	w := workshop{kerneltest.Build(b), filepath.Join(dir, "linux"), filepath.Join(dir, "cache"), filepath.Join(dir, "files")}
	names, err := tree.Files()
	must(b, err)
	var list strings.Builder
	for _, name := range names {
		ext := filepath.Ext(name)
		if ext == ".c" || ext == ".h" || ext == ".S" {
			list.WriteString(name + "\n")
		}
		file, err := tree.ReadFile(name)
		must(b, err)
		must(b, kerneltest.Files{name: string(file.Data)}.Write(w.tree))
	}
	must(b, os.WriteFile(w.list, []byte(list.String()), 0o666))
	return w
}

func (w workshop) run(b *testing.B, name string, args ...string) *exec.Cmd {
	cmd := kerneltest.Command(b, w.tree, name, args...)
	cmd.Env = append(cmd.Environ(), "KXRAY_CACHE="+w.cache, "KXRAY_TREE="+w.tree)
	if out := kerneltest.Output(b, cmd); out == "" && name == w.kxray {
		b.Fatalf("%s said nothing", cmd)
	}
	return cmd
}

func megabytes(b *testing.B, dir string) (size float64) {
	must(b, filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err == nil {
			size += float64(info.Size()) / 1e6
		}
		return err
	}))
	return size
}

func cpuSeconds(cmd *exec.Cmd) float64 {
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// BenchmarkVersusPeers builds, updates and asks. Each step needs those before it.
func BenchmarkVersusPeers(b *testing.B) {
	gtags, cscope := kerneltest.Tool(b, "gtags"), kerneltest.Tool(b, "cscope")
	w, tags := newWorkshop(b), b.TempDir()
	b.Run("index", func(b *testing.B) {
		var ours, theirs *exec.Cmd
		kerneltest.Versus(b, "gtags",
			func() { ours = w.run(b, w.kxray, "index", "--rebuild") },
			func() { theirs = w.run(b, gtags, "-f", w.list, tags) })
		b.ReportMetric(cpuSeconds(ours), "kxray-cpu-s")
		b.ReportMetric(cpuSeconds(theirs), "gtags-cpu-s")
		b.ReportMetric(kerneltest.PeakMB(ours), "peak-MB")
		b.ReportMetric(megabytes(b, w.cache), "kxray-MB")
		b.ReportMetric(megabytes(b, tags), "gtags-MB")
	})
	b.Run("update", func(b *testing.B) {
		before, err := os.ReadFile(filepath.Join(w.tree, edited))
		must(b, err)
		kerneltest.Versus(b, "gtags", func() {
			must(b, kerneltest.Files{edited: fmt.Sprintf("%sint added_%d(void) { return 0; }\n", before, time.Now().UnixNano())}.Write(w.tree))
			w.run(b, w.kxray, "index")
		}, func() { w.run(b, gtags, "-i", "-f", w.list, tags) })
	})

	// -q gives cscope its inverted index. With -d it does not look for changed
	// files, as we do unless told --no-refresh; both are measured.
	database := filepath.Join(b.TempDir(), "cscope.out")
	w.run(b, cscope, "-b", "-q", "-k", "-f", database, "-i", w.list)
	w.run(b, w.kxray, "index")
	for _, c := range [][3]string{{"sym", "-L1", "vfs_write"}, {"callers", "-L3", "mutex_lock"}} {
		for _, refresh := range []string{"--no-refresh=true", "--no-refresh=false"} {
			b.Run(c[0]+refresh, func(b *testing.B) {
				w.run(b, w.kxray, c[0], refresh, c[2])
				w.run(b, cscope, "-d", "-f", database, c[1], c[2])
				kerneltest.Versus(b, "cscope",
					func() { w.run(b, w.kxray, c[0], refresh, c[2]) },
					func() { w.run(b, cscope, "-d", "-f", database, c[1], c[2]) })
			})
		}
	}
}
