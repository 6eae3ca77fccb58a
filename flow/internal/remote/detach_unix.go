//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// detach leaves ssh no terminal to prompt on, and has it stopped along with git. TERM lets git remove its locks.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
