package replan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// MostNewSteps is how many steps one turn may add. Nobody reviews more with care.
const MostNewSteps = 50

// Vet keeps the turn's draft from review if it breaks a rule that takes no judgement, and notes what it adds.
// With mayLoosen, one that needs a person goes to them. lacksCheck reports whether a run could not finish a step for want of a check.
func (t *Turn) Vet(v engine.Vetting, mayLoosen bool, lacksCheck func(*plan.Plan, *plan.Step) bool) *engine.Objection {
	causes := t.Causes
	has := func(kind string) bool {
		return slices.ContainsFunc(causes, func(c planning.Cause) bool { return c.Kind == kind })
	}
	added := slices.DeleteFunc(slices.Clone(v.After.Steps), func(s *plan.Step) bool { return v.Before.Step(s.ID) != nil })
	if len(added) > MostNewSteps {
		return &engine.Objection{Why: fmt.Sprintf("it adds %d steps, and one turn may add %d", len(added), MostNewSteps)}
	}
	for _, s := range added {
		if has(planning.Stuck) {
			t.Added = append(t.Added, s.ID)
		}
	}
	if i := slices.IndexFunc(v.Effects, func(e plan.Effect) bool { return e.Class == plan.ProtectedClass }); i >= 0 && !mayLoosen {
		return &engine.Objection{Why: "it changes what only a person may: " + v.Effects[i].File + ": " + v.Effects[i].Text}
	}
	if why := unfinished(causes, v, added, lacksCheck); why != "" {
		return &engine.Objection{Why: why, Keep: true}
	} else if has(planning.Goal) && v.Asked {
		return &engine.Objection{Why: "the answers to its questions come first", Keep: true}
	}
	return nil
}

func unfinished(causes []planning.Cause, v engine.Vetting, added []*plan.Step, lacksCheck func(*plan.Plan, *plan.Step) bool) string {
	if len(v.Errors) > 0 {
		var lines []string
		for _, e := range v.Errors[:min(len(v.Errors), 20)] {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message))
		}
		return "it adds " + words.Plural(len(v.Errors), "error") + ": " + strings.Join(lines, "; ")
	}
	if i := slices.IndexFunc(added, func(s *plan.Step) bool { return lacksCheck(v.After, s) }); i >= 0 {
		return added[i].ID + " has no check, and the plan asks for more evidence than a review; give it a check, or write `evidence: reviewed` in it"
	}
	requirements := v.After.States(plan.Given{}).Requirements()
	changesGoal := slices.ContainsFunc(v.Effects, func(e plan.Effect) bool { return plan.RoleOf(e.File) == plan.GoalFile })
	for _, c := range causes {
		switch c.Kind {
		case planning.Goal:
			if len(requirements) == 0 || len(added) == 0 {
				return "a first plan needs requirements in GOAL.md, such as `- R1: …`, and steps that serve them"
			}
		case planning.Said:
			if changesGoal && v.After.Claimants()[c.Of] == nil {
				return "no requirement or decision mentions " + c.Of
			}
		case planning.Rejected:
			if len(added) > 0 && slices.ContainsFunc(requirements, func(r plan.Requirement) bool { return r.ID == c.Of && r.Verdict == plan.Rejected }) {
				return "none of its steps says `serves: [" + c.Of + "]`, so that would stay rejected"
			}
		case planning.Unserved:
			ids := strings.Fields(c.Of)
			served := slices.ContainsFunc(requirements, func(r plan.Requirement) bool { return r.Done+r.Archived+r.Open > 0 && slices.Contains(ids, r.ID) })
			if !served && slices.ContainsFunc(added, func(s *plan.Step) bool {
				return !slices.ContainsFunc(causes, planning.Cause{Kind: planning.Stuck, Of: s.Parent.ID}.Is)
			}) {
				return "it adds steps, and still " + c.Describe() + "; those come first"
			}
		}
	}
	return ""
}
