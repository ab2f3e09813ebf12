package cli

import "runtime/debug"

// lateLimit is the heap past which collecting late would cost too much memory.
const lateLimit = 1 << 30

// collectLate trades memory for time in a command that ends soon: most of what
// it reads is garbage at once, and little of it stays.
func (a *app) collectLate() {
	if a.getenv("GOGC") == "" && a.getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(lateLimit)
	}
}
