//go:build unix

package graph

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// stamper stamps the files of an open folder. The time of the last change to the
// inode is part of a stamp, because tar and "cp -p" set the other back.
func stamper(dir *os.File, now time.Time) func(os.DirEntry) uint64 {
	fd := int(dir.Fd())
	return func(e os.DirEntry) uint64 {
		var st unix.Stat_t
		if err := unix.Fstatat(fd, e.Name(), &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return 0
		}
		return stampOf(st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino, now)
	}
}
