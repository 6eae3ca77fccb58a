package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

const (
	defaultLease = time.Hour
	// keepFinished is how long a step that was finished in one worktree stays taken in the others.
	keepFinished = 30 * 24 * time.Hour
)

// A Claim is a step that the caller now holds, or the reason why there is none.
type Claim struct {
	// Step is nil when there is nothing to hand out.
	Step    *string   `json:"step"`
	Title   string    `json:"title,omitempty"`
	Path    string    `json:"path,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	// Resumed is set when the caller held the step already.
	Resumed bool `json:"resumed,omitempty"`
	// Reason is why this step was chosen. With no step it is "finished", "wait" or "needs-person", and Detail says more.
	Reason   string `json:"reason"`
	Detail   string `json:"detail,omitempty"`
	Revision string `json:"revision"`
	// Unmet are, when there is no step, the ids of the requirements that are open or unserved, or nil if none is.
	// A pointer keeps a Claim comparable.
	Unmet *[]string `json:"unmet,omitempty"`
}

// claimsPath is in the git folder that all worktrees share, if there is one.
func (tx *planTx) claimsPath() string {
	if repo, _ := tx.repo(); repo != nil {
		return claimsPathIn(repo)
	}
	return filepath.Join(tx.storePath("claims"), "claims.json")
}

func claimsPathIn(repo *git.Repo) string {
	return filepath.Join(repo.CommonDir, "flow", "claims-"+revision.Sum([]byte(repo.Prefix)).String()[:12]+".json")
}

func (tx *planTx) leaseTime() time.Duration { return cmp.Or(tx.plan.Policy().Lease, defaultLease) }

func holderOf(l lease.Lease) Actor { return Actor{Name: l.Holder, Agent: l.Agent} }

// holds reports whether a lease is the caller's. The same name in another worktree counts as someone else.
func (e scope) holds(l lease.Lease) bool {
	return l.Proof == "" && l.Checkout == e.dir && e.actor.is(holderOf(l))
}

// taken says who has each step that is claimed, or finished in another worktree or clone and not merged here.
func (tx *planTx) taken(table lease.Table) map[string]string {
	return tx.takenAmong(table, tx.rivals())
}

func (tx *planTx) takenAmong(table lease.Table, rivals map[string]rival) map[string]string {
	taken := map[string]string{}
	for id, l := range table {
		switch step := tx.plan.Step(id); {
		case step == nil:
		case l.Proof == "" && l.Checkout == tx.dir:
			taken[id] = fmt.Sprintf("%s claimed it, until %s", l.Holder, l.Expires.UTC().Format(time.RFC3339))
		case l.Proof == "":
			// Nobody is at work in a folder that was moved or removed.
			if !abandoned(l) {
				taken[id] = fmt.Sprintf("%s claimed it in %s, until %s", l.Holder, l.Checkout, l.Expires.UTC().Format(time.RFC3339))
			}
		case l.Checkout != tx.dir && (step.Proof == nil || step.Proof.At != l.Proof || step.Proof.Asked != l.Asked):
			taken[id] = fmt.Sprintf("%s finished it in %s, and that proof is not merged here yet", l.Holder, l.Checkout)
			if abandoned(l) {
				taken[id] += phrase.Of("; that worktree is gone, so merge its branch or run `{flow release %s}`", id).String()
			}
		}
	}
	for id, r := range rivals {
		if tx.plan.Step(id) != nil {
			taken[id] = r.why
		}
	}
	return taken
}

// states returns the steps' states and the claims. Where another clone has won a step, its claim replaces the local one.
func (tx *planTx) states(given plan.Given) (*plan.States, lease.Table, error) {
	table, err := tx.leases.Read(tx.claimsPath(), time.Now())
	if err != nil {
		return tx.plan.States(given), nil, err
	}
	states, claims := tx.statesWith(given, table)
	return states, claims, nil
}

func (tx *planTx) statesWith(given plan.Given, table lease.Table) (*plan.States, lease.Table) {
	rivals, claims := tx.rivals(), maps.Clone(table)
	given.Claims = tx.takenAmong(table, rivals)
	for id, r := range rivals {
		claims[id] = lease.Lease{Step: id, Holder: r.holder}
	}
	return tx.plan.States(given), claims
}

// abandoned reports whether a lease's worktree is gone.
func abandoned(l lease.Lease) bool {
	_, err := os.Stat(l.Checkout)
	return isMissing(err)
}

// Claim takes a step for the caller, or with id "" the one that Next ranks first. A claim is a lease that
// all worktrees of a repository share, and all clones if the policy names a remote for claims.
// The holder's calls renew it; otherwise it expires.
func (e *Engine) Claim(ctx context.Context, id string) (*Claim, error) {
	return e.ClaimInSession(ctx, id, "")
}

// ClaimInSession is [Engine.Claim] for one of several sessions that share the caller's name.
// It refuses a step that the name holds already, unless this session took it.
func (e *Engine) ClaimInSession(ctx context.Context, id, session string) (*Claim, error) {
	if err := e.mustWrite(); err != nil {
		return nil, err
	}
	var claim *Claim
	var t *Team
	err := e.viewRecorded(ctx, func(tx *planTx) (err error) {
		if t = tx.team(); t != nil {
			return nil
		} else if name := tx.plan.Policy().Remote; name != "" {
			return fault.New(fault.IO, fault.RemoteUnreachable, "work in a clone, or have a person take `claims` out of the policy",
				"the plan's claims are kept on the git remote %s, and git finds no repository here", name)
		}
		claim, err = tx.claim(id, session)
		return err
	})
	if err == nil && t != nil {
		claim, err = e.claimShared(ctx, t, id, session)
	}
	if err != nil {
		return nil, err
	}
	return claim, nil
}

// claim takes a step in this clone's table.
func (tx *planTx) claim(id, session string) (claim *Claim, err error) {
	err = tx.leases.Update(tx.ctx, tx.claimsPath(), time.Now(), func(table lease.Table) (err error) {
		states, claims := tx.statesWith(plan.Given{}, table)
		pick := plan.Pick{Reason: "asked for by name"}
		switch {
		case tx.actor.Name == RunName && (id == PlannerClaim || id == JudgeClaim):
			if pick.Step = (&plan.Step{ID: id}); claims[id].Holder != "" && !tx.holds(claims[id]) {
				return fault.New(fault.Conflict, fault.Claimed, "", "%s is running this role already", claims[id].Holder)
			}
		case id != "":
			if tx.labels != nil {
				return fault.New(fault.Usage, fault.BadUsage, "leave out one of the two", "you named the step %s and a label, and a claim takes only one of them", id)
			}
			if pick.Step, err = tx.available(states, claims, id); err != nil {
				return err
			}
		default:
			inReview := tx.inReview()
			picks := tx.rankPicks(states, inReview)
			if len(picks) == 0 {
				claim = &Claim{Revision: tx.revision}
				if unmet := tx.unmet(states, tx.selectedRequirements(states.Requirements())); len(unmet) > 0 {
					claim.Unmet = &unmet
				}
				claim.Reason, claim.Detail = tx.idle(states, inReview)
				return nil
			}
			pick = picks[0]
		}
		l := lease.Lease{Step: pick.Step.ID, Holder: tx.actor.Name, Agent: tx.actor.Agent, Checkout: tx.dir, Session: session, Expires: now().Add(tx.leaseTime())}
		resumed := tx.holds(table[l.Step])
		if resumed {
			if l.Session = table[l.Step].Session; session != "" && session != l.Session {
				return fault.New(fault.Conflict, fault.Claimed, "take another with `{flow claim}`; if you claimed it yourself, in this checkout, it is still yours: go on with it",
					"%s is claimed by %s, but from another session", l.Step, l.Holder)
			}
		}
		if last := tx.leases.Last(tx.claimsPath(), l.Step); tx.holds(last) {
			l.Base = last.Base
		} else if repo, _ := tx.repo(); repo != nil {
			l.Base = repo.Head
		}
		table[l.Step] = l
		claim = &Claim{Step: &l.Step, Title: pick.Step.Title, Path: pick.Step.Path, Expires: l.Expires, Resumed: resumed, Reason: pick.Reason, Revision: tx.revision}
		return nil
	})
	return claim, err
}

// available returns a step if the caller may work on it.
func (tx *planTx) available(states *plan.States, table lease.Table, id string) (*plan.Step, error) {
	step, err := tx.step(id)
	if err != nil {
		return nil, err
	}
	switch state := states.Of(step); {
	case step.Gate != "":
		return nil, fault.New(fault.NotAllowed, fault.NotReady, phrase.Of("finish the steps that it reads: `{flow why %s}`", step.ID), "%s is a gate: flow computes its value, and nobody works on it", step.ID)
	case step.FinishesWithParts() && !state.Settled() && state != plan.Blocked:
		return nil, fault.New(fault.NotAllowed, fault.NotReady, "work on its parts: `{flow next}` shows what can be done now", "%s, and finishes with its parts", states.Reason(step))
	case state == plan.Done && step.FinishesWithParts():
		return nil, fault.New(fault.NotAllowed, fault.AlreadyDone, phrase.Of("for more work, add a part: `{flow add ID --parent %s}`", step.ID), "%s is done already, with its parts", step.ID)
	case !state.Settled() && !tx.mayDo(step):
		return nil, LeftToPerson(step)
	case state.Offered() || state == plan.Doing && tx.holds(table[step.ID]):
		return step, nil
	case state == plan.Doing:
		return nil, fault.New(fault.Conflict, fault.Claimed, phrase.Of("take another with `{flow claim}`; a person can free this one with `{person: flow release %s}`", step.ID), "%s", states.Reason(step))
	case state == plan.Done:
		return nil, fault.New(fault.NotAllowed, fault.AlreadyDone, phrase.Of("`{flow verify %s}` runs its checks again, and `{flow set %s status=todo}` reopens it", step.ID, step.ID), "%s is done already", step.ID)
	case state == plan.Blocked && len(tx.errorsIn(step.Path)) > 0:
		return nil, fault.With(fault.New(fault.Invalid, fault.InvalidPlan, "fix them first", "%s has errors", step.Path), tx.errorsIn(step.Path))
	}
	return nil, fault.New(fault.NotAllowed, fault.NotReady, phrase.Of("`{flow why %s}` traces the cause, and `{flow next}` shows what can be done now", step.ID), "%s", states.Reason(step))
}

// Release gives up the caller's claim on a step. A person can release anyone's. It reports whether there was one.
func (e *Engine) Release(ctx context.Context, id string) (released bool, err error) {
	if err := e.mustWrite(); err != nil {
		return false, err
	}
	var t *Team
	err = e.viewRecorded(ctx, func(tx *planTx) error {
		t = tx.team()
		return tx.leases.Update(ctx, tx.claimsPath(), time.Now(), func(table lease.Table) error {
			if _, held := table[id]; !held {
				step, err := tx.step(id)
				if err != nil {
					return err
				}
				id = step.ID
			}
			l, held := table[id]
			if held && e.actor.Agent && !abandoned(l) && (l.Checkout != e.dir || !e.actor.is(holderOf(l))) {
				return fault.New(fault.NotAllowed, fault.NotHolder, phrase.Of("take another step with `{flow claim}`, or ask a person to run `{person: flow release %s}`", id), "%s is claimed by %s in %s", id, l.Holder, l.Checkout)
			}
			delete(table, id)
			released = held
			return nil
		})
	})
	if err != nil || t == nil {
		return released, err
	}
	if released {
		return true, t.Exchange(ctx, func(s *remote.Session) error { return t.publish(ctx, s) })
	}
	return e.releaseShared(ctx, t, id)
}
