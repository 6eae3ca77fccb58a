// Package share is a run's part in a plan that runs in other clones work on too.
//
// The remote's branch is the truth. A run pushes first, and its own branch only ever follows by a pull, so a
// crash leaves nothing to repair. It keeps a step's lease until the push that says what came of the step.
package share

import (
	"context"
	"slices"
	"sync"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/plan"
)

// A Run is what this package needs of the run.
type Run struct {
	// Agent and Plain are the two callers in whose names the run holds claims.
	Agent, Plain *engine.Engine
	Checkout     *checkout.Checkout
	Recent       *git.Recent
	Record       func(journal.Record)
	// MayCreate lets the run make its branch on the remote.
	MayCreate bool
}

// A Branch is the remote's branch that the runs share. It is safe for concurrent use.
type Branch struct {
	Run
	team *engine.Team
	// branch is the remote's name for the run's branch.
	branch string

	// turn allows one pull or push at a time, and guards sent. It is taken before the checkout's Files.
	turn sync.Mutex
	// sent has the plan's files as they were when the last push took them in, until that push is pulled.
	sent map[string][]byte
}

// Join finds the branch of a plan whose policy names a remote.
func Join(ctx context.Context, v *engine.View, run Run) (*Branch, error) {
	name := v.Plan.Policy().Remote
	head, err := v.InHead()
	if err != nil {
		return nil, err
	} else if run.Checkout.Repo == nil || head == nil {
		return nil, fault.New(fault.NotAllowed, fault.NoGit, "commit the plan, and push it", "the plan is shared through the git remote %s, and is in no commit", name)
	}
	if run.Checkout.Branch == "HEAD" {
		return nil, fault.New(fault.NotAllowed, fault.NoGit, "check out the branch that the runs share", "the plan is shared through the git remote %s, and no branch is checked out", name)
	}
	b := &Branch{Run: run, team: v.Team()}
	if b.branch, err = run.Checkout.Repo.FollowedOn(ctx, run.Checkout.Branch, name); err != nil {
		return nil, err
	}
	return b, b.mustBePushTarget(ctx)
}

func (b *Branch) name() string { return b.team.Name + "/" + b.branch }

func (b *Branch) look(ctx context.Context) error {
	return b.team.Exchange(ctx, func(s *remote.Session) error {
		if err := s.Look(b.branch); err != nil {
			return err
		}
		return b.create(ctx, s)
	})
}

// Awaits reports whether another clone has a step, or has pushed a result that is not pulled yet.
func (b *Branch) Awaits(p *plan.Plan, states *plan.States) bool {
	view := b.team.Seen()
	return slices.ContainsFunc(p.Steps, func(step *plan.Step) bool {
		if states.Of(step) != plan.Doing {
			return false
		}
		h, result := view.Lease(step.ID), view.Branches[b.branch].Results[step.ID]
		return h.Commit != "" && !h.Mine && h.Entry == "" || result.Entry != "" && p.Memo(result.Entry) == nil
	})
}
