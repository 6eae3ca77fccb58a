package engine

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// RunOptions change how [Engine.RunReview] goes about a review.
type RunOptions struct {
	// Roles are started instead of the policy's panel. A person can have a role think again by naming it.
	Roles []string
	// Seen, if given, is the Digest that the draft must still have.
	Seen string
	// Commit also rebases the draft, if that is clean, and commits it if it is approved.
	Commit bool
	// Stream gets a line as each role starts and ends.
	Stream io.Writer
}

// A reviewRun is one run of a panel on one version of a draft.
type reviewRun struct {
	digest, substance string
	turns             []*panel.Turn
}

// RunReview starts each of the panel's roles that has no verdict on the draft yet, and records what they say.
// A role that crashes, times out or cannot be understood is listed as missing, and is started by the next run.
// Unless the draft ends up approved, it is returned with an error that says what it needs.
func (e *Engine) RunReview(ctx context.Context, id string, opts RunOptions) (*Draft, error) {
	if err := e.mustWrite(); err != nil {
		return nil, err
	}
	var run reviewRun
	unlock := func() {}
	defer func() { unlock() }()
	out, err := e.withDraft(ctx, id, func(tx *planTx, d *draft) (err error) {
		if opts.Commit && d.Revision != "" {
			return nil
		}
		unlock()
		if unlock, err = e.lockReview(d.ID); err == nil {
			run, err = tx.prepareReview(d, opts)
		}
		return err
	})
	if err != nil || out.State == DraftCommitted {
		return out, err
	}
	e.askRoles(ctx, run.turns, opts.Stream)
	stopped := ctx.Err()
	if stopped != nil {
		// Stopping early must not lose a rejection, or keep only the approvals that came first.
		run.turns = slices.DeleteFunc(run.turns, func(turn *panel.Turn) bool { return turn.Absent != nil || turn.Answer.Choice == panel.Approve })
	}
	return e.withDraft(context.WithoutCancel(ctx), id, func(tx *planTx, d *draft) error {
		if d.Revision != "" {
			return nil
		}
		if err := cmp.Or(tx.recordAnswers(d, run), fault.Wrap(stopped)); err != nil {
			return err
		}
		r, err := tx.ruleOnVerdicts(d)
		if err = cmp.Or(err, r.refusal(d)); err != nil || !opts.Commit {
			return err
		}
		return tx.commitStored(d, CommitOptions{Rebase: true})
	})
}

// lockReview allows one review of a draft at a time, so that nobody can run several and keep the best result.
func (e scope) lockReview(id string) (unlock func(), err error) {
	dir, err := e.store.Dir("reviews")
	if err != nil {
		return func() {}, err
	}
	lock := flock.New(filepath.Join(dir, id))
	if locked, err := lock.TryLock(); !locked {
		return func() {}, cmp.Or[error](err, fault.New(fault.Conflict, fault.UnderReview, phrase.Of("wait for that run; `{flow review %s}` then shows the verdicts", id), "the reviewers are at work on draft %s already", id))
	}
	return func() {
		_ = os.Remove(lock.Path())
		_ = lock.Unlock()
	}, nil
}

// prepareReview settles who is asked, and what each is given.
func (tx *planTx) prepareReview(d *draft, opts RunOptions) (run reviewRun, err error) {
	if err := cmp.Or(d.mustBeOpen(), d.mustBeAsSeen(opts.Seen)); err != nil {
		return run, err
	}
	roles, err := tx.panelRoles(opts.Roles)
	if err != nil {
		return run, err
	}
	if opts.Commit && d.Base != tx.revision {
		if err := tx.rebase(d); err != nil || d.Revision != "" {
			return run, err
		}
	}
	if err := d.invalidError(); err != nil {
		return run, err
	}
	run.digest, run.substance = d.Digest, d.approvedContent()
	refused, err := tx.recallRejections(d)
	if err != nil {
		return run, err
	}
	if again := !tx.actor.Agent && len(opts.Roles) > 0; !again {
		roles = slices.DeleteFunc(roles, func(role plan.RoleConfig) bool { return d.verdictOf(role.Name, true) != nil })
	}
	packet, err := tx.reviewPacket(d)
	if err == nil {
		err = tx.addCode(&packet, d, roles)
	}
	for _, role := range roles {
		turn := &panel.Turn{Role: role, Packet: withObjections(packet, role.Name, append(refused, d))}
		if d.by(Actor{Name: role.Name, Agent: true}) {
			turn.Absent = &panel.Absence{Role: role.Name, Why: "wrote this draft, and cannot review it"}
		}
		run.turns = append(run.turns, turn)
	}
	return run, err
}

// recordAnswers stores each answer as a verdict on the version of the draft that the role saw.
func (tx *planTx) recordAnswers(d *draft, run reviewRun) error {
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	for _, turn := range run.turns {
		v := panel.Verdict{Reviewer: turn.Role.Name, Agent: true, Started: true, Advisory: turn.Role.Advisory, Time: now(), Digest: run.digest, Absent: turn.Absent}
		if turn.Absent == nil {
			v.Approve, v.Message, v.Statement = turn.Answer.Choice == panel.Approve, turn.Answer.Reason, turn.Answer.Statement
			// A rejection must still count if the draft was rebased while the role was at work.
			if !v.Approve && d.Digest != run.digest && d.approvedContent() == run.substance {
				v.Digest = d.Digest
			}
		}
		d.Verdicts = append(slices.DeleteFunc(d.Verdicts, func(old panel.Verdict) bool { return old.Absent != nil && reviewerOf(old).is(reviewerOf(v)) }), v)
	}
	if err := tx.save(d); err != nil {
		return err
	}
	if d.Digest != run.digest {
		return fault.New(fault.Conflict, fault.Amended, "run the review again", "draft %s changed while it was being reviewed, so no approval of it counts", d.ID)
	}
	return nil
}

func (d *draft) absences() (absences []panel.Absence) {
	for _, v := range d.Verdicts {
		if v.Absent != nil && v.Digest == d.Digest {
			absences = append(absences, *v.Absent)
		}
	}
	return absences
}
