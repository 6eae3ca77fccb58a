package dispatch

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/dispatch/share"
	"github.com/flow/flow/flow/internal/dispatch/worktree"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/workspace"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// WorkOptions change how a run goes through a plan.
type WorkOptions struct {
	// Jobs is how many steps are under way at once; 0 for one.
	Jobs int
	// Wait keeps the run up while only a person, or another holder of a claim, can move the plan on.
	Wait bool
	// Branch makes the run work on that branch, made from HEAD if it is new, and leave the checkout alone.
	Branch string
	// Steps and Label keep the run to those steps, and what they need. It ends without an error once they are done.
	Steps []string
	Label string
	// OnlyPlan has the planner bring the plan up to date with the user's words, and starts no step.
	// A plan that git does not have yet is committed first.
	OnlyPlan bool
	// Inputs are the values of input steps, by id.
	Inputs map[string]json.RawMessage
	// Events is told what happens, by one goroutine at a time.
	Events func(Event)
	// MaxBriefs makes a rehearsal write the briefs of only so many steps, the first; 0 for all.
	MaxBriefs int
}

// An Outcome is how a run ended.
type Outcome struct {
	// Finished is set when every step is settled, every requirement is met, and every check passed again. A run for some steps never sets it.
	Finished bool   `json:"finished"`
	Revision string `json:"revision"`
	// Done are the steps that this run finished, in order.
	Done []string `json:"done"`
	// Weak are those of them that deserve a look.
	Weak []WeakFinish `json:"weak"`
	// Left are the steps that are not settled: first those that hold the plan up, then, with Depth 1, those that wait for them.
	Left []plan.Reason `json:"left"`
	// Unmet are the ids of the requirements that are open or unserved.
	Unmet []string `json:"unmet"`
	// Outputs are the results of the plan's finished output steps.
	Outputs map[string]json.RawMessage `json:"outputs"`
	Cost    Cost                       `json:"cost"`
}

// A run is what the loop and its tasks share. The plan and git hold what is finished, and the journal how far the rest has come.
type run struct {
	// agent answers for what workers do. plain is for commands, and is a person if the caller is.
	agent, plain *engine.Engine
	opts         WorkOptions
	journal      *journal.Journal
	checkout     *checkout.Checkout
	// worktree stands in for the user's checkout in a run on a branch of its own, and is otherwise nil.
	worktree *worktree.Worktree
	// settingUp guards setUpAt, the commit at which the set-up command last ran in that worktree.
	settingUp sync.Mutex
	setUpAt   string
	// pool is nil outside git, and before the first commit.
	pool *workspace.Pool
	// merging lets one step at a time be merged and land.
	merging sync.Mutex
	// changedPlan is set once the run has landed a step, added an entry or seen the plan stashed, so that its end commits what is left of the plan's changes.
	changedPlan atomic.Bool
	// busyLooks counts the surveys that found the user in a merge or on another branch, when workers cannot write the plan.
	busyLooks atomic.Int64
	// checking is held for reading by each check, and for writing by one that is run again alone.
	checking      sync.RWMutex
	tasks, checks crowd
	bounds        bounds
	// remote is nil unless runs in several clones share the plan.
	remote *share.Branch
	// stop ends the whole run, for a cause.
	stop context.CancelCauseFunc
	// stopping is set once the run has been asked to start nothing new.
	stopping atomic.Bool
	policy   atomic.Pointer[plan.Policy]
	logs     atomic.Int64
	noted    sync.Map
	quotas   quotas

	mu        sync.Mutex // guards done, and the order of events
	done      []string
	notifying sync.WaitGroup
	// queueing lets one goroutine at a time add to notifying.
	queueing sync.Mutex
}

// Run works through the plan until every step is settled and a full verify passes, or nothing more can be done.
// In that case the Outcome comes with an error that says why. A run that was cut off is carried on by the next.
func Run(ctx context.Context, e *engine.Engine, opts WorkOptions) (*Outcome, error) {
	if opts.Jobs < 0 {
		return nil, fault.New(fault.Usage, fault.BadUsage, "give {--jobs} a number from 1 up", "%d steps cannot run at once", opts.Jobs)
	}
	if os.Getenv(recoverVariable) == "" && workspace.InBranches(e.Dir()) {
		return nil, fault.New(fault.Usage, fault.BadUsage, "go to your own checkout, and use `{flow run --branch NAME}` there", "this folder is flow's own worktree for a run on a branch")
	} else if opts.Branch != "" {
		return runOnBranch(ctx, e, opts)
	}
	l := newLoop(e, opts)
	if os.Getenv(recoverVariable) != "" {
		return nil, l.recoverLanding(ctx)
	}
	if opts.OnlyPlan {
		if err := e.CommitNewPlan(ctx); err != nil {
			return nil, err
		}
	}
	if err := e.ViewRecorded(ctx, func(v *engine.View) error { return l.prepareRun(ctx, v) }); err != nil {
		return nil, err
	}
	var err error
	if l.lock, err = takeLock(ctx, e); err != nil {
		return nil, fault.Wrap(err)
	}
	defer func() { _ = l.lock.Close() }()
	defer guard(e, l.checkout.Repo != nil)()
	return l.work(ctx)
}

// work is the run, once it has the lock.
func (l *loop) work(caller context.Context) (*Outcome, error) {
	ctx := caller
	err := l.open(ctx, l.agent.JournalPath())
	if err != nil {
		return nil, fault.Wrap(err)
	}
	defer l.journal.Close()
	ctx, l.stop = context.WithCancelCause(ctx)
	defer l.stop(nil)
	l.record(journal.Record{Kind: journal.Started, Branch: l.opts.Branch})
	var watcher sync.WaitGroup
	watcher.Go(func() { l.watchForStop(ctx) })
	for _, text := range l.announcements(ctx) {
		l.noteOnce(text)
	}
	if err = l.resume(ctx); err == nil {
		err = l.dispatch(ctx)
	}
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	l.stop(err)
	watcher.Wait()
	for len(l.running) > 0 {
		l.collect(<-l.ended)
	}
	return l.close(caller, err)
}

// prepareRun refuses a run that could only go wrong, before anything is started.
func (l *loop) prepareRun(ctx context.Context, v *engine.View) error {
	if err := v.Errors(); err != nil {
		return err
	}
	inputs := map[string]json.RawMessage{}
	for _, id := range slices.Sorted(maps.Keys(l.opts.Inputs)) {
		value := l.opts.Inputs[id]
		step, err := v.Step(id)
		switch {
		case err != nil:
			return err
		case methodOf(step) != byInput:
			return fault.New(fault.Usage, fault.BadUsage, "{--input} is for a step with `kind: input` and no `run` or `role`", "%s is not an input step", step.ID)
		case !json.Valid(value):
			return fault.New(fault.Usage, fault.BadValue, phrase.Of(`give JSON; text needs its own quotes: {--input '%s="text"'}`, step.ID), "the value for %s is not JSON", step.ID)
		case step.Status == plan.MarkedDone && !sameJSON(step.Output, value):
			return fault.New(fault.Usage, fault.AlreadyDone, phrase.Of("reopen it, and the steps that used it: {flow set %s status=todo}", step.ID), "%s is done already, with another value", step.ID)
		}
		inputs[step.ID] = value
	}
	l.opts.Inputs = inputs
	err := l.chooseSteps(v)
	if err != nil {
		return err
	}
	if l.checkout, err = checkout.Find(ctx, v, l.agent, l.recent); err != nil {
		return err
	}
	if l.worktree != nil {
		l.checkout.Branch = l.worktree.Ref // which it is about to check out
	}
	if err := l.findBounds(ctx); err != nil {
		return err
	}
	if err := l.bounds.refusal(v.Plan.Policy().Run); err != nil {
		return err
	}
	return l.joinTeam(ctx, v)
}

func (l *loop) open(ctx context.Context, journalPath string) (err error) {
	if c := l.checkout; c.Repo != nil {
		if l.pool, err = workspace.Open(ctx, l.agent.Home().Dir(), c.Repo, c.Prefix, c.Branch); err != nil {
			return err
		}
	}
	l.journal, err = journal.Open(journalPath)
	return err
}

func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}
