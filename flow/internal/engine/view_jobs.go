package engine

import (
	"slices"

	"github.com/flow/flow/flow/internal/brief"
	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// NewJob takes down a step as it is now, unless a hand edit that loosens it keeps the caller from finishing it.
// A reviewed job also goes stale when what it is reviewed against changes.
func (v *View) NewJob(step *plan.Step, states *plan.States, reviewed bool) (*checks.Job, error) {
	if v.tx.actor.Agent {
		if err := v.tx.mustBeConfirmed(step.ID); err != nil {
			return nil, err
		}
	}
	j, err := v.tx.newJob(step, states)
	if err == nil && reviewed {
		j.ReviewTerms = v.tx.reviewTerms()
	}
	return j, err
}

// Unchanged returns the job's step as it is now, or fails as stale.
func (v *View) Unchanged(j *checks.Job) (*plan.Step, error) { return v.tx.unchanged(j) }

// OpenBoxes returns an error for each box of a step that is not ticked.
func (v *View) OpenBoxes(step *plan.Step) []plan.Diagnostic { return v.tx.openBoxes(step) }

// MustFeedGates fails if the job's output lacks something that a gate reads.
func (v *View) MustFeedGates(j *checks.Job) error { return v.tx.mustFeedGates(j) }

// MustTrust fails if one of the roles has a hand edit that no person has confirmed.
func (v *View) MustTrust(roles []plan.RoleConfig) error { return v.tx.mustHaveConfirmedRoles(roles) }

// Brief returns what a step's brief is made from.
func (v *View) Brief(step string) (*brief.Index, brief.Request, error) {
	return v.tx.briefFor(ContextOptions{Step: step})
}

// AddBackground adds what a reviewer must know of the plan.
func (v *View) AddBackground(packet *role.Packet) error { return v.tx.addBackground(packet) }

// DigestWatched gives each job's proof the digest of the files that its step watches, as a git commit or tree has them.
func (v *View) DigestWatched(repo *git.Repo, tree string, jobs []*checks.Job) error {
	if !slices.ContainsFunc(jobs, func(j *checks.Job) bool { return len(j.Step.Watch) > 0 }) {
		return nil
	}
	entries, err := repo.Tree(v.tx.ctx, tree, "")
	project := v.tx.projectInIndex(repo, entries, v.tx.current())
	for _, j := range jobs {
		if err == nil {
			j.Proof.Watched, err = project.watched(j.Step)
		}
	}
	return err
}

// Claims returns the caller's claims, which can be used after the view has ended.
func (v *View) Claims() Claims { return v.tx.claims() }
