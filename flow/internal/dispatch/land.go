package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// A landing is a step's work on top of the user's branch, once it has passed there.
type landing struct {
	checkout.Landing
	// others are the finished steps that watch a file which the work changes.
	others []*checks.Job
	log    string
}

// land merges approved work, runs the checks on the result, and only then finishes the step and moves the user's branch.
func (t *task) land(ctx context.Context) error {
	t.merging.Lock()
	defer t.merging.Unlock()
	for tries := 1; ; tries++ {
		if tries == 3 {
			t.report(journal.Record{Kind: journal.Note, Text: "new commits keep arriving on the branch; the step is merged once none arrives while its checks run"})
		}
		err := t.landOnce(ctx)
		if _, stuck := errors.AsType[checkout.Stuck](err); stuck {
			t.stop(err)
		}
		if !errors.Is(err, git.ErrElsewhere) {
			return t.pauseForRemote(t.pauseFor(err))
		}
	}
}

// landOnce gives git.ErrElsewhere if the branch has moved meanwhile.
func (t *task) landOnce(ctx context.Context) error {
	land := t.checkout.Land
	if t.remote != nil {
		if err := t.remote.Pull(ctx); err != nil {
			return err
		}
		land = t.remote.Land
	}
	l, err := t.merge(ctx)
	if err != nil {
		return err
	}
	if l.Step, l.Message = t.key, t.message(); t.alone() {
		l.Role, l.Since = t.roles.implementer.Name, t.began
	}
	l.Finish = func(ctx context.Context, land func(*engine.Prepared) error) (*engine.Finished, error) {
		return t.engine.Finish(ctx, t.finishing(ctx, l.others), land)
	}
	finished, err := land(ctx, l.Landing)
	if err == nil {
		t.changedPlan.Store(true)
		t.reportFinish(finished, l.log)
	}
	return err
}

func (t *task) finishing(ctx context.Context, others []*checks.Job) engine.Finishing {
	t.job.Credit = fmt.Sprintf(" Done by %s in round %d, and approved by %s.", t.lastWorker(), t.progress().Rounds+1, words.List(t.approvers()))
	t.job.HandOver = t.handOver()
	f := engine.Finishing{Job: t.job, Renew: others, Require: func(v *engine.View) error {
		if err := t.mustBeComplete(v); err != nil {
			// It was complete when it was reviewed, so the user has stashed or undone its ticks since.
			if failure, ok := errors.AsType[*roundFailure](err); ok {
				failure.Free = true
			}
			return err
		}
		if back := t.lateDecision(v.Plan); back != nil {
			return back
		}
		return t.mustOwnBranch(ctx)
	}}
	for _, a := range t.progress().Approved.Approvals {
		f.Approvals = append(f.Approvals, panel.Verdict{Reviewer: a.Role, Agent: true, Started: true, Approve: true, Message: a.Reason})
	}
	return f
}

// pauseFor pauses the step on errors that the user must fix.
func (t *task) pauseFor(err error) error {
	repo := t.checkout.Repo
	if paths, inTheWay := errors.AsType[git.InTheWay](err); inTheWay {
		refusal := fault.New(fault.NotAllowed, fault.UncommittedWork, phrase.Of("commit or stash that; `{flow run}` then merges the branch %s without redoing the work", checkout.ShortRef(t.checkout.Ref(t.key))),
			"%s is approved, and merging it would overwrite your uncommitted %s", t.key, words.List(paths))
		return checkout.Until(refusal, func(ctx context.Context) bool {
			tip, _, _ := repo.Tip(ctx)
			deltas, err := repo.Between(ctx, tip, t.merged)
			deltas = slices.DeleteFunc(deltas, func(d git.Delta) bool {
				// A file can be in the way of a folder, and a folder of a file.
				return !slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p+"/", d.Path+"/") || strings.HasPrefix(d.Path, p+"/") })
			})
			return err != nil || repo.MustBeClear(ctx, deltas) == nil
		})
	}
	if errors.Is(err, git.ErrLocked) {
		refusal := fault.New(fault.NotAllowed, fault.CheckoutBusy, checkout.LockedHint, "%s is approved, but %s", t.key, err)
		return checkout.Until(refusal, func(context.Context) bool { return !repo.LockedByOthers() && !repo.UserAtWork() })
	}
	if errors.Is(err, git.ErrUnresolved) {
		refusal := fault.New(fault.NotAllowed, fault.CheckoutBusy, checkout.UnresolvedHint, "%s is approved, but %s", t.key, err)
		return checkout.Until(refusal, func(ctx context.Context) bool { return repo.MustBeResolved(ctx) == nil })
	}
	if fault.CodeOf(err) == fault.Unconfirmed {
		return checkout.Retry(forPerson(err)) // the survey sees to that itself
	}
	return err
}

// merge returns the merged result once it has passed.
func (t *task) merge(ctx context.Context) (l landing, err error) {
	repo := t.checkout.Repo
	if l.Tip, err = t.checkout.Tip(ctx); err != nil {
		return l, err
	}
	tree, conflicts, err := t.slot.Check.Merge(ctx, t.work, l.Tip)
	if err != nil {
		return l, err
	} else if conflicts != nil {
		return l, conflictIn(conflicts)
	}
	if l.Code = tree; tree != t.work.Commit {
		if l.Code, err = repo.Commit(ctx, tree, l.Tip, t.message()); err != nil {
			return l, err
		}
	}
	t.merged = l.Code
	if l.Deltas, err = repo.Between(ctx, l.Tip, l.Code); err != nil {
		return l, err
	}
	if err := t.engine.View(ctx, func(v *engine.View) error { return t.findAffected(v, &l) }); err != nil {
		return l, err
	}
	if l.log = t.checkLog; l.Code == t.checked && l.others == nil {
		return l, nil // these very files have just passed
	}
	if err := t.readyToCheck(ctx, t.slot.Check, t.key, l.Tip, l.Code); err != nil {
		return l, err
	}
	if l.log, err = t.check(ctx, "once merged, ", l.others); err == nil {
		// No ref has held the merge, so a `git gc --prune=now` may have removed it while the checks ran.
		l.Code, _, err = t.slot.Check.Merge(ctx, t.work, l.Tip)
	}
	return l, err
}

func conflictIn(files []string) *roundFailure {
	return &roundFailure{Free: true, Text: "it conflicts with what was merged meanwhile, in " + words.List(files),
		Detail: "Both versions are in the files now, between conflict markers: first the branch's, then yours. Keep what each is for, and remove the markers."}
}

// findAffected finds the finished steps that the work bears on, and digests what they and the step itself watch.
func (t *task) findAffected(v *engine.View, l *landing) error {
	policies, err := v.Policies()
	if err != nil {
		return err
	}
	// The policy may have changed since the work was filtered, and git follows a file that was renamed meanwhile.
	protected := v.Protected(policies...)
	for _, d := range l.Deltas {
		if t.forbids(v, d, protected) != "" || t.checkout.IsPlanFile(v, d.Path) {
			return &roundFailure{Free: true, Text: "once merged it would change " + d.Path + ", which a worker may not change", Detail: "Leave that file as it is."}
		}
	}
	l.others = checks.Affected(v.Plan, t.job, func(watch []string) bool {
		return slices.ContainsFunc(l.Deltas, func(d git.Delta) bool { return globs.Match(watch, globs.Relative(t.checkout.Prefix, d.Path)) })
	})
	return v.DigestWatched(t.checkout.Repo, l.Code, append([]*checks.Job{t.job}, l.others...))
}

func (t *task) message() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n\nFlow-Step: %s\nFlow-Implementer: %s\n", words.Summary(cmp.Or(t.job.Step.Title, t.key)), t.key, t.lastWorker())
	for _, name := range t.approvers() {
		fmt.Fprintf(&b, "Flow-Reviewer: %s\n", name)
	}
	return b.String()
}

func (t *task) approvers() (names []string) {
	for _, a := range t.progress().Approved.Approvals {
		names = append(names, a.Role)
	}
	return names
}
