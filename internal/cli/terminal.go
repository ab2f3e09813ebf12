package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/kxray/kxray/internal/text"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// A style is the parameters of an ANSI colour sequence.
type style string

const (
	plainStyle style = ""
	bold       style = "1"
	faint      style = "2"
	red        style = "31"
	green      style = "32"
	yellow     style = "33"
)

// paintf is printf in a style, if stdout is a terminal.
func (a *app) paintf(s style, format string, args ...any) {
	if !a.color || s == plainStyle {
		a.printf(format, args...)
		return
	}
	_, _ = fmt.Fprintf(a.stdout, "\x1b[%sm%s\x1b[0m", s, text.Printable(fmt.Sprintf(format, args...)))
}

// A progressLine shows a long job on stderr: on a terminal as one line that
// updates, elsewhere as a line for each step and one every few seconds.
// It is safe for concurrent use.
type progressLine struct {
	app   *app
	mu    sync.Mutex
	step  string
	shown time.Time
	open  bool // the cursor is at the end of the line
}

func (a *app) progress() *progressLine { return &progressLine{app: a} }

// update says that done of total units of a step are done. Total is 0 or less if unknown.
func (p *progressLine) update(step string, done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := 5 * time.Second
	if p.app.interactive {
		interval = 100 * time.Millisecond
	}
	if step == p.step && time.Since(p.shown) < interval {
		return
	}
	line := text.Printable(step)
	if total > 0 {
		line = fmt.Sprintf("%s: %d%%", line, done*100/total)
	} else if done > 0 {
		line = fmt.Sprintf("%s: %d MB", line, done/1e6)
	}
	p.clear()
	p.step, p.shown, p.open = step, time.Now(), p.app.interactive && (total > 0 || done > 0)
	if !p.open {
		line += "\n"
	}
	_, _ = fmt.Fprint(p.app.stderr, line)
}

// close takes the line off a terminal.
func (p *progressLine) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *progressLine) clear() {
	if p.open {
		_, _ = fmt.Fprint(p.app.stderr, "\r\x1b[K")
	}
	p.open = false
}
