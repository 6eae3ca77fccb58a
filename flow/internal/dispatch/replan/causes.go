package replan

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/plan"
)

// A History is the planner's turns so far, and the run's questions.
type History struct {
	plan *plan.Plan
	fate func(draft string) engine.DraftFate
	// records are both, oldest first.
	records []record
}

type record struct {
	*Turn
	question *plan.Memo // or nil
}

// Read finds the history in a plan's entries. fate says what has become of a draft.
func Read(p *plan.Plan, fate func(draft string) engine.DraftFate) *History {
	h := &History{plan: p, fate: fate}
	for _, m := range p.Memos {
		if m.Author != engine.RunName {
			continue
		}
		if t := parse(m); t != nil && m.Kind == plan.Question {
			h.records = append(h.records, record{t, m})
		} else if t != nil {
			h.records = append(h.records, record{Turn: t})
		}
	}
	return h
}

// Causes returns all that the plan shows. Only the journal knows of steps that are stuck.
func (h *History) Causes(states *plan.States, requirements []plan.Requirement) (causes []planning.Cause) {
	if len(requirements) == 0 && !h.plan.HasSteps() {
		causes = append(causes, planning.Cause{Kind: planning.Goal})
	}
	if said := h.plan.Items(plan.VoiceFile); len(said) > 0 {
		claimants := h.plan.Claimants()
		for _, v := range said {
			// A decision claims the words at once, though the steps that went with it may yet be rejected.
			if c := (planning.Cause{Kind: planning.Said, Of: v.ID}); claimants[v.ID] == nil || h.isUnfinished(h.last(c)) && !h.isSettled(c) {
				causes = append(causes, c)
			}
		}
	}
	var unserved []string
	for _, r := range requirements {
		if r.Verdict == plan.Rejected {
			causes = append(causes, planning.Cause{Kind: planning.Rejected, Of: r.ID, Entry: states.VerdictOn(r).ID})
		} else if r.LacksSteps() {
			unserved = append(unserved, r.ID)
		}
	}
	if unserved != nil {
		causes = append(causes, planning.Cause{Kind: planning.Unserved, Of: strings.Join(unserved, " ")})
	}
	return causes
}

// isSettled reports whether the run has given up on a cause, and its question has since come to need no answer.
func (h *History) isSettled(c planning.Cause) bool {
	for _, r := range slices.Backward(h.records) {
		if r.concerns(c) {
			return r.question != nil && (r.question.Settled || r.question.SupersededBy != nil)
		}
	}
	return false
}

func (h *History) isUnfinished(t *Turn) bool {
	switch {
	case t == nil:
		return false
	case t.Failed || t.Returned+t.Refused != "" || t.Asked != nil:
		return true
	case t.Draft == "":
		return false
	}
	state := h.fate(t.Draft).State
	return state != engine.DraftCommitted && state != engine.DraftDiscarded
}

// FollowUps returns the results whose follow-ups the planner is yet to deal with, oldest first.
func (h *History) FollowUps() (results []*plan.Memo) {
	seen, isLast := "", true
	for _, r := range slices.Backward(h.records) {
		i := slices.IndexFunc(r.Causes, planning.Cause{Kind: planning.FollowUps}.Is)
		if i < 0 || r.question != nil {
			continue
		}
		dealtWith := !r.Failed && r.Returned+r.Refused == "" && r.Asked == nil
		if dealtWith && r.Draft != "" {
			// The draft of an earlier turn was discarded for the next one's, and that of the last by a person.
			state := h.fate(r.Draft).State
			dealtWith = state == engine.DraftCommitted || state == engine.DraftDiscarded && isLast
		}
		if isLast = false; dealtWith {
			seen = r.Causes[i].Entry
			break
		}
	}
	for _, m := range slices.Backward(h.plan.Memos) {
		if m.ID == seen {
			break
		} else if m.Kind == plan.Result && m.Current() && m.HandOver().FollowUps != nil {
			results = append(results, m)
		}
	}
	slices.Reverse(results)
	return results
}

// Obsolete returns the run's questions about the whole plan for which no cause is left. Once closed, they stay so if it comes back.
func (h *History) Obsolete(holds func(planning.Cause) bool) (ids []string) {
	for _, r := range h.records {
		if q := r.question; q != nil && q.AnsweredBy == nil && q.About == "" && (q.Settled || q.Open() && !slices.ContainsFunc(r.Causes, holds)) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

// Needless returns the planner's open drafts for rejected or unserved requirements that a person has seen to meanwhile.
func (h *History) Needless(causes []planning.Cause) (drafts []string) {
	for _, r := range h.records {
		mayMatter := slices.ContainsFunc(r.Causes, func(c planning.Cause) bool { return c.Kind != planning.Rejected && c.Kind != planning.Unserved })
		if r.Draft == "" || mayMatter || slices.ContainsFunc(causes, r.covers) {
			continue
		}
		if state := h.fate(r.Draft).State; state != engine.DraftCommitted && state != engine.DraftDiscarded {
			drafts = append(drafts, r.Draft)
		}
	}
	return drafts
}

// Question returns the id of the run's open question about a cause, or "".
func (h *History) Question(c planning.Cause) string {
	for _, r := range h.records {
		if r.question != nil && r.question.Open() && r.concerns(c) {
			return r.ID
		}
	}
	return ""
}

func (h *History) last(c planning.Cause) *Turn {
	for _, r := range slices.Backward(h.records) {
		if r.question == nil && r.covers(c) {
			return r.Turn
		}
	}
	return nil
}
