//go:build !unix

package graph

import (
	"os"
	"time"
)

// stamper stamps the files of an open folder.
func stamper(_ *os.File, now time.Time) func(os.DirEntry) uint64 {
	return func(e os.DirEntry) uint64 {
		info, err := e.Info()
		if err != nil {
			return 0
		}
		return fileStamp(info, now)
	}
}
