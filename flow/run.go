package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/plan"
)

const (
	// runName is who holds a run's claims and signs its entries.
	runName     = "flow-run"
	runFolder   = "run"
	journalFile = "journal.jsonl"
)

// WorkOptions change how [Engine.Run] goes through a plan.
type WorkOptions struct {
	// Jobs is how many steps are under way at once; 0 for one.
	Jobs int
	// Wait keeps the run up while only a person, or another holder of a claim, can move the plan on.
	Wait bool
	// Inputs are the values of input steps, by id.
	Inputs map[string]json.RawMessage
	// Events is told what happens, by one goroutine at a time.
	Events func(Event)
}

// An Outcome is how a run ended.
type Outcome struct {
	// Finished is set when every step is settled and every check passed again.
	Finished bool   `json:"finished"`
	Revision string `json:"revision"`
	// Done are the steps that this run finished, in order.
	Done []string `json:"done"`
	// Left are the steps that are not settled: first those that hold the plan up, then, with Depth 1, those that wait for them.
	Left []plan.Reason `json:"left"`
	// Outputs are the results of the plan's finished output steps.
	Outputs map[string]json.RawMessage `json:"outputs"`
	Cost    Cost                       `json:"cost"`
}

// A dispatcher is one run. The plan and git hold what is finished, and the journal how far the rest has come.
type dispatcher struct {
	// agent answers for what workers do. plain is for commands, and is a person if the caller is.
	agent, plain *Engine
	opts         WorkOptions
	lock         *flock.Flock
	journal      *journal.Journal
	site         *site
	share        *share
	// stop ends the whole run, for a cause.
	stop   context.CancelCauseFunc
	policy atomic.Pointer[plan.Policy]
	logs   atomic.Int64
	noted  sync.Map

	// Only the loop touches these.
	running  map[string]*task
	aside    map[string]aside
	starts   map[string]int
	reopened map[string]int
	tried    map[string]bool
	told     map[string]bool
	ended    chan *task
	// ousted is set once another run has the lock, and with it the worktrees.
	ousted bool

	mu        sync.Mutex // guards done, and the order of events
	done      []string
	notifying sync.WaitGroup
}

// Run works through the plan until every step is settled and a full verify passes, or nothing more can be done.
// In that case the Outcome comes with an error that says why. A run that was cut off is carried on by the next.
func (e *Engine) Run(ctx context.Context, opts WorkOptions) (*Outcome, error) {
	if opts.Jobs < 0 {
		return nil, refuse(Usage, "usage", "give --jobs a number from 1 up", "%d steps cannot run at once", opts.Jobs)
	}
	d := e.dispatcher(opts)
	if err := e.look(ctx, d.admit); err != nil {
		return nil, err
	}
	err := d.open(ctx)
	if err != nil {
		return nil, typed(err)
	}
	defer func() { _, _ = d.journal.Close(), d.lock.Close() }()
	ctx, d.stop = context.WithCancelCause(ctx)
	defer d.stop(nil)
	d.record(journal.Record{Kind: journal.Started})
	if err = d.resume(ctx); err == nil {
		err = d.loop(ctx)
	}
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	d.stop(err)
	for len(d.running) > 0 {
		d.collect(<-d.ended)
	}
	return d.close(context.WithoutCancel(ctx), err)
}

func (e *Engine) dispatcher(opts WorkOptions) *dispatcher {
	opts.Jobs = max(opts.Jobs, 1)
	plain := *e
	plain.actor.Name, plain.recent = runName, &git.Recent{}
	agent := plain
	agent.actor.Agent = true
	d := &dispatcher{agent: &agent, plain: &plain, opts: opts, site: &site{recent: plain.recent}, running: map[string]*task{}, aside: map[string]aside{},
		starts: map[string]int{}, reopened: map[string]int{}, tried: map[string]bool{}, told: map[string]bool{}, ended: make(chan *task)}
	d.policy.Store(&plan.Policy{})
	return d
}

// admit refuses a run that could only go wrong, before anything is started.
func (d *dispatcher) admit(s *scene) error {
	if err := s.planErrors(); err != nil {
		return err
	}
	inputs := map[string]json.RawMessage{}
	for _, id := range slices.Sorted(maps.Keys(d.opts.Inputs)) {
		value := d.opts.Inputs[id]
		step, err := s.step(id)
		switch {
		case err != nil:
			return err
		case wayOf(step) != byInput:
			return refuse(Usage, "usage", "--input is for a step with `kind: input` and no `run` or `role`", "%s is not an input step", step.ID)
		case !json.Valid(value):
			return refuse(Usage, "bad-value", `give JSON; text needs its own quotes: --input '`+step.ID+`="text"'`, "the value for %s is not JSON", step.ID)
		case step.Status == plan.MarkedDone && !sameJSON(step.Output, value):
			return refuse(Usage, "already-done", "reopen it, and the steps that used it: flow set "+step.ID+" status=todo", "%s is done already, with another value", step.ID)
		}
		inputs[step.ID] = value
	}
	d.opts.Inputs = inputs
	if err := d.site.locate(s); err != nil {
		return err
	}
	return d.joinTeam(s)
}

func (d *dispatcher) open(ctx context.Context) (err error) {
	if d.lock, err = d.takeLock(ctx); err != nil {
		return err
	}
	if d.journal, err = journal.Open(filepath.Join(d.agent.storePath(runFolder), journalFile)); err != nil {
		return errors.Join(err, d.lock.Close())
	}
	return nil
}

// takeLock allows one run at a time in a checkout. The system frees the lock when the process dies.
func (d *dispatcher) takeLock(ctx context.Context) (*flock.Flock, error) {
	dir, err := d.agent.store.Dir(runFolder)
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"), flock.SetPermissions(0o666))
	// A report holds it for a moment, to see whether a run does.
	patience, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err = lock.TryLockContext(patience, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, refuse(Conflict, "running", "`flow report` shows what it is doing; for more steps at once, stop it and give --jobs", "another `flow run` is at work on this plan")
	}
	return lock, err
}

// keepLock puts the lock and the journal back if .flow was deleted under the run, as `git clean -fdx` does.
func (d *dispatcher) keepLock(ctx context.Context) error {
	held, _ := d.lock.Stat()
	if named, err := os.Stat(d.lock.Path()); err == nil && os.SameFile(held, named) {
		return nil
	}
	lock, err := d.takeLock(ctx)
	if err != nil {
		if codeOf(err) == "running" {
			d.ousted = true
		}
		return err
	}
	_ = d.lock.Close()
	d.lock = lock
	return d.journal.Rewrite()
}

// resume clears up after a run that was cut off.
func (d *dispatcher) resume(ctx context.Context) error {
	if err := d.site.recover(ctx, d.agent, d.journal.Steps()); err != nil {
		return err
	}
	err := d.agent.look(ctx, func(s *scene) error {
		for id, standing := range d.journal.Steps() {
			if step := s.plan.Step(id); standing.Asked != "" && step != nil && step.Status == plan.MarkedDone && s.plan.Proven(step) {
				d.record(journal.Record{Kind: journal.Finished, Step: id, Text: "before this run began"})
			}
		}
		for _, call := range d.calls(s) {
			d.told[call.key] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	return d.releaseStrays(ctx)
}

// releaseStrays frees the run's claims that no task has: those of a run that was killed, or of a step that was renamed under its task.
func (d *dispatcher) releaseStrays(ctx context.Context) error {
	held := map[string]*Engine{}
	err := d.agent.peek(ctx, func(s *scene) error {
		table, err := lease.Read(s.claimsPath(), time.Now())
		for id, l := range table {
			for _, e := range []*Engine{d.agent, d.plain} {
				if e.holds(l) && d.share == nil && d.running[id] == nil {
					held[id] = e
				}
			}
		}
		return err
	})
	for id, e := range held {
		if err == nil {
			_, err = e.Release(ctx, id)
		}
	}
	return err
}

// close tidies up, and says where the plan stands. ending is nil if the run has finished it.
func (d *dispatcher) close(ctx context.Context, ending error) (*Outcome, error) {
	if !d.ousted {
		ending = cmp.Or(ending, d.site.recover(ctx, d.agent, nil))
	}
	ending = d.share.leave(ctx, ending)
	out := &Outcome{Finished: ending == nil, Done: orEmpty(d.done), Left: []plan.Reason{}, Outputs: map[string]json.RawMessage{}}
	if view, err := d.survey(ctx); err == nil {
		out.Revision, out.Left, out.Outputs = view.revision, view.left(), view.outputs()
	}
	event, text := "finished", "every step is settled, and every check passes"
	interrupted := errors.Is(ending, context.Canceled)
	if interrupted {
		ending = &Error{Kind: IO, Code: "interrupted", Message: "the run was stopped", Hint: "`flow run` carries on from here", cause: ending}
	}
	if ending != nil {
		event, text = "needs-you", ending.Error()
	}
	if !interrupted {
		d.notify(event, text)
	}
	d.notifying.Wait()
	d.record(journal.Record{Kind: journal.Ended, Text: text})
	spent, lasted := d.journal.Run()
	spent.Seconds = lasted.Seconds()
	out.Cost = costOf(spent)
	return out, typed(ending)
}
