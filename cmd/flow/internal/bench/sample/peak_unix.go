//go:build unix

package sample

import (
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
)

// Peak returns the most bytes of memory that a finished process, or any one that it waited for, had at once.
func Peak(state *os.ProcessState) int64 {
	peak := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}

// ForgetPeak resets this process's own peak memory, because on Linux a child's peak starts from its parent's.
func ForgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
