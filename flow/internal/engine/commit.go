package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// CommitOptions change how a draft is committed.
type CommitOptions struct {
	// Rebase first carries a stale draft onto the current revision, under the same lock.
	Rebase bool
	// Overrule is the Digest of the draft as the caller read it. If a reviewer has rejected that draft, a person's commit
	// then counts as their approval. An agent cannot overrule, and its commit is refused as usual.
	Overrule string
	// Seen is the Digest of the draft as the caller read it. If it is given and the draft has changed, nothing is written.
	Seen string
}

// Commit validates an approved draft again and writes it atomically. Once it has returned,
// the change survives a power cut. Committing a draft again gives the same answer.
func (e *Engine) Commit(ctx context.Context, id string, opts CommitOptions) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "commit", id, opts)
	}
	return e.withDraft(ctx, id, func(tx *planTx, d *draft) error {
		if err := d.mustBeAsSeen(opts.Seen); err != nil && d.open() {
			return err
		}
		if err := tx.overrule(d, opts.Overrule); err != nil {
			return err
		}
		return tx.commitStored(d, opts)
	})
}

// overrule records a person's approval of a rejected draft, if they have read it.
func (tx *planTx) overrule(d *draft, seen string) error {
	if seen == "" || tx.actor.Agent {
		return nil
	}
	if r, err := tx.rulingOn(d); err != nil || r.state != DraftRejected {
		return err
	}
	return tx.giveVerdict(d, true, ReviewOptions{Seen: seen})
}

func (tx *planTx) commitStored(d *draft, opts CommitOptions) error {
	if d.Revision != "" {
		return nil
	}
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	if err := tx.mustBelongHere(d); err != nil {
		return err
	}
	if d.Base != tx.revision {
		if !opts.Rebase {
			return tx.staleError(d)
		}
		if err := tx.rebase(d); err != nil || d.Revision != "" {
			return err
		}
	}
	return tx.submit(d)
}

// submit is the end of the one write path: validate on the current revision, and commit if approved.
// A draft that is refused is kept.
func (tx *planTx) submit(d *draft) error { return tx.submitWith(d, nil) }

// submitWith is submit for a write that has to happen together with one in git. If land is not nil it decides whether
// and when the draft is written. It is also given a draft that only waits for approval.
func (tx *planTx) submitWith(d *draft, land func(*Prepared) error) error {
	after, err := tx.validate(d, tx.current())
	if err != nil {
		return err
	}
	if _, err := tx.baseline(); err != nil { // before land can move HEAD
		return err
	}
	refusal := tx.whyNotCommittable(d, after)
	write := func() error {
		if refusal != nil {
			return tx.save(d)
		}
		return tx.commit(d, after)
	}
	switch {
	case land == nil && refusal == nil:
		return tx.writeOrGiveWay(write)
	case land == nil:
		return cmp.Or(write(), refusal)
	case refusal == nil:
		return land(&Prepared{View: tx.asView(), Draft: d.ID, Files: d.Files, write: write})
	case fault.CodeOf(refusal) == fault.ApprovalRequired:
		return land(&Prepared{View: tx.asView(), Draft: d.ID, write: write})
	}
	return refusal
}

// whyNotCommittable says why a draft that has been validated cannot be committed, or returns nil.
func (tx *planTx) whyNotCommittable(d *draft, after *plan.Plan) error {
	if d.fromGit {
		d.Diagnostics = nil
		return nil
	}
	refusal := tx.mustBeApproved(d)
	if refusal == nil {
		refusal = tx.mustStillFinish(d, after)
	}
	if refusal == nil && d.byAgent() {
		refusal = tx.mustBeConfirmed(d.Finished...)
	}
	return refusal
}

// mustBeConfirmed keeps an agent from finishing steps under rules that were loosened by hand, or lost by moving a plan.
func (tx *planTx) mustBeConfirmed(steps ...string) error {
	if len(steps) == 0 {
		return nil
	}
	unconfirmed, err := tx.unconfirmed()
	if err != nil {
		return err
	}
	for _, id := range steps {
		if bearing := slices.DeleteFunc(slices.Clone(unconfirmed), func(e plan.Effect) bool { return !e.BearsOn(id) }); len(bearing) > 0 {
			return fault.With(fault.New(fault.NotAllowed, fault.Unconfirmed, "undo the edit, or ask a person to run `{person: flow confirm}`; `{flow ask TEXT}` leaves them the question",
				"an agent cannot finish %s while a hand edit that loosens it is unconfirmed", id), quoteSource(tx.unconfirmedDiagnostics(tx.plan, bearing, plan.Error), tx.read))
		}
	}
	return tx.mustHaveAncestors(steps[0])
}

func (tx *planTx) commit(d *draft, after *plan.Plan) error {
	b, err := tx.baseline()
	if err != nil {
		return err
	}
	if err := b.pin(); err != nil {
		return err
	}
	moved := maps.Clone(d.Files)
	result := manifestOf(after)
	// A link can bring a file into the plan, or take it out, without changing it.
	for _, path := range changedPaths(tx.manifest, result) {
		if moved[path] == nil {
			data, err := tx.read(path)
			if err != nil {
				return err
			}
			if moved[path] = (&Change{Old: data}); tx.plan.File(path) == nil {
				moved[path] = &Change{New: data}
			}
		}
	}
	if err := b.applyCommit(d, moved, after); err != nil {
		return err
	}

	if repo, _ := tx.repo(); repo != nil && repo.Busy() != "" {
		d.note("a git %s is under way: `git add` this change before you go on, and make it again if you abort", repo.Busy())
	}

	var changes []revision.Change
	done := *d
	done.Revision, done.Files = result.ID(), map[string]*Change{}
	for _, path := range slices.Sorted(maps.Keys(d.Files)) {
		c := d.Files[path]
		write := revision.Change{Path: path, New: c.New, Delete: c.New == nil, ModeFrom: c.ModeFrom}
		if c.Old != nil {
			write.Old = new(revision.Sum(c.Old))
		}
		changes, done.Files[path] = append(changes, write), &Change{}
	}
	entry := revision.Entry{Author: d.Authors[0].Name, Agent: d.Authors[0].Agent, Message: d.Message, Draft: d.ID}
	for _, v := range d.approvers() {
		entry.Approvers = append(entry.Approvers, v.Reviewer)
	}
	state := b.state()
	maps.Copy(state, tx.closingRecords(&done))
	maps.Copy(state, tx.discardEarlierTries(d))
	if err := tx.history.Commit(changes, result, tx.read, entry, state); err != nil {
		return err
	}
	*d = done
	tx.settleClaims(d, after)
	return nil
}

// staleError says which files have changed since the draft's base.
func (tx *planTx) staleError(d *draft) error {
	snapshot, err := tx.history.Snapshot(d.Base)
	if err != nil {
		hint := phrase.Of("`{flow rebase %s}` applies it to the plan as it is now, and reports any conflict", d.ID)
		if d.Blind {
			hint = phrase.Of("read the files again, then send each of them with `{flow propose --amend %s --base %s}`", d.ID, tx.revision)
		}
		return fault.New(fault.Conflict, fault.Stale, hint, "draft %s is stale: the plan is at %s, and its base %s is not in the history", d.ID, tx.revision, d.Base)
	}
	return fault.New(fault.Conflict, fault.Stale, phrase.Of("nothing was written; `{flow rebase %s}` applies it to the plan as it is now, and reports any conflict", d.ID),
		"draft %s is stale: %s changed since its base %s", d.ID, words.List(changedPaths(snapshot.Manifest, tx.manifest)), d.Base)
}
