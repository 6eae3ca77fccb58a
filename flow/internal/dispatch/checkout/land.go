package checkout

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
)

// A Landing is a step's work on top of the branch, which has not moved yet.
type Landing struct {
	engine.Owner
	Message string
	// Code is the commit or tree with the work on top of Tip, and Deltas is what it changes there.
	Tip, Code string
	Deltas    []git.Delta
	// Finish prepares the step's finish, as [engine.Engine.Finish] does.
	Finish func(ctx context.Context, land func(*engine.Prepared) error) (*engine.Finished, error)
}

// Land puts the step's commit on the branch, which finishes the step, and brings the checkout into line with that.
func (c *Checkout) Land(ctx context.Context, l Landing) (finished *engine.Finished, err error) {
	c.Files.Lock()
	defer c.Files.Unlock()
	err = c.Advance(ctx, func(ctx context.Context, move MoveFunc) (err error) {
		finished, err = l.Finish(ctx, func(p *engine.Prepared) error {
			u, err := p.Uncommitted(l.Tip, l.Owner, p.Files)
			if err != nil {
				return err
			}
			m := git.Move{From: l.Tip, Code: l.Code, Spent: c.Ref(l.Step), Reason: "flow run: " + l.Step}
			if m.To, err = c.Commits(ctx, l, u); err != nil {
				return err
			}
			return move(p, m, u.All())
		})
		return err
	})
	return finished, err
}

// Commits makes the step's commit, on top of one for the plan's other changes if there are any, and returns the last.
func (c *Checkout) Commits(ctx context.Context, l Landing, u *engine.Uncommitted) (tip string, err error) {
	if tip = l.Tip; len(u.Others) > 0 {
		if tip, err = c.CommitPlan(ctx, tip, u.Others, PlanMessage); err != nil {
			return "", err
		}
	}
	if len(u.Own)+len(l.Deltas) == 0 {
		return tip, nil
	}
	return c.commit(ctx, l.Code, tip, u.All(), l.Message)
}

// PlanMessage is the message of a commit that only changes the plan. [Checkout.OutsideCommits] knows a run's commits by it.
const PlanMessage = "Update the plan\n"

// LandPlan commits what flow has written in the plan since the last step landed, unless the plan has a hand edit too.
func (c *Checkout) LandPlan(ctx context.Context) error {
	tip, err := c.Tip(ctx)
	if err != nil {
		return err
	}
	return c.Advance(ctx, func(ctx context.Context, move MoveFunc) error {
		return c.engine.Absorb(ctx, "", func(*engine.View) (map[string]*engine.Change, error) { return nil, nil }, func(p *engine.Prepared) error {
			u, err := p.Uncommitted(tip, engine.Owner{}, nil)
			if err != nil || len(u.Others) == 0 {
				return err
			}
			m := git.Move{From: tip, Code: tip, Reason: "flow run: update the plan"}
			if m.To, err = c.CommitPlan(ctx, tip, u.Others, PlanMessage); err != nil {
				return err
			}
			return move(p, m, u.Others)
		})
	})
}

// CommitPlan makes a commit, on no branch, that changes only these files of the plan.
func (c *Checkout) CommitPlan(ctx context.Context, parent string, files map[string][]byte, message string) (string, error) {
	return c.commit(ctx, parent, parent, files, message)
}

// commit commits the code with these files of the plan in it.
func (c *Checkout) commit(ctx context.Context, code, parent string, files map[string][]byte, message string) (_ string, err error) {
	repo := c.Repo
	blobs := map[string]git.Blob{}
	for file, data := range files {
		if blobs[repo.Prefix+file], err = repo.Store(ctx, repo.Prefix+file, data); err != nil {
			return "", err
		}
	}
	tree, err := repo.Amend(ctx, code, blobs)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, tree, parent, message)
}
