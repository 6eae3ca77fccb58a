package checks

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A Job is a step as it was when its checks started.
type Job struct {
	Step      *plan.Step
	Asked     string
	Standards []plan.Item
	Inputs    json.RawMessage
	Elements  []json.RawMessage // of an `each` step
	Output    json.RawMessage
	Proof     plan.Proof
	// Evidence is what the trials showed of the work, if it has a Grade.
	Evidence Evidence
	// ReadsFailure is set when a gate takes a failing run as a result.
	ReadsFailure bool
	// ReviewTerms is set for work that a reviewer judges.
	ReviewTerms string
	// Credit says in the step's entry who did the work, if that was not the caller.
	Credit string
	// HandOver goes into that entry too.
	HandOver plan.HandOver
}

// Command runs a run step's command, once or for each element, and gives the job its output.
func (c *Runner) Command(ctx context.Context, j *Job) ([]Result, error) {
	results, outputs := []Result{}, []json.RawMessage{}
	for _, given := range j.FilesForEach() {
		r, err := c.withFiles(given).Run(ctx, j.Step.ID, plan.Check{Run: j.Step.Run}, j.Step.Timeout, MaxOutputData)
		if err != nil {
			return results, err
		}
		r.OK = r.OK || j.ReadsFailure && !r.broke
		if results, outputs = append(results, r), append(outputs, runOutput(r)); !r.OK {
			break
		}
	}
	j.Output = j.Gather(outputs)
	return results, nil
}

// FilesForEach returns the files for each time that the step's command or worker is started.
func (j *Job) FilesForEach() (all []Files) {
	if j.Step.Each == nil {
		return []Files{{InputsVariable: j.Inputs}}
	}
	for _, element := range j.Elements {
		all = append(all, Files{InputsVariable: j.Inputs, ItemVariable: element})
	}
	return all
}

// Gather builds the step's output from the output of each of those starts.
func (j *Job) Gather(outputs []json.RawMessage) json.RawMessage {
	if j.Step.Each == nil {
		return outputs[0]
	}
	return ToJSON(append([]json.RawMessage{}, outputs...))
}

func runOutput(r Result) json.RawMessage {
	data := bytes.TrimSpace(r.stdout)
	if r.cut || !json.Valid(data) {
		data = []byte("null")
	}
	return fmt.Appendf(nil, `{"ok": %t, "exit": %d, "data": %s}`, r.Exit == 0, r.Exit, data)
}

// DigestStandards changes whenever a standard's command does.
func DigestStandards(standards []plan.Item) string {
	var commands []byte
	for _, standard := range standards {
		for _, command := range standard.Checks {
			commands = append(append(commands, command...), 0)
		}
	}
	return revision.Sum(commands).String()[:16]
}

// Affected returns a job for each other finished step that has checks, and whose watched files touched says that a step's work has changed.
func Affected(p *plan.Plan, by *Job, touched func(watch []string) bool) (jobs []*Job) {
	var states *plan.States
	for _, step := range p.Steps {
		if len(step.Watch) == 0 || len(step.Checks) == 0 || step.Run != "" || step.Status != plan.MarkedDone || !touched(step.Watch) {
			continue
		}
		if states == nil {
			states = p.States(plan.Given{})
		}
		if states.Of(step) == plan.Done {
			jobs = append(jobs, &Job{Step: step, Asked: p.Asked(step), Standards: by.Standards, Inputs: InputsOf(p, states, step)})
		}
	}
	return jobs
}

// All runs a step's checks and the standards', and then those of the steps that its work affects. It stops at the first that fails.
func All(ctx context.Context, c Checker, j *Job, affected []*Job) ([]Result, error) {
	results, err := StepAndStandards(ctx, c, j)
	for _, other := range affected {
		if err == nil && FirstFailure(results) == nil {
			var more []Result
			more, other.Proof.Tests, err = c.Step(ctx, other)
			results = append(results, more...)
		}
	}
	return results, err
}
