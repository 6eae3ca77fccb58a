package flow

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/flow/flow/flow/plan"
)

// DoneOptions go with finishing a step.
type DoneOptions struct {
	// Output is the step's result, any JSON value.
	Output json.RawMessage
	// Stream receives what the checks print, as they print it.
	Stream io.Writer
}

// An Attempt is what came of trying to finish a step.
type Attempt struct {
	// Draft is nil if a check failed, since nothing is proposed then.
	*Draft
	Checks []CheckResult `json:"checks"`
	// Log is the path of the checks' whole output.
	Log string `json:"log,omitempty"`
}

// A job is a step as it was when its checks started.
type job struct {
	step      *plan.Step
	asked     string
	standards []plan.Item
	inputs    json.RawMessage
	elements  []json.RawMessage // of an `each` step
	output    json.RawMessage
	proof     plan.Proof
	renewer   renewer
	// readsFailure is set when a gate takes a failing run as a result.
	readsFailure bool
	// terms is set for work that a reviewer judges.
	terms string
	// credit says in the step's entry who did the work, if that was not the caller.
	credit string
}

// Done finishes a step that is ready, outdated or claimed by the caller, and has every box ticked. It runs the
// step's command and checks and the standards' checks, and writes the proof if the step is still what it was.
func (e *Engine) Done(ctx context.Context, id string, opts DoneOptions) (*Attempt, error) {
	if opts.Output != nil && !json.Valid(opts.Output) {
		return nil, refuse(Usage, "bad-value", `give JSON, such as '{"ok": true}'; text needs its own quotes: '"text"'`, "the output is not JSON")
	}
	var j *job
	if err := e.lookAfter(ctx, beforeFinish(id), func(s *scene) (err error) {
		j, err = s.startJob(id, opts.Output)
		return err
	}); err != nil {
		return nil, err
	}
	attempt := &Attempt{Checks: []CheckResult{}}
	stop := j.renewer.keep(ctx)
	blocked, err := e.work(ctx, j, attempt, opts.Stream)
	if stop(); err != nil {
		return attempt, typed(err)
	}
	message := "finish " + j.step.ID
	if blocked != nil {
		message = "block " + j.step.ID
	}
	var ending error
	attempt.Draft, err = e.shortcut(ctx, message, func(ed *edit) (err error) {
		ending, err = ed.finish(j, blocked)
		return err
	})
	if err == nil {
		err = ending
	}
	return attempt, err
}

// finishable returns a step if the caller may finish it now.
func (s *scene) finishable(id string) (*plan.Step, error) {
	states, table, err := s.states(plan.Given{})
	if err != nil {
		return nil, err
	}
	step, err := s.available(states, table, id)
	if err != nil {
		return nil, err
	}
	if s.actor.Agent {
		if err := s.mustBeConfirmed(step.ID); err != nil {
			return nil, err
		}
	}
	if open := s.openBoxes(step); open != nil {
		return nil, refuse(Invalid, "open-boxes", "do what each asks, then tick it; if one cannot be done, say so with `flow ask`", "%s is not finished: not all its boxes are ticked", step.ID).with(open)
	}
	return step, nil
}

func (s *scene) startJob(id string, output json.RawMessage) (*job, error) {
	step, err := s.finishable(id)
	if err != nil {
		return nil, err
	}
	j, err := s.newJob(step, s.plan.States(plan.Given{}))
	// Someone who does an `each` step by hand reads the array for themselves.
	if err != nil && (j == nil || step.Run != "") {
		return nil, err
	}
	if j.output = output; step.Run == "" {
		return j, s.mustFeedGates(j)
	}
	if output != nil {
		return nil, refuse(Usage, "usage", "leave out --output", "%s is a run step, and its output comes from its command", step.ID)
	}
	return j, nil
}

// newJob returns the job also when only its elements are missing.
func (s *scene) newJob(step *plan.Step, states *plan.States) (j *job, err error) {
	j = &job{step: step, asked: s.plan.Asked(step), inputs: inputsOf(s.plan, states, step), renewer: s.renewer(), readsFailure: s.plan.ReadsFailure(step)}
	if j.standards, err = s.standardsToRun(); err != nil {
		return nil, err
	}
	if step.Each != nil {
		j.elements, err = elementsOf(s.plan, states, step)
	}
	return j, err
}

func (s *scene) openBoxes(step *plan.Step) (open []plan.Diagnostic) {
	for i, box := range step.Boxes {
		if !box.Ticked {
			open = append(open, failure("open-box", step.Path, box.Pos, fmt.Sprintf("when it is true: flow tick %s %d", step.ID, i+1), "this box is not ticked"))
		}
	}
	if open == nil {
		return nil
	}
	return quoteSource(open, s.read)
}

func (s *scene) mustFeedGates(j *job) error {
	output := j.output
	if output == nil {
		output = j.step.Output
	}
	gate, need := s.plan.Unread(j.step, output)
	if gate == nil {
		return nil
	}
	what, hint := "an output", "give it: flow done "+j.step.ID+" --output true"
	if need.Field != "" {
		what, hint = fmt.Sprintf("the output field %q", need.Field), "give --output a JSON object that has that field"
	}
	if j.step.Run != "" {
		hint = "a run step's output is {ok, exit, data}, where data is what it prints if that is JSON of at most 64 KiB"
	}
	return refuse(Invalid, "missing-output", hint, "%s cannot finish without %s, which the gate %s reads", j.step.ID, what, gate.ID)
}

// work runs the step's commands. It returns the result of a run that failed with no gate to read it.
func (e *Engine) work(ctx context.Context, j *job, attempt *Attempt, stream io.Writer) (blocked *CheckResult, err error) {
	c := e.checker(stream, io.Discard)
	if j.step.Checked() || slices.ContainsFunc(j.standards, func(s plan.Item) bool { return len(s.Checks) > 0 }) {
		log, err := e.openLog(j.step.ID)
		if err != nil {
			return nil, err
		}
		defer log.Close()
		defer func() { _ = log.end(firstFailure(attempt.Checks)) }()
		c, attempt.Log = e.checker(stream, log), log.path()
	}
	failed := func() error {
		return refuse(Invalid, "check-failed", "mend the work, not the check, and run `flow done "+j.step.ID+"` again; the whole output is in "+attempt.Log,
			"%s is not done: %s", j.step.ID, firstFailure(attempt.Checks).failure())
	}
	if j.step.Run != "" {
		if attempt.Checks, err = c.perform(ctx, j); err != nil {
			return nil, err
		}
		if r := firstFailure(attempt.Checks); r != nil && r.broke {
			return nil, failed()
		} else if r != nil {
			return r, nil
		}
	}
	// The files are digested first, so that the proof cannot cover a change that the checks did not see.
	if len(j.step.Watch) > 0 {
		if err := e.peek(ctx, func(s *scene) (err error) {
			j.proof.Watched, err = s.projectOnDisk().watched(j.step)
			return err
		}); err != nil {
			return nil, err
		}
	}
	results, err := c.prove(ctx, j)
	if attempt.Checks = append(attempt.Checks, results...); err == nil && firstFailure(results) != nil {
		err = failed()
	}
	return nil, err
}

// perform runs a run step's command, once or for each element, and gives the job its output.
func (c *checker) perform(ctx context.Context, j *job) ([]CheckResult, error) {
	results, outputs := []CheckResult{}, []json.RawMessage{}
	for _, given := range j.handouts() {
		r, err := c.giving(given).run(ctx, j.step.ID, plan.Check{Run: j.step.Run}, j.step.Timeout, maxRunData)
		if err != nil {
			return results, err
		}
		r.OK = r.OK || j.readsFailure && !r.broke
		if results, outputs = append(results, r), append(outputs, runOutput(r)); !r.OK {
			break
		}
	}
	j.output = j.gather(outputs)
	return results, nil
}

// handouts returns the files for each time that the step's command or worker is started.
func (j *job) handouts() (all []handout) {
	if j.step.Each == nil {
		return []handout{{inputsVariable: j.inputs}}
	}
	for _, element := range j.elements {
		all = append(all, handout{inputsVariable: j.inputs, itemVariable: element})
	}
	return all
}

// gather makes the step's output of what each of those gave.
func (j *job) gather(outputs []json.RawMessage) json.RawMessage {
	if j.step.Each == nil {
		return outputs[0]
	}
	return toJSON(orEmpty(outputs))
}

func runOutput(r CheckResult) json.RawMessage {
	data := bytes.TrimSpace(r.stdout)
	if r.cut || !json.Valid(data) {
		data = []byte("null")
	}
	return fmt.Appendf(nil, `{"ok": %t, "exit": %d, "data": %s}`, r.Exit == 0, r.Exit, data)
}
