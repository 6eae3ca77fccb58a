package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

// A View is how a run reads the plan. It is valid only in the function that it is given to, which holds the plan's lock.
type View struct {
	Plan     *plan.Plan
	Revision string
	tx       *planTx
	// readDrafts reads the open ones once, since one look at the plan asks several things of them.
	readDrafts func() ([]*draft, error)
}

func (tx *planTx) asView() *View {
	return &View{Plan: tx.plan, Revision: tx.revision, tx: tx, readDrafts: sync.OnceValues(tx.openDrafts)}
}

// openDrafts returns a list that the caller may filter.
func (v *View) openDrafts() ([]*draft, error) {
	open, err := v.readDrafts()
	return slices.Clone(open), err
}

// View runs fn on the plan, and writes nothing.
func (e *Engine) View(ctx context.Context, fn func(*View) error) error {
	return e.view(ctx, func(tx *planTx) error { return fn(tx.asView()) })
}

// ViewRecorded is [Engine.View] after recording any hand edits, and renewing the caller's claims.
func (e *Engine) ViewRecorded(ctx context.Context, fn func(*View) error) error {
	return e.viewRecorded(ctx, func(tx *planTx) error { return fn(tx.asView()) })
}

// ActAs makes the rest of the view answer for another caller.
func (v *View) ActAs(actor Actor) { v.tx.actor = actor }

// Read returns a plan file, or nil if there is none.
func (v *View) Read(file string) ([]byte, error) { return v.tx.current().read(file) }

// Step finds a step, or says which was meant.
func (v *View) Step(id string) (*plan.Step, error) { return v.tx.step(id) }

// Errors fails if the plan has errors.
func (v *View) Errors() error { return v.tx.planErrors() }

// Policies returns the policy in the files, and then the confirmed one if a hand edit has loosened that.
func (v *View) Policies() ([]plan.Policy, error) { return v.tx.policies() }

// States returns the states and the claims. The steps in free count as unclaimed if the caller holds them.
func (v *View) States(free ...string) (*plan.States, lease.Table, error) {
	states, claims, err := v.tx.states(plan.Given{})
	if len(free) == 0 || err != nil {
		return states, claims, err
	}
	taken := v.tx.taken(claims)
	for _, id := range free {
		if v.tx.holds(claims[id]) {
			delete(taken, id)
		}
	}
	return v.Plan.States(plan.Given{Claims: taken}), claims, nil
}

// Protected returns globs of the files that any of the policies protects.
func (v *View) Protected(policies ...plan.Policy) []string { return v.tx.protectGlobs(policies...) }

// Unconfirmed returns what hand edits have loosened, or nothing if that cannot be told.
func (v *View) Unconfirmed() []plan.Effect {
	effects, err := v.tx.unconfirmed()
	if err != nil || v.tx.comeFromErrors(effects) {
		return []plan.Effect{}
	}
	return effects
}

// Idle says which steps keep others from being handed out, as [Claim] does. settled is set instead once no step is left.
func (v *View) Idle(states *plan.States) (reason, detail string, settled bool) {
	return v.tx.idleSteps(states, v.InReview())
}

// Unmet returns [Status.Unmet].
func (v *View) Unmet(states *plan.States) []string { return v.tx.unmet(states, states.Requirements()) }

// An OpenDraft is what a run needs to know of a draft.
type OpenDraft struct {
	ID, Message string
	Authors     []Actor
	Class       plan.Class
	// State and Awaits go by the verdicts alone, as if the draft were neither stale nor Invalid.
	State   DraftState
	Awaits  string
	Invalid bool
	// Version changes with the draft's own changes and its state, and not with a rebase.
	Version string
}

// Drafts returns the open drafts, oldest first, without those that belong to another branch.
func (v *View) Drafts() (drafts []OpenDraft, err error) {
	open, err := v.openDrafts()
	for _, d := range slices.DeleteFunc(open, v.tx.belongsElsewhere) {
		r, _ := v.tx.ruleOnVerdicts(d) // it rules by the policies that can be read
		drafts = append(drafts, OpenDraft{ID: d.ID, Message: d.Message, Authors: d.Authors, Class: d.Class,
			State: r.state, Awaits: r.awaits, Invalid: len(d.Diagnostics) > 0, Version: d.ID + string(r.state) + d.approvedContent()})
	}
	return drafts, err
}

// InReview gives, for each step whose finish waits for a reviewer, the draft that holds it.
func (v *View) InReview() map[string]string { return v.tx.inReviewAmong(v.openDrafts) }

// FindDraft reports whether the plan has ever kept a draft, and whether it is committed.
func (v *View) FindDraft(id string) (found, committed bool, err error) {
	d, err := v.tx.loadDraft(id)
	if fault.CodeOf(err) == fault.NoDraft {
		return false, false, nil
	}
	return err == nil, err == nil && d.Revision != "", err
}

// Questions returns those that wait for a person.
func (v *View) Questions() []Entry { return openQuestions(v.Plan) }
