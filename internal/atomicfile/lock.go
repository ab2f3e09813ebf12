package atomicfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// LockDir waits until no other process holds dir, and holds it until unlock is
// called or this process ends.
func LockDir(ctx context.Context, dir string) (unlock func(), err error) {
	// Locking the directory itself leaves no file behind, but Windows cannot.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(filepath.Join(dir, ".kxray.lock"))
	}
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
