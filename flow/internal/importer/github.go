package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

var (
	issueNeeds  = pattern(`(?im)^[-*+ ]*(?:depends on|blocked by)[*_: \n-]*((?:#\d+(?:[ ,]|and|\n[-*] )*)+)`)
	issueNumber = pattern(`#(\d+)`)
)

// github reads the output of `gh issue list --json`, with whichever fields were asked for besides the number.
func (r *reader) github(t *tree, issues []*markdown.Value) {
	const defaultLimit = 30
	r.Format, r.title = "github", "Issues"
	from := map[*Step]*markdown.Value{}
	var left []markdown.Field
	for _, v := range issues {
		if v.Get("number") == nil {
			t.fail(v, "have `gh issue list` give the fields number,title,body,state,stateReason,labels", `this has no "number", so it is not an issue from GitHub`)
			return
		}
		s, read := r.trackerStep(t, v, t.required(v, "issue", "number"))
		body := t.text(v, "body") // its boxes are a check list
		s.body = blocks(s.body, body, scalar(v.Get("url")))
		s.addComments(v.Get("comments"), "body")
		switch state, reason := bare(t.text(v, "state")), bare(t.text(v, "stateReason")); {
		case reason == "not_planned" || reason == "duplicate":
			s.Status = plan.MarkedDropped
		case state == "closed" || state == "merged" || t.text(v, "closed") == "true":
			s.Status = plan.MarkedDone
		}
		s.label(append(names(v.Get("labels")), scalar(v.Get("issueType").Get("name")), scalar(v.Get("milestone").Get("title")))...)
		for _, label := range s.labels {
			s.priority = cmp.Or(s.priority, priorityIn(label, priorityLabel))
		}
		needs := issueNumbers(v.Get("blockedBy"))
		for _, m := range issueNeeds().FindAllStringSubmatch(visible(s.body), -1) {
			for _, n := range issueNumber().FindAllStringSubmatch(m[1], -1) {
				needs = append(needs, n[1])
			}
		}
		s.Needs = mapped(needs, func(id string) Need { return Need{Step: id, at: s.at} })
		left = append(left, others(v, append(read, "number", "body", "url", "comments", "state", "stateReason", "closed", "labels", "issueType", "milestone", "parent", "subIssues", "blockedBy", "blocking")...)...)
		r.Steps, from[s] = append(r.Steps, s), v
	}
	slices.SortStableFunc(r.Steps, func(a, b *Step) int { return cmp.Or(len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID)) })
	x := newIndex(r.Steps)
	for _, s := range r.Steps {
		r.makePart(s, scalar(from[s].Get("parent").Get("number")), x)
		for _, id := range issueNumbers(from[s].Get("subIssues")) {
			if part := x.exact[id]; part != nil {
				r.makePart(part, s.ID, x)
			}
		}
		for _, id := range issueNumbers(from[s].Get("blocking")) {
			if later := x.exact[id]; later != nil {
				later.Needs = append(later.Needs, Need{Step: s.ID, at: s.at})
			}
		}
	}
	at := Place{File: t.file}
	if issues[0].Get("state") == nil && issues[0].Get("closed") == nil {
		r.note(statusChanged, at, `the issues have no "state", so all are todo`)
	} else if issues[0].Get("stateReason") == nil && slices.ContainsFunc(r.Steps, func(s *Step) bool { return s.Status == plan.MarkedDone }) {
		r.note(statusChanged, at, `the issues have no "stateReason", so those that were closed as not planned are done too`)
	}
	if len(issues) == defaultLimit {
		r.note(notCarried, at, "gh lists %d issues unless it is given --limit, so there may be more", defaultLimit)
	}
	r.noteLeft(at, "its issues", left)
}

func issueNumbers(v *markdown.Value) (ids []string) {
	if v = cmp.Or(v.Get("nodes"), v); v != nil {
		for _, issue := range v.Items {
			ids = append(ids, scalar(issue.Get("number")))
		}
	}
	return ids
}
