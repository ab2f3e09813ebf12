package oops

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/kxray/kxray/internal/symname"
	"github.com/kxray/kxray/kxray/image"
)

// Fault says where the first report of a resolved log went wrong. That is its first
// reliable entry outside the functions that print reports, and there the innermost
// frame in a source file, since an inline helper from a header is seldom to blame.
//
// If that entry could not be resolved, the error is why: its caller is not blamed instead.
func (l *Log) Fault() (image.Frame, error) {
	p := compiled()
	// A dmesg may hold harmless traces before the one that matters.
	start := slices.IndexFunc(l.Lines, func(line Line) bool { return p.headline.MatchString(line.Text) })
	for e := range (&Log{Lines: l.Lines[max(start, 0):]}).entries {
		if e.Unreliable || p.reporter.MatchString(symname.Base(e.Location.Symbol)) || p.reporter.MatchString(symname.Base(e.Resolution.Symbol.Name)) {
			continue
		}
		frames := e.Resolution.Frames
		if len(frames) == 0 {
			return image.Frame{}, fmt.Errorf("the faulting code is %s: %w", e.Location, cmp.Or(e.Resolution.Err, image.ErrNotFound))
		}
		i := slices.IndexFunc(frames, func(f image.Frame) bool { return path.Ext(f.Path) != ".h" })
		if i < 0 {
			i = len(frames) - 1
		}
		return frames[i], nil
	}
	return image.Frame{}, errors.New("the log has no reliable frame outside the code that printed it")
}
