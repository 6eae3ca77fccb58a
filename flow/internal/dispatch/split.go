package dispatch

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
)

// awaitsSplit keeps a step from using up its rounds while a draft that gives it parts is in review.
func (t *task) awaitsSplit(v *engine.View) error {
	if draft := v.PendingSplit(t.key, *t.policy.Load()); draft != "" {
		return fault.New(fault.NotAllowed, fault.NotReady, phrase.Of("see it with `{flow review %s}`", draft), "new parts of %s wait for review as draft %s", t.key, draft)
	}
	return nil
}

func (t *task) stopForSplit(ctx context.Context) error { return t.engine.View(ctx, t.awaitsSplit) }
