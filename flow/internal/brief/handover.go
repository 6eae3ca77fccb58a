package brief

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// A reviewer's words stay in the entry: what they ask of later steps is in the follow-ups.
func worthPassingOn(h plan.HandOver) bool {
	return h.Summary != "" || len(h.Doubts)+len(h.FollowUps) > 0
}

// handOvers has the newest hand-over of each step that the step works from.
func (w *writer) handOvers(sources []*plan.Step) *list {
	l := &list{name: "hand-overs", title: "What the steps that it needs handed over", what: "hand-overs", where: "`flow entries --kind result --step ID`"}
	for _, step := range sources {
		for _, i := range slices.Backward(w.results.byStep[step.ID]) {
			if m := w.Plan.Memos[i]; worthPassingOn(m.HandOver()) && step.Status == plan.MarkedDone {
				l.add(func(q *quoter) string { return q.entry(m) })
				break
			}
		}
	}
	return l
}

// handOver cuts each part by itself, so that a long summary cannot push the doubts out.
func (q *quoter) handOver(h plan.HandOver, place, path string) (text string) {
	if h.Summary != "" {
		text = "Summary:\n" + q.report(h.Summary, place, path)
	}
	if len(h.Doubts) > 0 {
		text += "Doubts:\n" + q.report("- "+strings.Join(h.Doubts, "\n- "), place, path)
	}
	if len(h.FollowUps) > 0 {
		text += "Follow-ups, which are work for other steps:\n" + q.report("- "+strings.Join(h.FollowUps, "\n- "), place, path)
	}
	return text
}
