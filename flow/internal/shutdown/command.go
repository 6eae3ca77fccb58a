package shutdown

import (
	"context"
	"os/exec"
	"sync/atomic"
)

// Command runs a command from [exec.CommandContext], which the program then does not leave behind.
func Command(ctx context.Context, cmd *exec.Cmd) error {
	var started atomic.Bool
	defer Delay(ctx, func() {
		if started.Load() {
			_ = cmd.Cancel() // it may have just ended
		}
	})()
	if err := cmd.Start(); err != nil {
		return err
	}
	started.Store(true)
	return cmd.Wait()
}
