package engine

import (
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
)

// A sight is a step or a requirement as the caller was shown it.
type sight struct{ id, digest string }

// AsSeen returns an engine that writes nothing unless the step or requirement still has this [plan.States.Digest].
// With no digest, it writes as usual.
func (e *Engine) AsSeen(id, digest string) *Engine {
	other := *e
	other.seen = sight{id, digest}
	return &other
}

func (tx *planTx) mustBeAsSeen() error {
	if tx.seen.digest == "" || tx.plan.States(plan.Given{}).Digest(tx.seen.id) == tx.seen.digest {
		return nil
	}
	return fault.New(fault.Conflict, fault.Stale, "nothing was written; look again", "%s has changed since it was shown", tx.seen.id)
}
