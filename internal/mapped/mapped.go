// Package mapped shows a large file as bytes, of which only those that are used get read.
package mapped

import (
	"fmt"
	"io"
	"math"
	"os"
)

// A File is the bytes of a file, read-only. The file must not shrink while it is open.
type File struct {
	Data []byte
}

// Open maps a regular file or a block device.
func Open(name string) (*File, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(name); err == nil && (info.IsDir() || info.Mode()&(os.ModeNamedPipe|os.ModeCharDevice|os.ModeSocket) != 0) {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return &File{}, err
	}
	if uint64(size) > math.MaxInt {
		return nil, fmt.Errorf("%s is too large for a 32-bit program", name)
	}
	data, err := mapFile(f, int(size))
	if err != nil {
		return nil, &os.PathError{Op: "map", Path: name, Err: err}
	}
	return &File{data}, nil
}

// Close ends the use of Data, and of every slice of it.
func (f *File) Close() error {
	data := f.Data
	if f.Data = nil; data == nil {
		return nil
	}
	return unmap(data)
}

// Release takes what has been read out of the process's memory. Data stays valid.
func (f *File) Release() {
	if f.Data != nil {
		release(f.Data)
	}
}
