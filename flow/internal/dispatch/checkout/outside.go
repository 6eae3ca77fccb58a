package checkout

import (
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
)

func (c *Checkout) noteMove(m git.Move) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if m.From != c.seen {
		c.gains = append(c.gains, [2]string{c.seen, m.From})
	}
	c.seen = m.To
}

// OutsideCommits returns, a line each and oldest first, the commits that others have put on the branch since it was last asked.
// They are usually the user's. One that a worker made in the checkout was reviewed by nobody.
func (c *Checkout) OutsideCommits(ctx context.Context) (lines []string) {
	if c.Repo == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if tip, err := c.Tip(ctx); err == nil && tip != c.seen && !c.Repo.Moving() {
		c.gains, c.seen = append(c.gains, [2]string{c.seen, tip}), tip
	}
	for _, gain := range c.gains {
		commits, _ := c.Repo.Summaries(ctx, gain[0], gain[1]) // they are only for telling
		for _, commit := range slices.Backward(commits) {
			if len(commit.Steps) == 0 && !strings.HasSuffix(commit.Line+"\n", " "+PlanMessage) {
				lines = append(lines, commit.Line)
			}
		}
	}
	c.gains = nil
	return lines
}
