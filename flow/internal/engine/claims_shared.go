package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/phrase"
)

// claimShared takes a step in this clone and then on the remote, until one is won in both.
func (e *Engine) claimShared(ctx context.Context, t *Team, id, session string) (*Claim, error) {
	if err := t.refresh(ctx); err != nil {
		return nil, err
	}
	for lapses := 0; ; {
		var claim *Claim
		if err := e.viewRecorded(ctx, func(tx *planTx) (err error) {
			t.plan = tx.plan
			claim, err = tx.claim(id, session)
			return err
		}); err != nil || claim.Step == nil {
			return claim, err
		}
		won, err := t.confirm(ctx, *claim.Step)
		if won {
			return claim, nil
		}
		if err == nil || !claim.Resumed {
			err = cmp.Or(err, t.Drop(context.WithoutCancel(ctx), *claim.Step))
		}
		if err != nil {
			return nil, fault.Wrap(err)
		}
		if _, beaten := t.rivals(t.Seen())[*claim.Step]; !beaten {
			if lapses++; lapses == 5 {
				return nil, fault.New(fault.IO, fault.RemoteUnreachable, "give the policy a longer `lease`", "the claim on %s keeps ending before the git remote %s has confirmed it", *claim.Step, t.Name)
			}
		}
	}
}

// confirm reports whether the remote has this clone's lease on a step. It looks again after taking it,
// since another clone may have taken, finished and released the step since the last look.
func (t *Team) confirm(ctx context.Context, id string) (won bool, err error) {
	err = t.Exchange(ctx, func(s *remote.Session) error {
		if err := t.publish(ctx, s); err != nil || !s.Lease(id).Mine {
			return err
		}
		if err := t.look(ctx, s); err != nil {
			return err
		}
		_, beaten := t.rivals(s.View)[id]
		won = s.Lease(id).Mine && !beaten
		return nil
	})
	return won, err
}

// beforeFinish asks the remote whether another clone has a step. While our own lease lasts, an unreachable remote is no error.
func beforeFinish(id string) func(*Team, context.Context) error {
	return func(t *Team, ctx context.Context) error {
		if step := t.plan.Step(id); step != nil {
			if h := t.Seen().Lease(step.ID); h.Mine && h.Entry == "" && h.Expires.After(time.Now()) {
				t.tryBriefly(ctx, t.Seen(), t.look)
				return nil
			}
		}
		return t.refresh(ctx)
	}
}

// releaseShared frees a step that is not in this clone's table.
func (e *Engine) releaseShared(ctx context.Context, t *Team, id string) (released bool, err error) {
	err = t.Exchange(ctx, func(s *remote.Session) error {
		if err := t.look(ctx, s); err != nil {
			return err
		}
		if h := s.Lease(id); t.heldByOther(h) && !e.actor.Agent {
			for err := remote.ErrLost; err != nil; err = s.Release(id) {
				if !errors.Is(err, remote.ErrLost) {
					return err
				}
			}
			released = true
		}
		if r, taken := t.rivals(s.View)[id]; taken && e.actor.Agent {
			return fault.New(fault.NotAllowed, fault.NotHolder, phrase.Of("take another step with `{flow claim}`, or ask a person to run `{person: flow release %s}`", id), "%s is taken: %s", id, r.why)
		} else if taken {
			// A result on a branch has no lease to release, so this clone ignores it until that branch changes.
			for _, b := range s.Branches {
				delete(b.Results, id)
			}
			if err := s.Save(); err != nil {
				return err
			}
			released = true
		}
		return t.publish(ctx, s)
	})
	return released, err
}
