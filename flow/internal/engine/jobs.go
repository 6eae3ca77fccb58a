package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
)

// newJob returns the job also when only its elements are missing.
func (tx *planTx) newJob(step *plan.Step, states *plan.States) (j *checks.Job, err error) {
	j = &checks.Job{Step: step, Asked: tx.plan.Asked(step), Inputs: checks.InputsOf(tx.plan, states, step), ReadsFailure: tx.plan.ReadsFailure(step)}
	if j.Standards, err = tx.standards(); err != nil {
		return nil, err
	}
	if step.Each != nil {
		j.Elements, err = elementsOf(tx.plan, states, step)
	}
	return j, err
}

// elementsOf returns the array that an `each` step goes through. A source that was skipped or dropped has none.
func elementsOf(p *plan.Plan, states *plan.States, step *plan.Step) ([]json.RawMessage, error) {
	source, err := FindStep(p, step.Each.Step)
	switch {
	case err != nil:
		return nil, err
	case !states.Of(source).Settled():
		return nil, fault.New(fault.NotAllowed, fault.NotReady, "finish that first, and list it under needs", "%s runs for each element in the output of %s, which is %s", step.ID, source.ID, states.Of(source))
	case states.Of(source) != plan.Done:
		return nil, nil
	}
	var output any
	decoder := json.NewDecoder(bytes.NewReader(source.Output))
	decoder.UseNumber()
	_ = decoder.Decode(&output) // no output is no array
	field, _ := gates.Field(output, step.Each.Field)
	array, isArray := field.([]any)
	if !isArray {
		return nil, fault.New(fault.Invalid, fault.MissingOutput, phrase.Of("fix `each`, or reopen %s and give it an array; a run step's own JSON is under data", source.ID),
			"%s runs for each element of %s, but that is not an array", step.ID, step.Each)
	}
	elements := make([]json.RawMessage, len(array))
	for i, element := range array {
		elements[i] = checks.ToJSON(element)
	}
	return elements, nil
}

// standardsToRun refuses standards that cannot be read, since their checks would be passed over.
func (tx *planTx) standardsToRun() ([]plan.Item, error) {
	for _, f := range slices.Concat(tx.plan.Inherited(plan.StandardsFile), tx.plan.Files) {
		if plan.RoleOf(path.Base(f.Path)) != plan.StandardsFile {
			continue
		}
		if errs := tx.errorsIn(f.Path); len(errs) > 0 {
			return nil, fault.With(fault.New(fault.Invalid, fault.InvalidPlan, "fix them first, or ask a person to", "%s has errors, so its checks cannot be trusted", f.Path), errs)
		}
	}
	return tx.plan.Items(plan.StandardsFile), nil
}

// unchanged returns the job's step as it is now, if the checks that ran are still the ones that count.
func (tx *planTx) unchanged(j *checks.Job) (*plan.Step, error) {
	step := tx.plan.Step(j.Step.ID)
	if step == nil || tx.plan.Asked(step) != j.Asked || step.Round != j.Step.Round || !slices.Equal(step.Watch, j.Step.Watch) ||
		checks.DigestStandards(tx.plan.Items(plan.StandardsFile)) != checks.DigestStandards(j.Standards) || j.ReviewTerms != "" && j.ReviewTerms != tx.reviewTerms() {
		return nil, fault.New(fault.Conflict, fault.Stale, phrase.Of("read it again with `{flow show %s}`, then run the command again", j.Step.ID), "stale: %s, or a rule for it, changed while its checks ran", j.Step.ID)
	}
	return step, nil
}

// runner runs commands in the project's folder. It sends their output to log, and to stream if that is not nil.
func (e scope) runner(stream, log io.Writer) *checks.Runner {
	r := checks.NewRunner(e.workDir(), stream, log)
	// A command that calls flow must not pass for a person when an agent started it.
	if e.actor.Agent {
		r.Env, r.Launch = []string{"FLOW_AGENT=" + e.actor.Name}, e.launch
	}
	return r
}

// reviewTerms digests the rules, other than the step, that work is reviewed against, and who reviews it. If they change, an approval is void.
func (tx *planTx) reviewTerms() string {
	var standards plan.Sum
	if f := tx.plan.Document(plan.StandardsFile); f != nil {
		standards = f.Text
	}
	policy := tx.plan.Policy()
	terms := fmt.Sprintf("%q %x %q %q", tx.mustNots(), standards, policy.Panel(), policy.Need)
	for _, f := range tx.plan.Inherited(plan.StandardsFile) {
		terms += fmt.Sprintf(" %x", f.Text)
	}
	return words.ShortSum(terms)
}

// checks returns what runs the checks: c, unless a run has them run elsewhere.
func (e *Engine) checks(c *checks.Runner) checks.Checker {
	if e.checker != nil {
		return e.checker(c.Output())
	}
	return c
}
