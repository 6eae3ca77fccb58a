package remote

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach gives git a console that nobody sees, so that a prompt from ssh ends in a time-out.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
