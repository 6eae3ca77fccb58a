package dispatch

import (
	"context"
	"io"
	"os"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/dispatch/worktree"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/phrase"
)

// runOnBranch is a run whose checkout is a worktree of flow's own. The lock, the journal and the logs stay in the user's.
func runOnBranch(ctx context.Context, home *engine.Engine, opts WorkOptions) (_ *Outcome, err error) {
	defer func() { err = fault.Wrap(err) }()
	w, err := worktree.For(ctx, home, opts.Branch)
	if err != nil {
		return nil, err
	}
	if os.Getenv(recoverVariable) != "" {
		return nil, w.LetGoAfterKill(ctx)
	}
	lock, err := takeLock(ctx, home)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	if err := w.LetGo(ctx); err != nil {
		return nil, err
	}
	if err := w.MustBeUsable(ctx); err != nil {
		return nil, err
	}
	defer guard(home, true, "--branch="+w.Name)()
	l, err := prepareOnBranch(ctx, w, opts)
	if err != nil {
		_ = worktree.Tidy(ctx, home, "") // the next run tries again
		return nil, err
	}
	l.lock = lock
	out, err := l.work(ctx)
	if lock = l.lock; !l.lostLock {
		if failure := w.LetGo(context.WithoutCancel(ctx)); err == nil {
			err = failure
		}
	}
	return out, l.withWayToBranch(err)
}

func prepareOnBranch(ctx context.Context, w *worktree.Worktree, opts WorkOptions) (*loop, error) {
	e, err := w.Open(ctx)
	if err != nil {
		return nil, err
	}
	l, remote := newLoop(e, opts), ""
	l.worktree = w
	if err := e.ViewRecorded(ctx, func(v *engine.View) error {
		remote = v.Plan.Policy().Remote
		return l.prepareRun(ctx, v)
	}); err != nil {
		return nil, err
	}
	return l, w.Attach(ctx, remote)
}

func rehearseOnBranch(ctx context.Context, home *engine.Engine, opts WorkOptions) (r *Rehearsal, err error) {
	w, err := worktree.For(ctx, home, opts.Branch)
	if err == nil {
		err = w.MustBeUsable(ctx)
	}
	if err == nil {
		err = w.Read(ctx, true, func(e *engine.Engine) (err error) {
			l := newLoop(e, opts)
			l.worktree = w
			r, err = l.rehearse(ctx)
			return err
		})
	}
	return r, fault.Wrap(err)
}

// announcements say where the run works and pushes, if that is more than the user's checkout.
func (r *run) announcements(ctx context.Context) (texts []string) {
	if r.worktree != nil {
		texts = r.worktree.Notes(ctx)
	}
	if r.remote != nil {
		texts = append(texts, r.remote.Announcement(ctx))
	}
	return texts
}

// withWayToBranch adds to a hint that its commands are about the worktree.
func (r *run) withWayToBranch(ending error) error {
	if ending == nil {
		return nil
	}
	e := fault.As(ending)
	hint, way := e.Wording.Hint, phrase.Of("`{flow run --branch %s}`", r.worktree.Name)
	switch {
	case e.Code == fault.Interrupted:
		hint = phrase.Of("%s carries on from here", way)
	case hint != "":
		hint = phrase.Of("%s. On this branch, start the run with %s. Its plan is in %s: pass that folder to other commands with -C", hint, way, r.agent.Dir())
	}
	return fault.Reword(e, hint, "%s", e.Wording.Message)
}

func (r *run) answerCommand(question string) string {
	if r.worktree != nil {
		return phrase.Of("{flow answer -C %s %s TEXT}", r.agent.Dir(), question).String()
	}
	return phrase.Of("{flow answer %s TEXT}", question).String()
}

// noteUncommittedPlan tells of changes to the plan that the branch does not get.
func (l *loop) noteUncommittedPlan(ctx context.Context) {
	if l.worktree == nil {
		return
	}
	if files := l.worktree.UncommittedPlan(ctx); files != "" {
		l.record(journal.Record{Kind: journal.Note, Text: "the changes to " + files + " are not committed to the branch; `git status` shows them in " + l.agent.Dir()})
	}
}

// setUpWorktree readies the worktree for a step's command. The user's checkout has what git ignores already, and a worktree does not.
func (t *task) setUpWorktree(ctx context.Context) error {
	if t.worktree == nil || t.method != byCommand {
		return nil
	}
	t.settingUp.Lock()
	defer t.settingUp.Unlock()
	tip, err := t.checkout.Tip(ctx)
	if err != nil || tip == t.setUpAt {
		return err
	}
	failed, err := t.runSetup(ctx, t.key, func(log io.Writer) *checks.Runner {
		c := checks.NewRunner(t.agent.ProjectDir(), nil, log)
		c.Env = []string{"FLOW_AGENT=" + engine.RunName}
		return c
	})
	if failed != nil {
		return fault.New(fault.Invalid, fault.CheckFailed, setupHint(failed), "%s, before the command of %s", failed.Text, t.key)
	} else if err == nil {
		t.setUpAt = tip
	}
	return err
}

// Steer makes a write on the plan that a run is at work on. For a run on a branch, that is not the one in the checkout.
func Steer(ctx context.Context, e *engine.Engine, write func(*engine.Engine) (*engine.Draft, error)) (*engine.Draft, error) {
	if e.Running() && !workspace.InBranches(e.Dir()) {
		records, _ := journal.Read(e.JournalPath()) // without them, no branch is known
		if w := branchOfLastRun(ctx, e, records); w != nil && w.Plan(ctx) != nil {
			d, err := write(w.Plan(ctx).As(e.Actor()))
			if d != nil {
				d.Notes = append(d.Notes, "this is on the branch "+w.Name+", where the run is at work")
			}
			return d, err
		}
	}
	return write(e)
}

func (r *run) whereToAnswer() string {
	if r.worktree == nil {
		return ""
	}
	return "; run that in " + r.agent.Dir() + ", which has the run's branch"
}
