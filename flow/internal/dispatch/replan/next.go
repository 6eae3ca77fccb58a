package replan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/planning"
)

// An Action is what a run does about a cause.
type Action int

// The actions.
const (
	Start  Action = iota // start the planner
	Later                // start it once there is nothing else to do: it has left this for later
	Wait                 // for the Question, or the Draft
	GiveUp               // ask a person
)

// A Decision is an action, with what it rests on.
type Decision struct {
	planning.Cause
	Action Action
	// Question or Draft is what to wait for.
	Question, Draft string
	// Last is the last turn for the cause, or nil, and Fate is that of its draft.
	Last *Turn
	Fate engine.DraftFate
	// Turns are those since a person last had a say, oldest first.
	Turns []*Turn
	// Helped is set if the last turn changed the plan, or got a person's answer.
	Helped bool
	// Fresh is set if a person has answered the planner, rejected its draft, or rejected the result themselves.
	Fresh bool
	// Heard is set if a person has ever had such a say, or answered the run about it. They may have asked for a loosening.
	Heard bool
}

// Next decides what to do about a cause. limit is how many turns it may have.
func (h *History) Next(c planning.Cause, limit int) Decision {
	d := Decision{Cause: c, Question: h.Question(c), Last: h.last(c)}
	d.Turns, d.Heard = h.turnsSincePerson(c)
	last := cmp.Or(d.Last, &Turn{})
	if d.Question != "" {
		d.Action = Wait
		return d
	}
	answered := false
	for _, id := range last.Asked {
		if m := h.plan.Memo(id); m != nil && m.Open() {
			d.Action, d.Question = Wait, id
			return d
		} else if m != nil && m.Answer() != nil {
			answered = true
		}
	}
	if last.Draft != "" {
		d.Fate = h.fate(last.Draft)
	}
	if d.Fate.State == engine.DraftPending || d.Fate.State == engine.DraftApproved {
		d.Action, d.Draft = Wait, last.Draft
		return d
	}
	changed := d.Fate.State == engine.DraftCommitted || last.Committed || last.Decided && c.Kind == planning.Stuck
	failed := last.Failed || last.Returned+last.Refused != "" || last.Draft != "" && d.Fate.State != engine.DraftCommitted
	verdict := h.plan.Memo(c.Entry)
	d.Helped = (changed || answered) && !failed
	if d.Fresh = answered || d.Fate.ByPerson || c.Kind == planning.Rejected && !verdict.Agent && !slices.Contains(last.Causes, c); d.Fresh {
		d.Turns, d.Heard = nil, true
		return d
	}
	switch {
	case len(d.Turns) >= limit:
		d.Action = GiveUp
	case failed:
	case !changed && d.Turns != nil && slices.Contains(last.Causes, c):
		d.Action = GiveUp
	case changed && c.Kind == planning.Unserved && last.knewOf(c):
		d.Action = Later
	}
	return d
}

func (h *History) turnsSincePerson(c planning.Cause) (turns []*Turn, heard bool) {
	origin := h.origins()
	same := func(was planning.Cause) bool {
		return was.Is(c) || was.Kind == planning.Stuck && c.Kind == planning.Stuck && cmp.Or(origin[was.Of], was.Of) == cmp.Or(origin[c.Of], c.Of)
	}
	for _, r := range h.records {
		if !slices.ContainsFunc(r.Causes, same) {
			continue
		}
		if r.Fresh || r.question != nil && r.question.Answer() != nil {
			turns, heard = nil, true
		}
		if r.question == nil && !r.CutOff {
			turns = append(turns, r.Turn)
		}
	}
	return turns, heard
}

// origins gives, for each step that was added for a stuck one, the step that was stuck first.
func (h *History) origins() map[string]string {
	origin := map[string]string{}
	for _, r := range h.records {
		if i := slices.IndexFunc(r.Causes, func(c planning.Cause) bool { return c.Kind == planning.Stuck }); i >= 0 {
			for _, id := range r.Added {
				origin[id] = cmp.Or(origin[r.Causes[i].Of], r.Causes[i].Of)
			}
		}
	}
	return origin
}

// knewOf reports whether the turn was for all of some unserved requirements.
func (t *Turn) knewOf(unserved planning.Cause) bool {
	return slices.ContainsFunc(t.Causes, func(was planning.Cause) bool {
		known := strings.Fields(was.Of)
		return was.Kind == planning.Goal || was.Kind == planning.Unserved && !slices.ContainsFunc(strings.Fields(unserved.Of), func(id string) bool { return !slices.Contains(known, id) })
	})
}
