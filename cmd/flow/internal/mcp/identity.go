package mcp

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// caller is fixed by the first request, because newer protocols let a client name itself anew in each.
func (s *server) caller(client *sdk.Implementation) flow.Actor {
	s.naming.Do(func() {
		s.actor = flow.Actor{Name: cmp.Or(s.Agent, agentName(client, flow.DetectActor(s.Getenv))), Agent: true}
	})
	return s.actor
}

// agentName gives a client the name that it has on the command line.
// With two names, it could approve there what it had proposed here.
func agentName(client *sdk.Implementation, detected flow.Actor) string {
	var name string
	if client != nil {
		name = strings.Join(strings.FieldsFunc(client.Name, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), "-")
	}
	for _, known := range plan.Agents() {
		if lower := strings.ToLower(name); lower == known.Name || strings.HasPrefix(lower, known.Name+"-") {
			return known.Name
		}
	}
	if detected.Agent {
		return detected.Name
	}
	return cmp.Or(cutText(name, 100), "agent")
}

// claims are those made over this connection. Two windows of one client have one name,
// so to the engine a second claim on a step is its holder resuming the first.
type claims struct {
	mu   sync.Mutex
	made map[[2]string]bool // by the plan's folder and the step
}

func (c *claims) take(ctx context.Context, p *flow.Engine, caller flow.Actor, id string) (*flow.Claim, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	claim, err := p.Claim(ctx, id)
	if err != nil || claim.Step == nil {
		return claim, err
	}
	key := [2]string{p.Dir(), *claim.Step}
	if claim.Resumed && !c.made[key] {
		return nil, flow.NewError(flow.Conflict, "claimed", "take another with `{flow claim}`; if you claimed it yourself, in this checkout, it is still yours: go on with it",
			"%s is held by %s, but not over this connection", *claim.Step, caller.Name)
	}
	if c.made == nil {
		c.made = map[[2]string]bool{}
	}
	c.made[key] = true
	return claim, nil
}

func (c *claims) release(ctx context.Context, p *flow.Engine, id string) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	released, err := p.Release(ctx, id)
	if released {
		delete(c.made, [2]string{p.Dir(), id})
	}
	return released, err
}

// forget drops a finished step, which another connection may claim if it is reopened.
func (c *claims) forget(p *flow.Engine, id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.made, [2]string{p.Dir(), id})
}
