package dispatch

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/plan"
)

// A Remark is something that an entry says. `flow show` has all of the entry.
type Remark struct {
	Step   string `json:"step,omitempty"`
	Entry  string `json:"entry"`
	Author string `json:"author"`
	Text   string `json:"text"`
}

func remark(m *plan.Memo, text string) Remark { return Remark{m.About, m.ID, m.Author, text} }

// lastFinishes returns, for each step, the result that tells of its newest finish.
func lastFinishes(p *plan.Plan) map[string]*plan.Memo {
	finishes := map[string]*plan.Memo{}
	for _, m := range p.Memos {
		if m.Kind == plan.Result && strings.HasPrefix(m.Text, "Finished") {
			finishes[m.About] = m
		}
	}
	return finishes
}

// finishedIn returns a test for the steps whose newest finish is in a period.
func finishedIn(in period, p *plan.Plan) func(id string) bool {
	finishes := lastFinishes(p)
	return func(id string) bool {
		if m := finishes[id]; m != nil {
			return in.has(m)
		}
		proof := p.Step(id).Proof
		return proof != nil && in.hasTime(proof.At)
	}
}

// leftOutOfReport reports whether an entry no longer stands. A result stays if it was an agent that took it back, since it holds the doubts.
func leftOutOfReport(m *plan.Memo) bool {
	counts := func(by *plan.Memo) bool { return by != nil && (!by.Agent || m.Kind != plan.Result) }
	return counts(m.RetractedBy) || counts(m.SupersededBy)
}

// addEntries fills in what workers have handed over, and what was decided or reopened. It follows [Account.addCosts].
func (a *Account) addEntries(p *plan.Plan, states *plan.States, in period, last []journal.Record) {
	finishes, isNew := lastFinishes(p), map[string]*FinishedStep{}
	for i := range a.New {
		isNew[a.New[i].ID] = &a.New[i]
	}
	recent := in.has
	if !in.narrowed {
		recent = func(m *plan.Memo) bool { return last != nil && period{since: last[0].Time}.has(m) }
	}
	for _, m := range slices.Backward(p.Memos) {
		step := p.Step(m.About)
		switch {
		case leftOutOfReport(m):
			continue
		case m.Kind == plan.Decision && m.Agent:
			if recent(m) {
				a.Decisions = append(a.Decisions, remark(m, m.Text))
			}
		case m.Kind != plan.Result || step == nil:
			continue
		case strings.HasPrefix(m.Text, "Reopened: "):
			if recent(m) {
				a.Reopened = append(a.Reopened, remark(m, strings.TrimPrefix(m.Text, "Reopened: ")))
			}
		case m != finishes[step.ID] || step.Status != plan.MarkedDone || in.narrowed && !in.has(m):
			continue
		default:
			// One that waits for a person's tick is news once more, when it is done.
			if a.addHandOver(m, isNew[step.ID]); states.Of(step) == plan.Blocked {
				continue
			}
		}
		if in.shown != nil {
			in.shown[m.ID] = true
		}
	}
}

// addArchived adds the news of steps that were archived before anyone had read it.
func (a *Account) addArchived(p *plan.Plan, in period, records []journal.Record, isNew func(id string) bool) error {
	// Archives can be large, so they stay closed for a page that follows a run.
	if a.Archived, _ = p.Archived(); !in.narrowed && in.shown == nil {
		return nil
	}
	u, err := p.Unpack()
	if u == nil {
		return err
	}
	if in.narrowed {
		isNew = finishedIn(in, u.Plan)
	}
	whole, states := &Account{}, u.States(plan.Given{})
	whole.addCosts(u.Plan, states, records, records, func(id string) bool { return p.Step(id) == nil && isNew(id) }, isNew)
	whole.addEntries(u.Plan, states, in, lastRun(records))
	var ids []string
	told := map[string]bool{}
	for _, step := range whole.New {
		ids, told[step.ID] = append(ids, step.ID), true
	}
	add := func(to, from []Remark) []Remark {
		return append(to, slices.DeleteFunc(from, func(r Remark) bool { return !told[r.Step] })...)
	}
	a.New, a.Weak = append(a.New, whole.New...), append(a.Weak, weakFinishes(u.Plan, ids)...)
	a.Doubts, a.Objections = add(a.Doubts, whole.Doubts), add(a.Objections, whole.Objections)
	a.FollowUps, a.Reopened = add(a.FollowUps, whole.FollowUps), add(a.Reopened, whole.Reopened)
	return nil
}

// addHandOver takes a finish's doubts, and more if its step is new.
func (a *Account) addHandOver(m *plan.Memo, step *FinishedStep) {
	h := m.HandOver()
	for _, doubt := range h.Doubts {
		a.Doubts = append(a.Doubts, remark(m, doubt))
	}
	for _, review := range h.Reviews {
		if !review.Approve {
			a.Objections = append(a.Objections, Remark{m.About, m.ID, review.Reviewer, review.Text})
		}
	}
	if step == nil {
		return
	}
	step.Summary, step.Files = h.Summary, h.Files
	for _, followUp := range h.FollowUps {
		a.FollowUps = append(a.FollowUps, remark(m, followUp))
	}
}
