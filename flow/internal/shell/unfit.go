package shell

import (
	"errors"
	"fmt"
	"strings"
)

// ErrUnfit reports a command that was not started, because the shell would run something else and might call that a success.
var ErrUnfit = errors.New("could not run")

// unfit knows that cmd.exe runs only a command's first line, and that it leaves a network folder for that of Windows.
// No way of joining lines is safe: after `a && b & c`, a failure of a is lost.
func unfit(c Command, system string) error {
	switch {
	case system != "windows":
	case strings.ContainsAny(strings.TrimSpace(c.Line), "\r\n"):
		return fmt.Errorf("%w: cmd.exe takes one line, so write a list of commands, or call a script", ErrUnfit)
	case strings.HasPrefix(c.Dir, `\\`):
		return fmt.Errorf("%w: cmd.exe cannot work in %s, so give that share a drive letter with `net use`", ErrUnfit, c.Dir)
	}
	return nil
}
