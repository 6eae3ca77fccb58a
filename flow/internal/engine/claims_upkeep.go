package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/plan"
)

// Claims are the leases on a plan's steps, as one caller sees them. They need no lock on the plan.
type Claims struct {
	holder scope
	path   string
	length time.Duration
	team   *Team
}

func (tx *planTx) claims() Claims {
	return Claims{tx.scope, tx.claimsPath(), tx.leaseTime(), tx.team()}
}

// Of returns the same claims as another caller sees them.
func (r Claims) Of(actor Actor) Claims {
	r.holder.actor = actor
	return r
}

// Dir is the folder that has to be writable for the claims to be used.
func (r Claims) Dir() string { return filepath.Dir(r.path) }

// Holds reports whether a lease is the caller's.
func (r Claims) Holds(l lease.Lease) bool { return r.holder.holds(l) }

// Held returns the steps that the caller holds now.
func (r Claims) Held() (ids []string, err error) {
	table, err := r.holder.leases.Read(r.path, time.Now())
	for id, l := range table {
		if r.Holds(l) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// renewClaims renews the caller's leases. It returns the team, if any, so that the remote can be told after the plan is unlocked.
func (tx *planTx) renewClaims() *Team {
	r := tx.claims()
	r.renew(tx.ctx)
	return r.team
}

// renew ignores errors: at worst the lease runs out, as it would if its holder made no calls.
func (r Claims) renew(ctx context.Context) {
	due := func(table lease.Table) (ids []string) {
		for id, l := range table {
			if r.holder.holds(l) && time.Until(l.Expires) < r.length-min(r.length/20, time.Minute) {
				ids = append(ids, id)
			}
		}
		return ids
	}
	if table, _ := r.holder.leases.Read(r.path, time.Now()); due(table) == nil {
		return
	}
	_ = r.holder.leases.Update(ctx, r.path, time.Now(), func(table lease.Table) error {
		for _, id := range due(table) {
			l := table[id]
			l.Expires = now().Add(r.length)
			table[id] = l
		}
		return nil
	})
}

// Keep renews the leases until the function that it returns is called.
func (r Claims) Keep(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for ticks := time.Tick(max(r.length/4, time.Millisecond)); ; {
			select {
			case <-ticks:
				if r.renew(ctx); r.team != nil {
					_ = r.team.Exchange(ctx, func(s *remote.Session) error { return r.team.publish(ctx, s) })
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return cancel
}

// settleClaims updates the claims after a commit. A finished step stays taken for other worktrees, a renamed one keeps
// its claim, and one that was reopened, blocked or removed is freed. The commit stands even if this fails.
func (tx *planTx) settleClaims(d *draft, after *plan.Plan) {
	repo, _ := tx.repo()
	if table, _ := tx.leases.Read(tx.claimsPath(), time.Now()); len(table) == 0 && (repo == nil || len(d.Finished) == 0) {
		return
	}
	_ = tx.leases.Update(tx.ctx, tx.claimsPath(), time.Now(), func(table lease.Table) error {
		settled := map[string]bool{}
		for _, e := range d.Effects {
			if settled[e.Step] {
				continue
			}
			step, was := after.Step(e.Step), tx.plan.Step(e.Step)
			l, held := table[cmp.Or(e.Was, e.Step)]
			finished := slices.Contains(d.Finished, e.Step)
			switch settled[e.Step] = true; {
			case held && l.Holder == RunName && l.Proof == "" && tx.plan.Policy().Remote != "":
				// A shared run keeps its lease until it has pushed the step's result.
			case finished && repo != nil && after.Proven(step) && !tx.plan.Proven(was):
				table[step.ID] = lease.Lease{Step: step.ID, Holder: d.Authors[0].Name, Agent: d.Authors[0].Agent, Checkout: tx.dir,
					Expires: now().Add(keepFinished), Asked: step.Proof.Asked, Proof: step.Proof.At, Entry: tx.sharedResult(after, step.ID)}
			case held && e.Was != "" && e.Was != e.Step:
				l.Step = e.Step
				table[e.Step] = l
				delete(table, e.Was)
			case held && (finished || step == nil || was != nil && was.Status != step.Status) && (l.Checkout == tx.dir || l.Proof != ""):
				delete(table, e.Step)
			}
		}
		tx.releaseSplit(table, after)
		return nil
	})
}

// sharedResult returns the entry by which other clones tell whether they have merged a finish.
func (tx *planTx) sharedResult(after *plan.Plan, id string) string {
	if after.Policy().Remote != "" {
		for _, m := range slices.Backward(after.Memos) {
			if m.Kind == plan.Result && m.Step == id && tx.plan.Memo(m.ID) == nil {
				return m.ID
			}
		}
	}
	return ""
}

// Held returns the unfinished steps that the caller has claimed in this checkout. It renews no claim.
func (e *Engine) Held(ctx context.Context) (ids []string, err error) {
	err = e.view(ctx, func(tx *planTx) error {
		states, table, err := tx.states(plan.Given{})
		ids = nil
		for _, step := range tx.plan.Steps {
			if states.Of(step) == plan.Doing && e.holds(table[step.ID]) {
				ids = append(ids, step.ID)
			}
		}
		return err
	})
	return ids, err
}
