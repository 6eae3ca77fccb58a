package dispatch

import (
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// A stepCommit is a commit that landed a step.
type stepCommit struct {
	git.Logged
	// code are its changes but for those to the plan's files, and ofPlan those.
	code, ofPlan []git.Delta
	// undoneBy is the commit that took it back, or "".
	undoneBy string
	// as is the id that it has for the step.
	as string
}

// A gitPast is what the branch's history says of a plan's steps. It goes by the commits' messages, which outlast a rebase.
type gitPast struct {
	*checkout.Checkout
	plan *plan.Plan
	renameLog
	// logged are the commits that concern any step, newest first.
	logged []git.Logged
	// tip is the commit that they were read from.
	tip string
}

// read reads the plan and the history, or what that has gained since the last read. Outside git it is empty.
// It searches without the plan's lock, since that can take a while.
func (g *gitPast) read(ctx context.Context, e *engine.Engine, archived ...string) (err error) {
	if err := e.View(ctx, func(v *engine.View) (err error) {
		if err := v.IncludeArchived(archived...); err != nil {
			return err
		}
		g.plan = v.Plan
		g.Checkout, err = checkout.Find(ctx, v, e, nil)
		return err
	}); err != nil || g.Repo == nil {
		return err
	}
	g.renameLog = renamesIn(g.plan)
	g.logged, err = g.Repo.StepCommits(ctx, g.Repo.Head, g.tip, g.logged)
	g.tip = g.Repo.Head
	return err
}

// commitsOf returns each landing of a step, newest first. others are those that seem to be of an earlier step with its id.
func (g *gitPast) commitsOf(ctx context.Context, step *plan.Step) (commits, others []stepCommit, err error) {
	revertedBy, undoneBy := map[string]string{}, ""
	ids := append(formerIDs(g.plan, step.ID), step.ID)
	for _, logged := range g.logged {
		c := stepCommit{Logged: logged}
		for prefix, by := range revertedBy { // git may have shortened the id
			if strings.HasPrefix(c.ID, prefix) {
				c.undoneBy = by
			}
		}
		for _, target := range c.Reverts {
			if c.undoneBy == "" && len(target) >= 7 {
				revertedBy[target] = c.ID
			}
		}
		named := slices.Concat(c.Steps, c.Undoes)
		i := slices.IndexFunc(named, func(then string) bool { return g.presentID(then, c.Time) == step.ID })
		if i < 0 {
			i = slices.IndexFunc(named, func(then string) bool { return slices.Contains(ids, then) })
		}
		if i < 0 {
			continue
		}
		c.as = named[i]
		lands, undoes := slices.Contains(c.Steps, c.as), slices.Contains(c.Undoes, c.as)
		whose, err := g.ownerOf(ctx, &c, step)
		if err != nil {
			return nil, nil, err
		} else if whose == anotherStep {
			continue
		}
		if undoes && !lands && c.undoneBy == "" {
			undoneBy = c.ID
		}
		if c.undoneBy == "" {
			c.undoneBy = undoneBy
		}
		if lands && whose == thisStep {
			commits = append(commits, c)
		} else if lands {
			others = append(others, c)
		}
	}
	return commits, others, nil
}

func (g *gitPast) readChanges(ctx context.Context, c *stepCommit) error {
	if c.Parent == "" {
		return nil
	}
	deltas, err := g.Repo.Between(ctx, c.Parent, c.ID)
	g.divide(c, deltas, g.Repo.Prefix)
	return err
}

// divide sorts a commit's changes, for a plan that was in this folder at the time.
func (g *gitPast) divide(c *stepCommit, deltas []git.Delta, prefix string) {
	c.code, c.ofPlan = nil, nil
	for _, d := range deltas {
		if file, inside := strings.CutPrefix(d.Path, prefix); inside && engine.IsPlanFile(g.plan, file) {
			c.ofPlan = append(c.ofPlan, d)
		} else {
			c.code = append(c.code, d)
		}
	}
}

func standing(commits []stepCommit) []stepCommit {
	return slices.DeleteFunc(slices.Clone(commits), func(c stepCommit) bool { return c.undoneBy != "" })
}

// commitOfFinish returns the commit that brought in a finished step's proof. Its ID is "" if there is none.
func (g *gitPast) commitOfFinish(ctx context.Context, step *plan.Step) stepCommit {
	if g.Repo == nil || step.Status != plan.MarkedDone || step.Proof == nil || step.Proof.At == "" || methodOf(step) != byWorker {
		return stepCommit{}
	}
	return stepCommit{Logged: g.Repo.CommitThatAdded(ctx, step.Proof.At, g.Repo.Prefix+step.Path)}
}

// keptWork returns the work on a step that is not merged, and its branch.
func (g *gitPast) keptWork(ctx context.Context, id string) (work git.Work, branch string) {
	for _, id := range append([]string{id}, formerIDs(g.plan, id)...) {
		if g.Repo == nil {
			break
		} else if work = g.Repo.KeptWork(ctx, g.Ref(id)); work.Commit != "" {
			return work, checkout.ShortRef(g.Ref(id))
		}
	}
	return git.Work{}, ""
}

func shortCommit(id string) string { return id[:min(len(id), 10)] }
