package source

import (
	"time"

	"golang.org/x/sys/unix"
)

// os.Root opens every folder on the way to a file, which costs more than
// reading most of the kernel's files. Linux gives the same guarantee in one call.

// readDirect reads a plain file. Whatever else is there is left to the portable code.
func (s dirStore) readDirect(name string) ([]byte, bool) {
	fd, err := unix.Openat2(int(s.top.Fd()), name, &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_CLOEXEC | unix.O_NONBLOCK, Resolve: unix.RESOLVE_BENEATH})
	if err != nil {
		return nil, false
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Size > MaxFileSize {
		return nil, false
	}
	data := make([]byte, stat.Size)
	n, err := unix.Read(fd, data)
	return data, err == nil && n == len(data)
}

// statDirect describes a file or a folder that is reached through no link.
// Its error is final only if that is fs.ErrNotExist.
func (s dirStore) statDirect(name string) (Info, error) {
	fd, err := unix.Openat2(int(s.top.Fd()), name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return Info{}, err
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	err = unix.Fstat(fd, &stat)
	return Info{Path: name, IsDir: stat.Mode&unix.S_IFMT == unix.S_IFDIR, Size: stat.Size, ModTime: time.Unix(stat.Mtim.Unix())}, err
}
