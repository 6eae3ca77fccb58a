package flow

import (
	"context"
	"maps"
	"slices"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// CommitOptions change how a draft is committed.
type CommitOptions struct {
	// Rebase first carries a stale draft onto the current revision, under the same lock.
	Rebase bool
}

// Commit validates an approved draft again and writes it atomically. Once it has returned,
// the change survives a power cut. Committing a draft again gives the same answer.
func (e *Engine) Commit(ctx context.Context, id string, opts CommitOptions) (*Draft, error) {
	return e.withDraft(ctx, id, func(s *scene, d *draft) error { return s.commitStored(d, opts) })
}

func (s *scene) commitStored(d *draft, opts CommitOptions) error {
	if d.Revision != "" {
		return nil
	}
	if err := d.mustBeOpen(); err != nil {
		return err
	}
	if d.Base != s.revision {
		if !opts.Rebase {
			return s.staleError(d)
		}
		if err := s.rebase(d); err != nil || d.Revision != "" {
			return err
		}
	}
	return s.submit(d)
}

// submit is the end of the one write path: validate on the current revision, and commit if approved.
// A draft that is refused is kept.
func (s *scene) submit(d *draft) error {
	after, err := s.judge(d, s.current())
	if err != nil {
		return err
	}
	refusal := s.objection(d, after)
	if refusal == nil {
		return s.commit(d, after)
	}
	if err := s.save(d); err != nil {
		return err
	}
	return refusal
}

// objection says why a draft that has been judged cannot be committed, or returns nil.
func (s *scene) objection(d *draft, after *plan.Plan) error {
	refusal := s.mustBeApproved(d)
	if refusal == nil {
		refusal = s.mustStillFinish(d, after)
	}
	if refusal == nil && d.byAgent() {
		refusal = s.mustBeConfirmed(d.Finished...)
	}
	return refusal
}

// mustBeConfirmed keeps an agent from finishing steps under rules that were loosened by hand.
func (s *scene) mustBeConfirmed(steps ...string) error {
	if len(steps) == 0 {
		return nil
	}
	unconfirmed, err := s.unconfirmed()
	if err != nil {
		return err
	}
	for _, id := range steps {
		if bearing := slices.DeleteFunc(slices.Clone(unconfirmed), func(e plan.Effect) bool { return !e.BearsOn(id) }); len(bearing) > 0 {
			return refuse(NotAllowed, "unconfirmed", "undo the edit, or ask a person to run `flow confirm`; `flow ask` leaves them the question",
				"an agent cannot finish %s while a hand edit that loosens it is unconfirmed", id).with(quoteSource(s.unconfirmedDiagnostics(s.plan, bearing, plan.Error), s.read))
		}
	}
	return nil
}

func (s *scene) commit(d *draft, after *plan.Plan) error {
	b, err := s.baseline()
	if err != nil {
		return err
	}
	if err := b.pin(); err != nil {
		return err
	}
	moved := maps.Clone(d.Files)
	result := manifestOf(after)
	// A link can bring a file into the plan, or take it out, without changing it.
	for _, path := range differing(s.manifest, result) {
		if moved[path] == nil {
			data, err := s.read(path)
			if err != nil {
				return err
			}
			if moved[path] = (&change{Old: data}); s.plan.File(path) == nil {
				moved[path] = &change{New: data}
			}
		}
	}
	if err := b.follow(d, moved, after); err != nil {
		return err
	}

	var changes []revision.Change
	done := *d
	done.Revision, done.Files = result.ID(), map[string]*change{}
	for _, path := range slices.Sorted(maps.Keys(d.Files)) {
		c := d.Files[path]
		write := revision.Change{Path: path, New: c.New, Delete: c.New == nil, ModeFrom: c.ModeFrom}
		if c.Old != nil {
			write.Old = new(revision.Sum(c.Old))
		}
		changes, done.Files[path] = append(changes, write), &change{}
	}
	entry := revision.Entry{Author: d.Authors[0].Name, Agent: d.Authors[0].Agent, Message: d.Message, Draft: d.ID}
	for _, v := range d.approvers() {
		entry.Approvers = append(entry.Approvers, v.Reviewer)
	}
	state := b.state()
	maps.Copy(state, s.closing(&done))
	if err := s.tx.Commit(changes, result, s.read, entry, state); err != nil {
		return err
	}
	*d = done
	s.settleClaims(d, after)
	return nil
}

// staleError says what has moved since the draft's base.
func (s *scene) staleError(d *draft) error {
	snapshot, err := s.tx.Snapshot(d.Base)
	if err != nil {
		hint := "`flow rebase " + d.ID + "` carries it over, and says if it conflicts"
		if d.Blind {
			hint = "read the files again, then `flow propose --amend " + d.ID + " --base " + s.revision + "` with each of them"
		}
		return refuse(Conflict, "stale", hint, "draft %s is stale: the plan is at %s, and its base %s is not in the history", d.ID, s.revision, d.Base)
	}
	return refuse(Conflict, "stale", "nothing was written; `flow rebase "+d.ID+"` carries it over, and says if it conflicts",
		"draft %s is stale: %s changed since its base %s", d.ID, listOf(differing(snapshot.Manifest, s.manifest)), d.Base)
}
