//go:build unix

package kerneltest

import (
	"os/exec"
	"runtime"
	"syscall"
)

// PeakMB is the most memory that a finished command held, in MB. On Linux it is
// never less than what the test itself held when it started the command.
func PeakMB(cmd *exec.Cmd) float64 {
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}
