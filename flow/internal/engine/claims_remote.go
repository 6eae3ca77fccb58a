package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const (
	// BriefTimeout limits a call to the remote that a command does not depend on. Its answer is reused for FreshFor.
	BriefTimeout = 5 * time.Second
	FreshFor     = 10 * time.Second
)

// A Team is the clones that share a plan's claims through a git remote. The clone's own table stays the record of
// what it wants, and the remote is made to agree with that. No method is called under the plan's lock.
type Team struct {
	*remote.Remote
	repo  *git.Repo
	table string
	// Lease is how long a claim lasts.
	Lease time.Duration
	// plan tells which finishes have been merged here.
	plan   *plan.Plan
	leases *lease.Memory
}

// team returns nil unless claims are shared.
func (tx *planTx) team() *Team {
	name := tx.plan.Policy().Remote
	if name == "" {
		return nil
	}
	repo, _ := tx.repo()
	if repo == nil {
		return nil
	}
	return &Team{remote.Open(repo, name), repo, tx.claimsPath(), tx.leaseTime(), tx.plan, tx.leases}
}

// viewAfterSync is viewRecorded. If claims are shared, it first calls ask to hear from the remote.
func (e *Engine) viewAfterSync(ctx context.Context, ask func(*Team, context.Context) error, fn func(*planTx) error) error {
	var t *Team
	if err := e.viewRecorded(ctx, func(tx *planTx) error {
		if t = tx.team(); t != nil {
			return nil
		}
		return fn(tx)
	}); err != nil || t == nil {
		return err
	}
	if err := ask(t, ctx); err != nil {
		return err
	}
	return e.viewRecorded(ctx, fn)
}

// Exchange runs fn with the remote, and gives a failed exchange its code and hint.
func (t *Team) Exchange(ctx context.Context, fn func(*remote.Session) error) error {
	err := t.Visit(ctx, fn)
	failure, failed := errors.AsType[*remote.Error](err)
	switch {
	case !failed:
		return fault.Wrap(err)
	case failure.Refused:
		return fault.New(fault.IO, fault.RemoteRefused, "flow must be allowed to push to refs/flow/claims/ in the repository that it fetches from; `{flow run}` also pushes its branch, which your pre-push hook must accept", "%v", failure)
	}
	return fault.New(fault.IO, fault.RemoteUnreachable, phrase.Of("the plan's claims are kept there; `git ls-remote %s` has to work without asking for a password", t.Name), "%v", failure)
}

func (t *Team) look(ctx context.Context, s *remote.Session) error {
	branch, err := t.repo.BranchOn(ctx, t.Name)
	if err != nil {
		return err
	} else if branch == "" {
		return s.Look()
	}
	return s.Look(branch)
}

// exchange learns what the other clones hold, and tells them what this one does.
func (t *Team) exchange(ctx context.Context, s *remote.Session) error {
	if err := t.look(ctx, s); err != nil {
		return err
	}
	return t.publish(ctx, s)
}

func (t *Team) refresh(ctx context.Context) error {
	return t.Exchange(ctx, func(s *remote.Session) error { return t.exchange(ctx, s) })
}

// refreshBriefly is refresh for a command that only shows the claims. It gives up early, and never fails.
func (t *Team) refreshBriefly(ctx context.Context) error {
	if view := t.Seen(); time.Since(view.Looked).Abs() > FreshFor {
		t.tryBriefly(ctx, view, t.exchange)
	}
	return nil
}

// pushLeaseChanges sends the remote the changes that a command made to this clone's leases. If that fails, a later command sends them.
func (t *Team) pushLeaseChanges(ctx context.Context) {
	if t == nil {
		return
	}
	view := t.Seen()
	if table, err := t.leases.Read(t.table, time.Now()); err == nil && len(t.outOfSync(table, view)) > 0 {
		t.tryBriefly(ctx, view, t.publish)
	}
}

// tryBriefly calls the remote with a short timeout. It skips a remote that has just failed, so that not every command waits for it.
func (t *Team) tryBriefly(ctx context.Context, view *remote.View, fn func(context.Context, *remote.Session) error) {
	if time.Since(view.Failed).Abs() < min(t.Lease/10, time.Minute) {
		return
	}
	_ = t.Within(BriefTimeout).Visit(ctx, func(s *remote.Session) error { return fn(ctx, s) })
}

// heldByOther reports whether another clone's lease keeps this clone from taking the step.
func (t *Team) heldByOther(h remote.Held) bool {
	return !h.Mine && h.Expires.After(time.Now()) && (h.Entry == "" || t.plan.Memo(h.Entry) == nil)
}

// outOfSync returns the steps on which the remote and this clone's table disagree.
func (t *Team) outOfSync(table lease.Table, view *remote.View) (steps []string) {
	for id, l := range table {
		switch h := view.Lease(id); {
		case l.Proof != "" && l.Entry == "":
		case l.Proof != "" && !h.Mine && h.Expires.After(time.Now()):
			// Someone who has merged the finish has taken the step again.
		case !h.Mine || h.Entry != l.Entry || h.Holder != l.Holder || l.Expires.Sub(h.Expires) > t.Lease/10:
			steps = append(steps, id)
		}
	}
	for _, h := range view.Leases {
		if l, held := table[h.Step]; h.Mine && (!held || l.Proof != "" && l.Entry == "") {
			steps = append(steps, h.Step)
		}
	}
	return steps
}

// publish takes, renews and releases leases on the remote as the table has them, and drops from the table those that are lost.
func (t *Team) publish(ctx context.Context, s *remote.Session) error {
	const rounds = 5
	host, _ := os.Hostname()
	for range rounds {
		if err := t.dropLost(ctx, s); err != nil {
			return err
		}
		table, err := t.leases.Read(t.table, time.Now())
		due := t.outOfSync(table, s.View)
		if err != nil || due == nil {
			return err
		}
		for _, id := range due {
			switch l, held := table[id]; {
			case !held || l.Proof != "" && l.Entry == "":
				err = s.Release(id)
			case l.Proof == "" && t.heldByOther(s.Lease(id)):
				err = t.Drop(ctx, id)
			default:
				err = s.Put(remote.Lease{Step: id, Holder: l.Holder, Host: host, Entry: l.Entry}, time.Until(l.Expires))
			}
			if err != nil && !errors.Is(err, remote.ErrLost) {
				return err
			}
		}
	}
	return nil
}

// dropLost removes from the table the leases that another clone has released or taken over, or publish would take them again.
// It also ends the lease of a finish that has reached the default branch, or the step would stay taken after a revert.
func (t *Team) dropLost(ctx context.Context, s *remote.Session) error {
	over := slices.Clone(s.Lost)
	for _, h := range s.Leases {
		if h.Mine && h.Entry != "" && h.Entry == s.Branches[remote.Head].Results[h.Step].Entry {
			over = append(over, h.Lease)
		}
	}
	if len(over) == 0 {
		return nil
	}
	if err := t.leases.Update(ctx, t.table, time.Now(), func(table lease.Table) error {
		for _, was := range over {
			switch l := table[was.Step]; {
			case l.Entry != was.Entry: // the step has been finished or claimed again since
			case l.Proof == "":
				delete(table, was.Step)
			default:
				l.Entry = "" // it still binds this clone's other worktrees
				table[was.Step] = l
			}
		}
		return nil
	}); err != nil {
		return err
	}
	s.Lost = nil
	return s.Save()
}

// Drop takes a claim out of this clone's table.
func (t *Team) Drop(ctx context.Context, id string) error {
	return t.leases.Update(ctx, t.table, time.Now(), func(table lease.Table) error {
		if table[id].Proof == "" {
			delete(table, id)
		}
		return nil
	})
}

// A rival says who has a step in another clone, and why it is taken.
type rival struct{ holder, why string }

// rivals returns the steps that other clones have claimed, or have a result for that is not merged here.
func (t *Team) rivals(view *remote.View) map[string]rival {
	rivals := map[string]rival{}
	for _, name := range slices.Sorted(maps.Keys(view.Branches)) {
		for id, r := range view.Branches[name].Results {
			if t.plan.Memo(r.Entry) == nil {
				rivals[id] = rival{r.Author + " in " + t.Name + "/" + name, fmt.Sprintf("%s has a result for it in %s/%s, which is not merged here yet", r.Author, t.Name, name)}
			}
		}
	}
	for _, h := range view.Leases {
		switch who := h.Holder + " on " + h.Host; {
		case !t.heldByOther(h):
		case h.Entry == "":
			rivals[h.Step] = rival{who, fmt.Sprintf("%s claimed it, until %s", who, h.Expires.UTC().Format(time.RFC3339))}
		case rivals[h.Step] == rival{}:
			rivals[h.Step] = rival{who, who + " finished it, and that proof is not merged here yet"}
		}
	}
	return rivals
}

// rivals uses what was last fetched from the remote, and fetches nothing.
func (tx *planTx) rivals() map[string]rival {
	if t := tx.team(); t != nil {
		return t.rivals(t.Seen())
	}
	return nil
}

// staleClaims returns a note if other clones' claims, as they are shown, may be out of date.
func (tx *planTx) staleClaims() []string {
	t := tx.team()
	if t == nil {
		return nil
	}
	switch view := t.Seen(); {
	case view.Looked.IsZero():
		return []string{"the git remote " + t.Name + " was not reached, so other clones' claims are not shown"}
	case !view.Failed.IsZero() || time.Since(view.Looked) > FreshFor+2*BriefTimeout:
		return []string{"the git remote " + t.Name + " was not reached, so other clones' claims are as of " + view.Looked.UTC().Format(time.RFC3339)}
	}
	return nil
}
