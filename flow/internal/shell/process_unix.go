//go:build unix

package shell

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

const (
	// grace is how long processes have to clean up between TERM and KILL.
	grace = 500 * time.Millisecond
	// pipeCapacity is the most that a pipe can be made to hold.
	pipeCapacity = 1 << 20
)

func shellCommand(line string) *exec.Cmd {
	sh, err := exec.LookPath("sh")
	if err != nil {
		sh = "/bin/sh"
	}
	return &exec.Cmd{Path: sh, Args: []string{"sh", "-c", "--", line}}
}

// process returns the first process of a command.
func process(c Command) *exec.Cmd {
	cmd := shellCommand(c.Mark.Script() + c.Line)
	if c.Wrap != "" {
		cmd = shellCommand(c.Mark.Script() + c.Wrap + ` "$@"`)
		cmd.Args = append(cmd.Args, "sh", "sh", "-c", "--", c.Line)
	}
	if len(c.Sandbox) > 0 {
		cmd.Path, cmd.Args = c.Sandbox[0], slices.Concat(c.Sandbox, []string{cmd.Path}, cmd.Args[1:])
	}
	return cmd
}

// A group is a shell and all that it starts.
type group struct {
	id      int
	watcher *watcher
}

func startGroup(cmd *exec.Cmd, _ Command) (*group, error) {
	// In a mere background group, a prompt for a password would stop the
	// command until its time-out. In a session with no terminal it fails at once.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	w, err := startWatcher(cmd)
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		w.dismiss()
		return nil, err
	}
	w.tell(cmd.Process.Pid)
	return &group{cmd.Process.Pid, w}, nil
}

// stop ends the group and, with daemons, what has left it.
func (g *group) stop(daemons bool) {
	if daemons {
		g.watcher.sweep()
		_ = syscall.Kill(-g.id, syscall.SIGKILL) // in case the watcher was gone
		return
	}
	defer g.watcher.dismiss()
	deadline := time.Now().Add(grace)
	for signal := syscall.SIGTERM; syscall.Kill(-g.id, signal) == nil; signal = 0 {
		if time.Now().After(deadline) {
			_ = syscall.Kill(-g.id, syscall.SIGKILL)
			return
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// interrupt ends a Read that waits on pipe.
func interrupt(pipe *os.File) { _ = pipe.SetReadDeadline(time.Now()) }

// drain passes on what an interrupted pipe holds. It does not wait for more,
// which could only come from a daemon that has left the group.
func drain(pipe *os.File, buf []byte, write func([]byte)) {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) {
		for left := pipeCapacity; left > 0; {
			n, err := syscall.Read(int(fd), buf)
			if errors.Is(err, syscall.EINTR) {
				continue
			}
			if n <= 0 {
				return
			}
			write(buf[:n])
			left -= n
		}
	})
}

func exitCode(state *os.ProcessState) int {
	if state == nil {
		return -1
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func notFound(r Result) bool { return r.Exit == 127 }
