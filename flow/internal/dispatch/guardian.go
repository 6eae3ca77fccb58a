package dispatch

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/shell"
)

// recoverVariable makes `flow run` finish or undo a landing that was cut off, and do nothing else.
const recoverVariable = "FLOW_RECOVER"

// flowProgram returns the running program if it is flow, and not another that uses its Go API.
func flowProgram() string {
	if self, _ := os.Executable(); strings.TrimSuffix(filepath.Base(self), ".exe") == "flow" {
		return self
	}
	return ""
}

// guard has a landing recovered at once if this process is killed, so that git's lock does not stand until the next run.
func guard(e *engine.Engine, inGit bool, flags ...string) (dismiss func()) {
	if !inGit || flowProgram() == "" {
		return func() {}
	}
	return shell.AfterDeath([]string{recoverVariable + "=1"}, append([]string{flowProgram(), "-C", e.Dir(), "run"}, flags...)...)
}

// recoverLanding needs no lock on the run, so the next run can start meanwhile.
func (l *loop) recoverLanding(ctx context.Context) error {
	if err := l.agent.View(ctx, func(v *engine.View) (err error) {
		l.checkout, err = checkout.Find(ctx, v, l.agent, l.recent)
		return err
	}); err != nil {
		return err
	}
	return fault.Wrap(l.checkout.Recover(ctx))
}
