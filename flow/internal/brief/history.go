package brief

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// A history picks the entries that go in while there is room.
type history struct {
	*writer
	sources map[string]bool
}

func (w *writer) history(sources []*plan.Step) history {
	h := history{w, map[string]bool{}}
	for _, step := range sources {
		h.sources[step.ID] = true
	}
	return h
}

// A distance is how little an entry has to do with the work in hand.
type distance int

const (
	own       distance = iota // about the step
	wholePlan                 // about no step
	near                      // about a step that it needs; in a hand-over, about one that is still open
	far
)

func (h history) distance(m *plan.Memo) distance {
	switch {
	case m.About == "":
		return wholePlan
	case h.Step == nil:
		if h.open(m.About) {
			return near
		}
	case m.About == h.Step.ID:
		return own
	case h.sources[m.About]:
		return near
	}
	return far
}

func (h history) open(id string) bool {
	step := h.Plan.Step(id)
	return step != nil && !h.States.Of(step).Settled()
}

// pick fills a list with the wanted entries: the closest first, and of those the newest.
// A hand-over is about every step, so it has no limit.
func (h history) pick(l *list, limit distance, wanted func(*plan.Memo) bool) *list {
	var by [far + 1][]item
	for i, m := range slices.Backward(h.Plan.Memos) {
		if !wanted(m) {
			continue
		}
		if d := h.distance(m); d <= limit || h.Step == nil {
			by[d] = append(by[d], item{i, func(q *quoter) string { return q.entry(m) }})
		}
	}
	l.items = slices.Concat(by[:]...)
	return l
}

func (h history) questions() *list {
	l := &list{name: "questions", title: "Questions that wait for a person", what: "open questions", where: "`flow entries --kind question`"}
	return h.pick(l, near, (*plan.Memo).Open)
}

func (h history) decisions() *list {
	l := &list{name: "other-decisions", title: "Decisions for single steps", what: "decisions for single steps", where: "`flow entries --step ID`"}
	if h.Step != nil {
		l.title = "Decisions for the steps that it needs"
	}
	return h.pick(l, near, func(m *plan.Memo) bool { return binding(m) && h.distance(m) > wholePlan })
}

func (h history) lessons() *list {
	l := &list{name: "lessons", title: "Lessons: these proved wrong", what: "lessons", where: "`flow entries --kind retraction`"}
	return h.pick(l, far, func(m *plan.Memo) bool { return m.RetractedBy != nil })
}

func (h history) facts() *list {
	l := &list{name: "facts", title: "Facts", what: "facts", where: "`flow entries --kind fact`"}
	return h.pick(l, near, func(m *plan.Memo) bool { return m.Kind == plan.Fact && m.Current() })
}

func (h history) notes() *list {
	l := &list{name: "notes", title: "Recent notes", what: "notes", where: "`flow entries WORD`"}
	h.pick(l, near, func(m *plan.Memo) bool {
		// A result of one word, such as "Finished.", says no more than the step's state.
		return m.Current() && (m.Kind == plan.Note || m.Kind == plan.Result && strings.Contains(m.Text, " ") && !failed(m))
	})
	// What matters in a note is that it is recent, unless it is about this very step.
	rank := func(it item) int {
		if h.distance(h.Plan.Memos[it.order]) == own {
			return it.order + len(h.Plan.Memos)
		}
		return it.order
	}
	slices.SortFunc(l.items, func(a, b item) int { return rank(b) - rank(a) })
	return l
}

func failed(m *plan.Memo) bool {
	return m.Kind == plan.Result && (strings.HasPrefix(m.Text, "Blocked: ") || strings.HasPrefix(m.Text, "Reopened: "))
}

// failure prefers the log, which has the output. Logs stay on one machine, and results travel with git.
func (h history) failure() *list {
	l := &list{name: "failure", title: "The last failure", what: "the last failure", where: "`flow entries --kind result`"}
	if f := h.Failure; f != nil {
		l.where = h.path(f.Path)
		l.add(func(q *quoter) string {
			return quote(inline(f.Verdict)) + "Its output:\n" + q.report(f.Output, "the last failure", l.where)
		})
		return l
	}
	finished := map[string]bool{}
	for _, m := range slices.Backward(h.Plan.Memos) {
		if m.Kind != plan.Result || !m.Current() || finished[m.About] || h.Step != nil && m.About != h.Step.ID {
			continue
		}
		if finished[m.About] = strings.HasPrefix(m.Text, "Finished"); failed(m) && h.open(m.About) {
			l.add(func(q *quoter) string { return q.entry(m) })
			break
		}
	}
	return l
}

// entry writes who said what. One that only says again what another says is left out.
func (q *quoter) entry(m *plan.Memo) string {
	kind, who, reason := string(m.Kind), "person ", ""
	if m.Agent {
		who = "agent "
	}
	if m.Kind == plan.Fact && m.Source == "" {
		kind = "unverified fact"
	}
	if m.RetractedBy != nil {
		kind, reason = "retracted "+kind, m.RetractedBy.Text
	}
	question := q.question(m)
	if (m.Kind == plan.Note || m.Kind == plan.Result) && q.repeats(strings.Join([]string{"", kind, m.Text, reason}, "\x00"), m.ID) != "" {
		return ""
	}
	text := m.ID + ", " + kind + " by " + who + word(m.Author)
	if m.About != "" && (q.Step == nil || m.About != q.Step.ID) {
		text += ", step " + word(m.About)
	}
	if m.Source != "" {
		text += ", source " + word(inline(m.Source))
	}
	if question != nil {
		text += ". Asked:\n" + q.said(question) + "Answered"
	}
	text += ":\n" + q.said(m) + q.claimedWords(m)
	if m.RetractedBy != nil {
		text += "Wrong because:\n" + q.said(m.RetractedBy)
	}
	return text
}

// claimedWords quotes the user under a decision that claims their words, which would otherwise take them out of sight.
func (q *quoter) claimedWords(m *plan.Memo) (text string) {
	if !binding(m) {
		return ""
	}
	quoted := map[string]bool{}
	for _, id := range plan.Claims(m.Text) {
		if v := q.Plan.Item(id); v != nil && !quoted[id] {
			quoted[id] = true
			text += "The user said, in " + v.ID + ":\n" + q.report(v.Text, v.ID, q.path(q.Plan.Document(plan.VoiceFile).Path))
		}
	}
	return text
}

func (q *quoter) said(m *plan.Memo) string {
	if binding(m) {
		return q.whole(m.Text, m.ID)
	}
	return q.report(m.Text, m.ID, q.path(m.File)+": `flow show "+m.ID+"`")
}

// question returns what an entry answers, itself or by superseding the answer. "No" means nothing without it.
func (q *quoter) question(m *plan.Memo) *plan.Memo {
	const longestChain = 100 // hand-edited entries can form a circle
	for i := 0; m != nil && i < longestChain; i++ {
		if m.Kind == plan.Answer {
			return q.Plan.Memo(m.Ref)
		}
		m = q.Plan.Memo(m.Ref)
	}
	return nil
}
