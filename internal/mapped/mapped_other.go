//go:build !unix

package mapped

import "os"

// Where there is no mmap, the whole file is read.
func mapFile(f *os.File, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := f.ReadAt(data, 0)
	return data, err
}

func unmap([]byte) error { return nil }

func release([]byte) {}
