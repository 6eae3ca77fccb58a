package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/git"
)

// WorksElsewhere returns the plan's folder in another worktree, if the caller has claimed this step there. For no
// step, or one that the caller has not claimed, it does so if all the caller's claims are elsewhere. Otherwise it returns "".
func (e *Engine) WorksElsewhere(ctx context.Context, step string) (dir string) {
	repo, _ := git.Find(ctx, e.dir)
	if repo == nil {
		return ""
	}
	table, _ := e.leases.Read(claimsPathIn(repo), time.Now()) // the call that follows reports the error
	here := false
	for _, id := range slices.Sorted(maps.Keys(table)) {
		switch l := table[id]; {
		case l.Proof != "" || !e.actor.is(holderOf(l)) || abandoned(l):
		case l.Checkout == e.dir:
			here = true
		case id == step:
			return l.Checkout
		default:
			dir = l.Checkout
		}
	}
	if here {
		return ""
	}
	return dir
}
