package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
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
	// affected are the finished steps that watch a changed file.
	affected []*checks.Job
}

// ownWork takes the work to have started at the commit of the caller's claim, or else at HEAD. A run grades its own steps.
func (tx *planTx) ownWork(j *checks.Job) (w ownWork, err error) {
	if w.plan = tx.plan; tx.recent != nil {
		return w, nil
	}
	watched := tx.actor.Agent && slices.ContainsFunc(tx.plan.Steps, func(s *plan.Step) bool { return len(s.Watch) > 0 && s.Status == plan.MarkedDone })
	if repo, _ := tx.repo(); repo != nil && repo.Head != "" && (watched || j.Step.Run == "" && len(j.Step.Checks) > 0) {
		w.repo, w.prefix, w.base = repo, tx.workPrefix(repo), repo.Head
		if _, claims, _ := tx.states(plan.Given{}); tx.holds(claims[j.Step.ID]) && claims[j.Step.ID].Base != "" {
			// After a rebase, that commit's place is where it meets HEAD.
			fork, _ := repo.MergeBase(tx.ctx, claims[j.Step.ID].Base, repo.Head)
			w.base = cmp.Or(fork, repo.Head)
		}
		if w.change, err = tx.changedSince(repo, w.base); err != nil {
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
func (tx *planTx) changedSince(repo *git.Repo, commit string) (change []checks.Changed, err error) {
	changes, err := repo.Changed(tx.ctx, commit, false, nil)
	if err != nil {
		return nil, err
	}
	untracked, err := repo.Untracked(tx.ctx)
	for _, path := range untracked {
		changes = append(changes, git.Change{Path: path, Status: 'A'})
	}
	for _, c := range changes {
		if file, inside := strings.CutPrefix(c.Path, repo.Prefix); !inside || !tx.asView().IsPlanFile(file) {
			change = append(change, checks.Changed{Path: c.Path, File: globs.Relative(tx.workPrefix(repo), c.Path), Added: c.Status == 'A', Deleted: c.Status == 'D'})
		}
	}
	return change, err
}

// assess grades work whose checks have passed in the checkout. Its trials run in a temporary copy, and print only to the log.
func (e *Engine) assess(ctx context.Context, j *checks.Job, w ownWork, log io.Writer) (checks.Evidence, error) {
	if w.repo == nil || j.Step.Run != "" || len(j.Step.Checks) == 0 || j.Step.Loop != nil {
		return checks.Untried(j.Step, e.actor.Agent), nil
	}
	var place *workspace.Workspace
	remove, trusted := func() {}, false
	defer func() { remove() }()
	run := func(ctx context.Context, undone []checks.Changed) ([]checks.Result, error) {
		var added, changed []string
		for _, c := range undone {
			if c.Added {
				added = append(added, c.Path)
			} else {
				changed = append(changed, c.Path)
			}
		}
		fmt.Fprintln(log, checks.TrialHeading(undone))
		if err := errors.Join(place.Mirror(ctx), place.Undo(ctx, w.base, added, changed)); err != nil {
			fmt.Fprintln(log, "flow:", err)
			return nil, cmp.Or(ctx.Err(), checks.ErrCannotTry)
		}
		c := e.runner(nil, log)
		c.Dir, c.Env = place.Dir, append(c.Env, checks.NoBytecode)
		results, _, err := c.Step(ctx, j.Trying())
		return results, err
	}
	return checks.Assess(ctx, w.plan, j.Step, w.change, func(ctx context.Context, undone []checks.Changed) ([]checks.Result, error) {
		if place == nil {
			made, whole, removeIt, err := workspace.Temporary(ctx, w.repo, w.prefix)
			if err != nil {
				return nil, cmp.Or(ctx.Err(), checks.ErrCannotTry)
			}
			// A cold build is only worth its time if a grade is asked for.
			if remove = removeIt; !whole && w.plan.LeastGrade(j.Step) != plan.GradeProven {
				remove()
				return nil, checks.ErrCannotTry
			}
			place = made
		}
		results, err := run(ctx, undone)
		if err != nil || trusted || checks.FirstFailure(results) == nil {
			return results, err
		}
		// A failure shows nothing if the checks fail in the copy anyway.
		control, err := run(ctx, nil)
		if trusted = err == nil && checks.FirstFailure(control) == nil; !trusted {
			return nil, cmp.Or(err, checks.ErrCannotTry)
		}
		return results, nil
	})
}
