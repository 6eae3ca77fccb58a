//go:build unix

package git

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

func tryLock(f *os.File) (bool, error) {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return false, nil
	}
	return err == nil, err
}

// unlockFile also frees it from any daemon that has inherited it.
func unlockFile(f *os.File) { _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

// endCleanly lets git remove its locks when it is cancelled. With a held lock, git also inherits that, and no signal for flow's group reaches it.
func endCleanly(cmd *exec.Cmd, held *os.File) {
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if held != nil {
		cmd.ExtraFiles = []*os.File{held}
		detach(cmd)
	}
}

// detach keeps signals for flow's group from a git that would leave a lock in the user's repository.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
