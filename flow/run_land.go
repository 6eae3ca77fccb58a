package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/plan"
)

// A landing is a step's work on top of the user's branch, which has not moved yet.
type landing struct {
	tip, code string
	deltas    []git.Delta
	// others are the finished steps that watch a file which the work changes.
	others []*job
	log    string
}

// tip returns the commit that the run's branch is at, or a hold while the user is busy with git.
func (st *site) tip(ctx context.Context) (string, error) {
	tip, branch, err := st.recent.Tip(ctx, st.repo)
	switch busy := st.repo.Busy(); {
	case err != nil:
		return "", err
	case busy != "":
		err = refuse(NotAllowed, "checkout-busy", "finish or abort it; `flow run` then carries on", "a git %s is under way in this checkout", busy)
	case branch != st.branch:
		err = refuse(NotAllowed, "checkout-busy", "switch back, or start another `flow run` here", "the run began on %s, and %s is checked out", shortRef(st.branch), shortRef(branch))
	default:
		return tip, nil
	}
	return "", hold{err, func(ctx context.Context) bool {
		_, err := st.tip(ctx)
		return err == nil
	}}
}

// land merges approved work, runs the checks on the result, and only then finishes the step and moves the user's branch.
func (t *task) land(ctx context.Context) error {
	t.site.merging.Lock()
	defer t.site.merging.Unlock()
	if t.share != nil {
		return t.share.land(ctx, t)
	}
	for {
		l, err := t.merge(ctx)
		if err == nil {
			err = t.deliver(ctx, l)
		}
		if !errors.Is(err, git.ErrElsewhere) {
			return t.held(err)
		}
	}
}

// held turns what only the user can clear away into a hold.
func (t *task) held(err error) error {
	repo := t.site.repo
	if paths, inTheWay := errors.AsType[git.InTheWay](err); inTheWay {
		refusal := refuse(NotAllowed, "uncommitted-work", "commit or stash that; `flow run` then merges the branch "+shortRef(t.site.ref(t.key))+" with no more work",
			"%s is approved, and merging it would overwrite your uncommitted %s", t.key, listOf(paths))
		return hold{refusal, func(ctx context.Context) bool {
			tip, _, _ := repo.Tip(ctx)
			deltas, err := repo.Between(ctx, tip, t.merged)
			deltas = slices.DeleteFunc(deltas, func(d git.Delta) bool {
				// A file can be in the way of a folder, and a folder of a file.
				return !slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p+"/", d.Path+"/") || strings.HasPrefix(d.Path, p+"/") })
			})
			return err == nil && repo.MustBeClear(ctx, tip, deltas) == nil
		}}
	}
	if errors.Is(err, git.ErrLocked) {
		refusal := refuse(NotAllowed, "checkout-busy", "let it end; if none is running, remove index.lock from git's folder", "%s is approved, but %s", t.key, err)
		return hold{refusal, func(context.Context) bool { return !repo.Locked() }}
	}
	if codeOf(err) == "unconfirmed" {
		return hold{forPerson(err), func(context.Context) bool { return true }} // the survey sees to that itself
	}
	return err
}

// merge returns the merged result once it has passed.
func (t *task) merge(ctx context.Context) (l landing, err error) {
	repo := t.site.repo
	if l.tip, err = t.site.tip(ctx); err != nil {
		return l, err
	}
	b, err := t.site.mergeBench(ctx, l.tip)
	if err != nil {
		return l, err
	}
	tree, conflicts, err := b.Carry(ctx, t.work, l.tip)
	if err != nil {
		return l, err
	} else if conflicts != nil {
		return l, conflictIn(conflicts)
	}
	if l.code = tree; tree != t.work.Commit {
		if l.code, err = repo.Commit(ctx, tree, l.tip, t.message()); err != nil {
			return l, err
		}
	}
	t.merged = l.code
	if l.deltas, err = repo.Between(ctx, l.tip, l.code); err != nil {
		return l, err
	}
	if err := t.engine.peek(ctx, func(s *scene) error { return t.weighIn(s, &l) }); err != nil {
		return l, err
	}
	if err := b.reset(ctx, l.code); err != nil {
		return l, err
	}
	if failed, err := t.setUp(ctx, b, t.key); failed != nil || err != nil {
		return l, cmp.Or[error](err, failed)
	}
	l.log, err = t.check(ctx, b, "once merged, ", l.others)
	return l, err
}

func conflictIn(files []string) *setback {
	return &setback{Free: true, Text: "it conflicts with what was merged meanwhile, in " + listOf(files),
		Detail: "Both versions are in the files now, between conflict markers. Keep what each is for, and remove the markers."}
}

// weighIn finds the finished steps that the work bears on, and digests what they and the step itself watch.
func (t *task) weighIn(s *scene, l *landing) error {
	policies, err := s.policies()
	if err != nil {
		return err
	}
	// The policy may have changed since the work was screened, and git follows a file that was renamed meanwhile.
	for _, d := range l.deltas {
		if t.site.forbids(s, d, protectGlobs(policies...)) != "" || t.site.isPlanFile(s, d.Path) {
			return &setback{Free: true, Text: "once merged it would change " + d.Path + ", which it may not", Detail: "Leave that file as it is."}
		}
	}
	states := s.plan.States(plan.Given{})
	for _, step := range s.plan.Steps {
		if len(step.Watch) > 0 && len(step.Checks) > 0 && step.Run == "" && states.Of(step) == plan.Done &&
			slices.ContainsFunc(l.deltas, func(d git.Delta) bool { return globs.Match(step.Watch, relative(t.site.prefix, d.Path)) }) {
			l.others = append(l.others, &job{step: step, asked: s.plan.Asked(step), standards: t.job.standards, inputs: inputsOf(s.plan, states, step)})
		}
	}
	if len(l.others)+len(t.job.step.Watch) == 0 {
		return nil
	}
	entries, err := t.site.repo.Tree(s.ctx, l.code, "")
	project := s.projectInIndex(t.site.repo, entries, s.plan)
	for _, j := range append([]*job{t.job}, l.others...) {
		if err == nil {
			j.proof.Watched, err = project.watched(j.step)
		}
	}
	return err
}

func (t *task) message() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nFlow-Step: %s\nFlow-Implementer: %s\n", summary(cmp.Or(t.job.step.Title, t.key)), t.key, t.cast.implementer.Name)
	for _, name := range t.approvers() {
		fmt.Fprintf(&b, "Flow-Reviewer: %s\n", name)
	}
	return b.String()
}

func (t *task) approvers() (names []string) {
	for _, a := range t.standing().Approved.Approvals {
		names = append(names, a.Role)
	}
	return names
}

// deliver commits the step's finish to the plan and moves the user's branch, both or neither.
func (t *task) deliver(ctx context.Context, l landing) error {
	t.site.files.Lock()
	defer t.site.files.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	var ending error
	var out *Draft
	err := t.engine.write(ctx, func(s *scene) error {
		f, err := t.draftFinish(s, l)
		if err != nil {
			return err
		}
		d, written := f.draft, f.written
		write := func() error { return s.commit(d, f.after) }
		if ending = f.ending; written == nil {
			write = func() error { return s.save(d) }
		}
		move := git.Move{Branch: t.site.branch, From: l.tip, Code: l.code, Witness: d.ID, Spent: t.site.ref(t.key), Reason: "flow run: " + t.key}
		if move.To, err = t.seal(s, l, written); err != nil {
			return err
		}
		return t.site.repo.Move(ctx, move, func() error {
			if err := write(); err != nil {
				return err
			}
			out = &Draft{ID: d.ID, State: DraftPending}
			if d.Revision != "" {
				out.State = DraftCommitted
			}
			return nil
		})
	})
	// Nothing else may be merged while a move is half made, or half undone.
	if err != nil {
		if err := t.site.settle(ctx, t.engine); err != nil {
			t.stop(err)
			return err
		}
	}
	if out == nil {
		return err
	}
	t.concluded(out, l.log, ending)
	return nil
}

// A finishing is the draft that ends a step, judged and not yet written.
type finishing struct {
	draft *draft
	after *plan.Plan
	// written is nil if the draft has to wait for review.
	written map[string]*change
	ending  error
}

func (t *task) draftFinish(s *scene, l landing) (f finishing, err error) {
	if _, err := t.current(s); err != nil {
		return f, err
	}
	if err := t.mustOwnBranch(s.ctx); err != nil {
		return f, err
	}
	d, err := s.compose("finish "+t.key, func(ed *edit) (err error) {
		f.ending, err = t.finish(ed, l)
		return err
	})
	if err != nil {
		return f, err
	}
	if f.after, err = s.judge(d, s.current()); err != nil {
		return f, err
	}
	for _, a := range t.standing().Approved.Approvals {
		d.Verdicts = append(d.Verdicts, Verdict{Reviewer: a.Role, Agent: true, Started: true, Approve: true, Message: a.Reason, Time: now(), Digest: d.Digest})
	}
	f.draft, f.written = d, d.Files
	// The policy may want more approvals of the finish than of the code.
	if err = s.objection(d, f.after); codeOf(err) == "approval-required" {
		f.written, err = nil, nil
	}
	return f, err
}

// finish records the step, and renews the proofs of the others whose checks passed with it.
func (t *task) finish(ed *edit, l landing) (ending, err error) {
	states := ed.plan.States(plan.Given{})
	for _, j := range l.others {
		// A loop is about to reopen some of them.
		if step, _ := ed.unchanged(j); step != nil && t.job.step.Loop == nil && ed.renewable(step, j, states.Of(step)) {
			if err := ed.prove(step, j); err != nil {
				return nil, err
			}
		}
	}
	t.job.credit = fmt.Sprintf(" Done by %s in round %d, and approved by %s.", t.cast.implementer.Name, t.standing().Rounds+1, listOf(t.approvers()))
	return ed.finish(t.job, nil)
}

// seal makes the commit that the branch moves to: the code, and with it what flow has written in the plan.
func (t *task) seal(s *scene, l landing, written map[string]*change) (string, error) {
	files, err := s.committable(t.site.repo, l.tip, written)
	if err != nil || len(files)+len(l.deltas) == 0 {
		return l.tip, err
	}
	return t.site.commitPlan(s.ctx, l.code, l.tip, files, t.message())
}

// commitPlan commits the code with these files of the plan in it.
func (st *site) commitPlan(ctx context.Context, code, parent string, files map[string][]byte, message string) (_ string, err error) {
	repo := st.repo
	blobs := map[string]git.Blob{}
	for file, data := range files {
		if blobs[repo.Prefix+file], err = repo.Store(ctx, repo.Prefix+file, data); err != nil {
			return "", err
		}
	}
	tree, err := repo.Amend(ctx, code, blobs)
	if err != nil {
		return "", err
	}
	return repo.Commit(ctx, tree, parent, message)
}
