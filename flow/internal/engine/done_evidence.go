package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/reason"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/plan"
)

// ownWork is what the caller has changed in the checkout for a step that they finish themselves.
type ownWork struct {
	plan *plan.Plan
	// repo is nil if there is no commit to compare with.
	repo         *git.Repo
	prefix, base string
	change       []checks.Changed
	// describe makes the work out of git's changes, without those to the plan.
	describe func([]git.Change) []checks.Changed
	// affected are the finished steps that watch a changed file.
	affected []*checks.Job
}

// workBase is where the work on a step started: at the commit of the caller's claim, or else at HEAD.
func (tx *planTx) workBase(repo *git.Repo, id string) string {
	if claim := tx.leases.Last(tx.claimsPath(), id); tx.holds(claim) && claim.Base != "" {
		// After a rebase, that commit's place is where it meets HEAD.
		fork, _ := repo.MergeBase(tx.ctx, claim.Base, repo.Head)
		return cmp.Or(fork, repo.Head)
	}
	return repo.Head
}

// ownWork finds nothing for a run, which grades its own steps.
func (tx *planTx) ownWork(j *checks.Job) (w ownWork, err error) {
	if w.plan = tx.plan; tx.recent != nil {
		return w, nil
	}
	watched := tx.actor.Agent && slices.ContainsFunc(tx.plan.Steps, func(s *plan.Step) bool { return len(s.Watch) > 0 && s.Status == plan.MarkedDone })
	if repo, _ := tx.repo(); repo != nil && repo.Head != "" && (watched || j.Step.Run == "" && len(j.Step.Checks) > 0) {
		w.repo, w.prefix, w.base = repo, tx.workPrefix(repo), tx.workBase(repo, j.Step.ID)
		w.describe = tx.describeChanges(repo)
		if w.change, err = w.changedSince(tx.ctx, w.base); err != nil {
			return w, err
		}
	}
	if !watched {
		return w, nil
	}
	project := tx.projectOnDisk()
	for _, other := range checks.Affected(tx.plan, j, func(patterns []string) bool {
		return w.repo == nil || slices.ContainsFunc(w.change, func(c checks.Changed) bool { return globs.Match(patterns, c.File) })
	}) {
		if other.Proof.Watched, err = project.watched(other.Step); err != nil {
			return w, err
		} else if other.Step.Proof == nil || other.Proof.Watched != other.Step.Proof.Watched {
			w.affected = append(w.affected, other)
		}
	}
	return w, nil
}

// changedSince lists the files of the checkout, other than the plan's, that differ from a commit.
func (w ownWork) changedSince(ctx context.Context, commit string) ([]checks.Changed, error) {
	changes, err := w.repo.Changed(ctx, commit, false, nil)
	if err != nil {
		return nil, err
	}
	untracked, err := w.repo.Untracked(ctx)
	for _, path := range untracked {
		changes = append(changes, git.Change{Path: path, Status: 'A'})
	}
	return w.describe(changes), err
}

func (tx *planTx) describeChanges(repo *git.Repo) func([]git.Change) []checks.Changed {
	p, prefix := tx.plan, tx.workPrefix(repo)
	return func(changes []git.Change) (work []checks.Changed) {
		for _, c := range changes {
			if file, inside := strings.CutPrefix(c.Path, repo.Prefix); !inside || !IsPlanFile(p, file) {
				work = append(work, checks.Changed{Path: c.Path, File: globs.Relative(prefix, c.Path), Added: c.Status == 'A', Deleted: c.Status == 'D'})
			}
		}
		return work
	}
}

// assess grades work whose checks have passed in the checkout, in the time that they took.
func (e *Engine) assess(ctx context.Context, j *checks.Job, w ownWork, took time.Duration, log io.Writer) (checks.Evidence, error) {
	if w.repo == nil || j.Step.Run != "" || len(j.Step.Checks) == 0 || j.Step.Loop != nil {
		return checks.Untried(j.Step, e.actor.Agent), nil
	}
	moved, err := e.leaveOutCredited(ctx, j.Step, &w)
	if err != nil {
		return checks.Evidence{}, err
	}
	t := &copyTrials{engine: e, job: j, work: w, log: log, remove: func() {}}
	defer func() { t.remove() }()
	if w.plan.LeastGrade(j.Step) != plan.GradeProven {
		t.patience = 2*time.Minute + 10*took
	}
	evidence, err := checks.Assess(ctx, w.plan, j.Step, w.change, t.try)
	if moved && (evidence.Because == reason.NoChange || evidence.Because == reason.PassesWithout) {
		evidence.Because = reason.Credited
	}
	if err == nil && evidence.Grade == plan.GradeProven {
		e.recordCredit(ctx, j.Step, w.repo)
	}
	return evidence, err
}

// copyTrials run in a temporary copy of the checkout, and print only to the log.
type copyTrials struct {
	engine *Engine
	job    *checks.Job
	work   ownWork
	log    io.Writer
	// patience limits each trial where nothing depends on the grade: a check may hang without the work. It is 0 for no limit.
	patience time.Duration

	place  *workspace.Workspace
	remove func()
	// trusted is set once the whole work has passed in the copy.
	trusted bool
}

func (t *copyTrials) try(ctx context.Context, trial checks.Trial) ([]checks.Result, error) {
	if t.place == nil {
		made, whole, remove, err := workspace.Temporary(ctx, t.work.repo, t.work.prefix)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), checks.ErrCannotTry)
		}
		// A cold build is only worth its time if a grade is asked for.
		if t.remove = remove; !whole && t.patience > 0 {
			remove()
			return nil, checks.ErrCannotTry
		}
		t.place = made
	}
	results, err := t.run(ctx, trial)
	if err != nil || t.trusted || trial.Clean || checks.FirstFailure(results) == nil {
		return results, err
	}
	// A failure shows nothing if the checks fail in the copy anyway.
	control, err := t.run(ctx, checks.Trial{Checks: t.job.Step.Checks})
	if t.trusted = err == nil && checks.FirstFailure(control) == nil; !t.trusted {
		return nil, cmp.Or(err, checks.ErrCannotTry)
	}
	return results, nil
}

func (t *copyTrials) run(ctx context.Context, trial checks.Trial) ([]checks.Result, error) {
	fmt.Fprintln(t.log, trial.Heading())
	if err := t.prepare(ctx, trial); err != nil {
		fmt.Fprintln(t.log, "flow:", err)
		return nil, cmp.Or(ctx.Err(), checks.ErrCannotTry)
	}
	within := ctx
	if t.patience > 0 {
		var cancel context.CancelFunc
		within, cancel = context.WithTimeout(ctx, t.patience)
		defer cancel()
	}
	c := t.engine.runner(nil, t.log)
	c.Dir, c.Env = t.place.Dir, append(c.Env, checks.NoBytecode)
	results, _, err := c.Step(within, t.job.Trying(trial))
	if within.Err() != nil {
		return nil, cmp.Or(ctx.Err(), checks.ErrCannotTry)
	}
	return results, err
}

func (t *copyTrials) prepare(ctx context.Context, trial checks.Trial) error {
	if err := t.place.Mirror(ctx); err != nil {
		return err
	}
	var work, added, changed []string
	if trial.Clean {
		for _, c := range t.work.change {
			work = append(work, c.Path)
		}
		if err := t.place.RemoveBuiltFrom(ctx, work); err != nil {
			return err
		}
	}
	for _, c := range trial.Undone {
		if c.Added {
			added = append(added, c.Path)
		} else {
			changed = append(changed, c.Path)
		}
	}
	return t.place.Undo(ctx, t.work.base, added, changed)
}
