package checkout

import (
	"context"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
)

// A Landing is a step's work on top of the branch, which has not moved yet.
type Landing struct {
	Step, Message string
	// Code is the commit or tree with the work on top of Tip, and Deltas is what it changes there.
	Tip, Code string
	Deltas    []git.Delta
	// Finish prepares the step's finish, as [engine.Engine.Finish] does.
	Finish func(ctx context.Context, land func(*engine.Prepared) error) (*engine.Finished, error)
}

// Land commits the step's finish to the plan and moves the branch, both or neither.
func (c *Checkout) Land(ctx context.Context, l Landing) (*engine.Finished, error) {
	c.Files.Lock()
	defer c.Files.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, written := context.WithoutCancel(ctx), false
	finished, err := l.Finish(ctx, func(p *engine.Prepared) error {
		move := git.Move{Branch: c.Branch, From: l.Tip, Code: l.Code, To: l.Tip, Witness: p.Draft, Spent: c.Ref(l.Step), Reason: "flow run: " + l.Step}
		files, err := p.Committable(c.Repo, l.Tip, p.Files)
		if err == nil && len(files)+len(l.Deltas) > 0 {
			move.To, err = c.CommitPlan(ctx, l.Code, l.Tip, files, l.Message)
		}
		if err != nil {
			return err
		}
		return c.Repo.Move(ctx, move, func() error {
			err := p.Write()
			written = err == nil
			return err
		})
	})
	if err != nil {
		if err := c.Recover(ctx); err != nil {
			return nil, Stuck{err}
		}
	}
	if !written {
		return nil, err
	}
	return finished, nil
}

// A Stuck error means that a landing is half made, and could be neither finished nor undone. No other may follow.
type Stuck struct{ Err error }

func (s Stuck) Error() string { return s.Err.Error() }

// Unwrap returns the cause.
func (s Stuck) Unwrap() error { return s.Err }

// Recover finishes or undoes a landing that was cut off, by whether the plan has its draft.
func (c *Checkout) Recover(ctx context.Context) error {
	return c.Repo.Recover(ctx, func(draft string) (found bool, err error) {
		err = c.engine.View(ctx, func(v *engine.View) (err error) {
			found, _, err = v.FindDraft(draft)
			return err
		})
		return found, err
	})
}

// CommitPlan commits the code with these files of the plan in it.
func (c *Checkout) CommitPlan(ctx context.Context, code, parent string, files map[string][]byte, message string) (_ string, err error) {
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
