package web

import (
	"context"
	"strings"

	"github.com/flow/flow/flow"
)

// findBranch adds the plan PLAN:BRANCH, if that is where the plan's last run worked. Its questions and drafts are there.
func (c *catalogue) findBranch(ctx context.Context, id string) {
	colon := strings.LastIndexByte(id, ':') // no branch has one
	c.mu.Lock()
	home := c.sites[id[:max(colon, 0)]]
	c.mu.Unlock()
	if home == nil {
		return
	}
	account, err := home.engine.Account(ctx)
	if err != nil || account.Branch != id[colon+1:] || account.Plan == "" {
		return
	}
	if engine, err := flow.Open(account.Plan, c.actor); err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.sites[id] = &site{engine: engine.WithMemory()}
	}
}
