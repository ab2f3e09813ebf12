package graph

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/kxray/kxray/internal/atomicfile"
	"github.com/kxray/kxray/source"
)

// Options steer [Update]. The zero value is fine.
type Options struct {
	// Rebuild starts from nothing.
	Rebuild bool

	// Progress is told, from any goroutine, that done of total units of a step
	// are done. For a remark, total is 0.
	Progress func(step string, done, total int64)
}

func (o Options) report() func(string, int64, int64) {
	if o.Progress == nil {
		return func(string, int64, int64) {}
	}
	return o.Progress
}

// Changes says what [Update] did.
type Changes struct {
	Files   int  `json:"files"`   // the source files in the index
	Rebuilt bool `json:"rebuilt"` // there was no index to start from
	Added   int  `json:"added"`
	Changed int  `json:"changed"`
	Deleted int  `json:"deleted"`
	Users   int  `json:"macro_users"` // unchanged files that were read again, because a macro changed
}

// Check returns an error that wraps [ErrStale] if a source file or a makefile
// has been changed, added or deleted since the index was made. It reads only
// the files whose size or times differ.
func (x *Index) Check(ctx context.Context) error {
	now, err := list(ctx, x.tree)
	if err != nil || x.current(now) {
		return err
	}
	old, err := x.entries()
	if err != nil {
		return x.noted(err)
	}
	diff, err := compare(ctx, x.tree, old, now)
	if paths := diff.paths(); err == nil && len(paths) > 0 {
		return fmt.Errorf("%w (first: %s)", ErrStale, paths[0])
	}
	return err
}

func (s *store) current(now []entry) bool {
	return s.about.digest != 0 && s.about.digest == digest(now)
}

// Update opens a tree's index in a cache folder, after building it or bringing
// it up to date if need be. It waits while another process does the same.
func Update(ctx context.Context, tree *source.Tree, cache string, opts Options) (*Index, Changes, error) {
	if err := tree.Err(); err != nil {
		return nil, Changes{}, err
	}
	opts.Progress = opts.report()
	now, err := list(ctx, tree)
	if err != nil {
		return nil, Changes{}, err
	}
	if x, err := Open(tree, cache); err == nil {
		if !opts.Rebuild && x.current(now) && x.baseUntouched() {
			return x, Changes{Files: countSources(now)}, nil
		}
		_ = x.Close()
	}

	dir := Dir(tree, cache)
	unlock, waited, err := lock(ctx, dir, opts)
	if err != nil {
		return nil, Changes{}, err
	}
	defer unlock()
	if waited {
		if now, err = list(ctx, tree); err != nil {
			return nil, Changes{}, err
		}
	}
	changes, err := update(ctx, tree, dir, slices.Clone(now), opts)
	if errors.Is(err, ErrDamaged) {
		opts.Progress("the index is damaged; building it again", 0, 0)
		opts.Rebuild = true
		changes, err = update(ctx, tree, dir, now, opts)
	}
	if err != nil {
		return nil, changes, fmt.Errorf("indexing %s: %w", tree.Name(), err)
	}
	x, err := Open(tree, cache)
	return x, changes, err
}

func lock(ctx context.Context, dir string, opts Options) (unlock func(), waited bool, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, false, err
	}
	brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	if unlock, err = atomicfile.LockDir(brief, dir); !errors.Is(err, context.DeadlineExceeded) {
		return unlock, false, err
	}
	opts.Progress("waiting for another kxray that is indexing this tree", 0, 0)
	unlock, err = atomicfile.LockDir(ctx, dir)
	return unlock, true, err
}

func countSources(entries []entry) int {
	n := 0
	for _, e := range entries {
		n += flag(isSource(e.path), 1)
	}
	return n
}

func baseStamp(f *os.File) uint64 {
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return fileStamp(info, time.Time{})
}

// baseUntouched spares an update from reading the whole base to verify it.
func (s *store) baseUntouched() bool { return baseStamp(s.handles[1]) == s.about.baseStamp }

func update(ctx context.Context, tree *source.Tree, dir string, now []entry, opts Options) (Changes, error) {
	b := &builder{tree: tree, dir: dir, entries: now, progress: opts.Progress}
	var old []entry
	if !opts.Rebuild {
		s, err := openStore(tree, dir)
		if err != nil && !errors.Is(err, ErrNoIndex) {
			return Changes{}, err
		}
		if b.old = s; s != nil {
			defer func() { _ = s.close() }()
			if old, err = s.entries(); err == nil && !s.baseUntouched() {
				err = s.base.Verify()
			}
			if err != nil {
				return Changes{}, err
			}
		}
	}
	diff, err := compare(ctx, tree, old, now)
	changes := Changes{
		Files: countSources(now), Rebuilt: b.old == nil,
		Added: len(diff.added), Changed: len(diff.changed), Deleted: len(diff.deleted),
	}
	if err != nil || b.old != nil && len(diff.paths()) == 0 && !diff.restamped && b.old.baseUntouched() {
		return changes, err
	}
	if changes.Users, err = b.readMacros(ctx, diff); err != nil {
		return changes, err
	}
	if err := b.readKbuild(ctx, diff, old); err != nil {
		return changes, err
	}
	return changes, b.write(ctx)
}
