package checkout

import (
	"context"
	"encoding/json"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
)

// Undo is [Checkout.Land] for a commit that takes a step's code back, and so reopens the step. l has no Finish.
// It returns that commit, or "" if git has nothing to change, and the entry that records the undo.
func (c *Checkout) Undo(ctx context.Context, l Landing, undoing engine.Undoing) (commit, entry string, err error) {
	err = c.Advance(ctx, func(ctx context.Context, move MoveFunc) (err error) {
		entry, err = c.engine.Undo(ctx, undoing, func(p *engine.Prepared) error {
			u, err := p.Uncommitted(l.Tip, l.Owner, p.Files)
			if err != nil {
				return err
			}
			m := git.Move{From: l.Tip, Code: l.Code, Reason: "flow undo: " + l.Step, Uncommitted: uncommittedPart(p.Files, u.Own)}
			if m.To, err = c.Commits(ctx, l, u); err != nil {
				return err
			}
			if commit = m.To; len(u.Own)+len(l.Deltas) == 0 {
				commit = ""
			}
			return move(p, m, u.All())
		})
		return err
	})
	return commit, entry, err
}

// uncommittedPart returns the changes that no commit will hold, as when git ignores the plan. A recovery finds them in the move.
func uncommittedPart(written map[string]*engine.Change, committed map[string][]byte) json.RawMessage {
	rest := map[string]*engine.Change{}
	for file, change := range written {
		if _, is := committed[file]; !is {
			rest[file] = change
		}
	}
	data, _ := json.Marshal(rest) // plain bytes
	return data
}
