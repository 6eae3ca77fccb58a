//go:build unix

package shell

import (
	"os"
	"slices"
	"syscall"
)

// AfterDeath has a program started if this process dies before dismiss is called, even by kill -9. It does what it can.
func AfterDeath(env []string, program ...string) (dismiss func()) {
	cmd := shellCommand(`read -r _; exec "$@"`)
	cmd.Args = slices.Concat(cmd.Args, []string{"sh"}, program)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", append(os.Environ(), env...), &syscall.SysProcAttr{Setsid: true}
	pipe, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return (&watcher{cmd, pipe}).dismiss
}
