package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/dispatch"
)

// Undo takes a step's code back with a new commit, and reopens the step. Both happen or neither does, and a run may be at work meanwhile.
// The next worker on the step is told the reason. Only a person can undo.
func (e *Engine) Undo(ctx context.Context, id, reason string) (*Undone, error) {
	return dispatch.Undo(ctx, e.core, id, reason)
}

// Undone is what came of undoing a step.
type Undone = dispatch.Undone
