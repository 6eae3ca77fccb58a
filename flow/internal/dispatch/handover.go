package dispatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/plan"
)

// keepHandOver records a worker's last words, and the files that it left in the folder evidence.
// What a later round leaves unsaid stands from the round before, and the elements of an `each` step add up.
func (t *task) keepHandOver(lastWords, evidence string, element int) {
	h, was, leftOut := role.ReadHandOver(lastWords), t.progress().HandOver, ""
	if h.Files, leftOut = t.keepFiles(evidence, t.key); leftOut != "" {
		t.report(journal.Record{Kind: journal.Note, Text: leftOut})
	}
	if h.Summary == "" && h.Doubts == nil && h.FollowUps == nil && h.Files == nil {
		return
	}
	if element > 0 {
		const mostSummary, mostItems = 32 << 10, 100
		if len(was.Summary) < mostSummary {
			was.Summary = strings.TrimSpace(was.Summary + "\n\n" + h.Summary)
		}
		add := func(old, more []string) []string {
			all := union(old, more)
			return all[:min(len(all), mostItems)]
		}
		h = plan.HandOver{Summary: was.Summary, Doubts: add(was.Doubts, h.Doubts), FollowUps: add(was.FollowUps, h.FollowUps), Files: add(was.Files, h.Files)}
	}
	or := func(now, before []string) []string {
		if now == nil {
			return before
		}
		return now
	}
	t.report(journal.Record{Kind: journal.HandedOver, Role: t.roles.implementer.Name, HandOver: &plan.HandOver{
		Summary: cmp.Or(h.Summary, was.Summary), Doubts: or(h.Doubts, was.Doubts), FollowUps: or(h.FollowUps, was.FollowUps), Files: or(h.Files, was.Files),
	}})
}

// handOver is what goes into the result of approved work: the worker's words, the last verdicts, and the follow-ups of every review.
func (t *task) handOver() plan.HandOver {
	st := t.progress()
	h := st.HandOver
	for _, r := range append(slices.Clip(st.Findings), *st.Approved) {
		if r.HandOver != nil {
			h.FollowUps = union(h.FollowUps, r.HandOver.FollowUps)
		}
	}
	if last := st.Approved.HandOver; last != nil {
		h.Reviews = last.Reviews
	}
	return h
}

func union(old, more []string) []string {
	all := slices.Clip(old)
	for _, text := range more {
		if !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all
}
