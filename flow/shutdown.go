package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/shutdown"
)

// UntilStopped is for a program's main function, with a ctx that a signal ends. It calls fn, and returns nil once that
// has returned. After the signal it gives fn about a second, and up to ten while a write to the plan, git or a check
// is still under way. Then it returns an error. Either way, the program must exit next.
func UntilStopped(ctx context.Context, fn func(context.Context)) error {
	if shutdown.Run(ctx, fn) {
		return nil
	}
	return fault.Wrap(ctx.Err())
}
