package checkout

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
)

// A Following is a move to a commit that others have made. git writes the code, and leaves the plan's files to be merged.
type Following struct {
	git.Move
	// Plan are the changes to the plan's files. ChangesCode is set if there are any others.
	Plan        []git.Delta
	ChangesCode bool
}

// Following prepares the move from one commit to another.
func (c *Checkout) Following(ctx context.Context, head, tip, reason string) (f Following, err error) {
	deltas, err := c.Repo.Between(ctx, head, tip)
	if err != nil {
		return f, err
	}
	kept := map[string]git.Blob{}
	if err := c.engine.View(ctx, func(v *engine.View) error {
		for _, d := range deltas {
			if c.IsPlanFile(v, d.Path) && d.Old.Regular() == d.Old.Exists() && d.New.Regular() == d.New.Exists() {
				kept[d.Path], f.Plan = d.Old, append(f.Plan, d)
			}
		}
		return nil
	}); err != nil {
		return f, err
	}
	f.Move, f.ChangesCode = git.Move{From: head, To: tip, Reason: "flow run: " + reason}, len(kept) < len(deltas)
	f.Code, err = c.Repo.Amend(ctx, tip, kept)
	return f, err
}

// CatchUp moves the checkout to another commit, and keeps what has been written in the plan.
func (c *Checkout) CatchUp(ctx context.Context, head, tip, reason string) error {
	f, err := c.Following(ctx, head, tip, reason)
	if err != nil {
		return err
	}
	changes, err := c.Changes(ctx, f.Plan)
	if err != nil {
		return err
	}
	return c.Advance(ctx, func(ctx context.Context, move MoveFunc) error {
		return c.engine.Absorb(ctx, reason, func(v *engine.View) (map[string]*engine.Change, error) {
			_, err := v.Uncommitted(head, engine.Owner{}, nil) // so that the merged files do not pass for a hand edit
			return changes, err
		}, func(p *engine.Prepared) error { return move(p, f.Move, NewVersions(changes)) })
	})
}

// NewVersions returns each file as it is after its change.
func NewVersions(changes map[string]*engine.Change) map[string][]byte {
	files := map[string][]byte{}
	for file, c := range changes {
		files[file] = c.New
	}
	return files
}
