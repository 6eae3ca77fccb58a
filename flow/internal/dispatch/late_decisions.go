package dispatch

import (
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// personsDecisions returns what people have decided for a step, the steps before it and the whole plan, oldest first,
// and a digest of that. It leaves out an answer to the run's own question, which only lets a step go on,
// and one to the worker on an element of an `each` step, which is no reason to do the other elements again.
func personsDecisions(p *plan.Plan, step *plan.Step) (decisions []*plan.Memo, digest string) {
	var concerns map[string]bool
	var ids []string
	for _, m := range p.Memos {
		if m.Agent || !m.Current() {
			continue
		}
		said := m.Kind == plan.Decision || m.Kind == plan.Answer
		if target := p.Memo(m.Ref); target != nil && m.Kind == plan.Answer {
			said = target.Author != engine.RunName && (step.Each == nil || m.About != step.ID)
		} else if target != nil && target.Kind == plan.Decision {
			said = true // withdrawing one is a decision too
		}
		if !said {
			continue
		}
		if concerns == nil {
			concerns = map[string]bool{"": true, step.ID: true}
			for _, earlier := range p.Earlier(step) {
				concerns[earlier.ID] = true
			}
		}
		if concerns[m.About] {
			decisions, ids = append(decisions, m), append(ids, m.ID)
		}
	}
	slices.Sort(ids) // compacting the log can change their order
	return decisions, words.ShortSum(strings.Join(ids, " "))
}

// lateDecision returns the work to its implementer, at no cost, if a person has decided something since it was briefed.
func (t *task) lateDecision(p *plan.Plan) *roundFailure {
	briefed, step := t.progress().Briefed, p.Step(t.key)
	if briefed == nil || briefed.Decisions == "" || step == nil {
		return nil
	}
	decisions, digest := personsDecisions(p, step)
	if digest == briefed.Decisions {
		return nil
	}
	back := &roundFailure{Free: true, Text: "a person has decided something since the work began",
		Detail: "Hold the work against the decisions in the brief, and change what they rule out. If it meets them already, change nothing."}
	for _, m := range decisions {
		// An entry's time is only to the second, and the brief is a moment older than its record.
		if at, _ := time.Parse(time.RFC3339, m.Time); briefed.Time.Sub(at) < 3*time.Second {
			back.Detail += "\n\n" + m.ID + ", " + string(m.Kind) + " by " + m.Author + ":\n" + m.Text
		}
	}
	return back
}
