package shell

import (
	"errors"
	"testing"
)

func TestWhatCmdWouldMisreadIsNotStarted(t *testing.T) {
	for _, c := range []struct {
		line, dir string
		refused   bool
	}{{"make\n", `C:\a`, false}, {"echo\nexit 1", `C:\a`, true}, {"echo\rexit 1", "", true}, {"make", `\\wsl$\Debian\a`, true}} {
		command := Command{Line: c.line, Dir: c.dir}
		if errors.Is(unfit(command, "windows"), ErrUnfit) != c.refused || unfit(command, "linux") != nil {
			t.Errorf("%q in %s: %v", c.line, c.dir, unfit(command, "windows"))
		}
	}
}
