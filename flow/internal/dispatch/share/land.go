package share

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/plan"
)

// Land is [checkout.Checkout.Land] for a shared run. The finish is written in a commit only, and reaches the plan here by a pull.
func (b *Branch) Land(ctx context.Context, l checkout.Landing) (*engine.Finished, error) {
	b.turn.Lock()
	defer b.turn.Unlock()
	finished, err := b.pushStep(ctx, l)
	if errors.Is(err, remote.ErrLost) {
		return nil, fault.New(fault.Conflict, fault.Claimed, "", "another clone has taken it over, so its work is not pushed")
	} else if err != nil {
		return nil, err
	}
	// From here the step is done for everyone. If the pull fails, the next sync says why.
	ctx = context.WithoutCancel(ctx)
	if finished.Pending {
		if err := b.Agent.KeepPending(ctx, finished); err != nil {
			return nil, err
		}
	}
	_ = b.Checkout.Repo.SetRef(ctx, b.Checkout.Ref(l.Step), "")
	_, _ = b.pull(ctx, true)
	return finished, nil
}

// pushStep tries again for as long as other clones only record progress meanwhile.
func (b *Branch) pushStep(ctx context.Context, l checkout.Landing) (*engine.Finished, error) {
	for {
		tip, err := b.pull(ctx, true)
		if err == nil {
			err = b.slide(ctx, &l, tip)
		}
		if err == nil {
			err = b.Checkout.Repo.MustBeClear(ctx, l.Deltas)
		}
		if err != nil {
			return nil, err
		}
		p := parcel{commit: tip, release: []string{l.Step}}
		finished, err := l.Finish(ctx, func(prepared *engine.Prepared) error {
			u, sent, err := b.pushable(ctx, prepared.View, tip, l.Owner, prepared.Files)
			if p.sent = sent; err == nil {
				p.commit, err = b.Checkout.Commits(ctx, l, u)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		// No other clone knows of a finish that waits for review, so its lease stays.
		if finished.Pending {
			p.release, p.keep = nil, p.release
		}
		if err := b.push(ctx, p); !errors.Is(err, git.ErrElsewhere) {
			return finished, err
		}
	}
}

// slide moves checked work on top of commits that only record progress. After any others it has to be checked again.
func (b *Branch) slide(ctx context.Context, l *checkout.Landing, tip string) error {
	if tip == l.Tip {
		return nil
	}
	repo := b.Checkout.Repo
	between, err := repo.Between(ctx, l.Tip, tip)
	if err != nil {
		return err
	}
	for _, d := range between {
		file, inside := strings.CutPrefix(d.Path, repo.Prefix)
		if role := plan.RoleOf(file); !inside || role != plan.ProgressFile && role != plan.StepFile ||
			slices.ContainsFunc(l.Deltas, func(own git.Delta) bool { return own.Path == d.Path }) {
			return git.ErrElsewhere
		}
	}
	blobs := map[string]git.Blob{}
	for _, d := range l.Deltas {
		blobs[d.Path] = d.New
	}
	l.Tip = tip
	l.Code, err = repo.Amend(ctx, tip, blobs)
	return err
}
