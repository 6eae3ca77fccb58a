package flow

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
)

// Archive moves finished steps, all of them if none is named, and their met requirements to archive/, in one commit.
// It changes the state of nothing that stays. Only a person can.
func (e *Engine) Archive(ctx context.Context, ids ...string) (*Archived, error) {
	return e.core.Archive(ctx, ids...)
}

// Archived is what Archive moved.
type Archived = engine.Archived

// A KeptStep is a finished step that cannot be archived yet.
type KeptStep = engine.KeptStep
