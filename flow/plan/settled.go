package plan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/planning"
)

// settleQuestions finds the questions of runs whose cause is gone. Nothing is written, so it holds however
// the plan was changed, and a question is open again if that change is taken back.
func (p *Plan) settleQuestions() {
	var open []*Memo
	for _, m := range p.Memos {
		if m.Open() && (m.Author == planning.Author || p.askedByWorker(m)) {
			open = append(open, m)
		}
	}
	// In a broken plan, a step or a requirement may only seem to be gone.
	if open == nil || slices.ContainsFunc(p.Diagnostics, func(d Diagnostic) bool { return d.Blocks(Working) }) {
		return
	}
	st := p.States(Given{})
	requirements := st.Requirements()
	for _, m := range open {
		switch causes, _ := planning.Parse(m.Source); {
		case m.Author != planning.Author:
			// A worker may well ask about a step that is done.
			m.Settled = p.Step(m.About) == nil || st.Of(p.Step(m.About)) == Dropped
		case m.About != "":
			m.Settled = !st.leftToDo(m.About)
		case causes != nil:
			m.Settled = !slices.ContainsFunc(causes, func(c planning.Cause) bool { return st.holds(c, m, requirements) })
		}
	}
}

// askedByWorker leaves the planner out, which may ask whether to bring a dropped step back.
func (p *Plan) askedByWorker(question *Memo) bool {
	policy := p.Policy()
	return question.Agent && question.About != "" && policy.Role(question.Author) != nil && question.Author != policy.Run.Planner
}

func (st *States) leftToDo(id string) bool {
	s := st.plan.Step(id)
	return s != nil && !st.Of(s).Settled()
}

// holds reports whether one of a question's causes is still there.
func (st *States) holds(c planning.Cause, question *Memo, requirements []Requirement) bool {
	p, ids := st.plan, strings.Fields(c.Of)
	anyOfThem := func(is func(Requirement) bool) bool {
		return slices.ContainsFunc(requirements, func(r Requirement) bool { return (r.ID == c.Of || slices.Contains(ids, r.ID)) && is(r) })
	}
	switch c.Kind {
	case planning.Goal:
		return len(requirements) == 0 && !p.HasSteps()
	case planning.Said:
		// An agent's decision claims the words at once, though the steps that went with it may never come.
		return p.Item(c.Of) != nil && !slices.ContainsFunc(p.Claimants()[c.Of], func(id string) bool { return p.Memo(id) == nil || !p.Memo(id).Agent })
	case planning.Unserved:
		return anyOfThem(Requirement.LacksSteps)
	case planning.Rejected:
		return anyOfThem(func(r Requirement) bool { return r.Verdict == Rejected })
	case planning.Stuck:
		return st.leftToDo(c.Of)
	case planning.NoVerdict:
		return p.Policy().Run.Judge != "" && anyOfThem(func(r Requirement) bool {
			verdict := st.VerdictOn(r)
			return r.ReadyToJudge() && (verdict == nil || verdict.Agent || verdict.Time < question.Time)
		})
	}
	return true
}
