package brief

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// A history picks the entries that go in while there is room.
type history struct {
	*writer
	// own has the step, if there is one. near has the steps that it needs, or in a hand-over those that are still open.
	own, near []string
}

func (w *writer) history(sources []*plan.Step) history {
	h := history{writer: w}
	if w.Step != nil {
		h.own = []string{w.Step.ID}
	} else {
		sources = slices.DeleteFunc(slices.Clone(w.Plan.Steps), func(step *plan.Step) bool { return !h.open(step.ID) })
	}
	for _, step := range sources {
		h.near = append(h.near, step.ID)
	}
	return h
}

func (h history) open(id string) bool {
	step := h.Plan.Step(id)
	return step != nil && !h.States.Of(step).Settled()
}

const wholePlan = ""

// closest orders a topic's entries by how much they have to do with the work in hand. Those about other steps
// come last, if everyStep is set or the brief is a hand-over.
func (h history) closest(t *topic, everyStep bool) []selection {
	found := []selection{t.about(h.own...), t.about(wholePlan), t.about(h.near...)}
	if everyStep || h.Step == nil {
		found = append(found, t.except(h.Plan.Memos, slices.Concat(h.own, []string{wholePlan}, h.near)...))
	}
	return found
}

func (h history) with(l *list, entries ...selection) *list {
	l.selections, l.write = entries, func(q *quoter, i int) string { return q.entry(h.Plan.Memos[i]) }
	return l
}

func (h history) questionList() *list {
	l := &list{name: "questions", title: "Questions that wait for a person", what: "open questions", where: "`flow entries --kind question`"}
	return h.with(l, h.closest(&h.questions, false)...)
}

func (h history) decisionList() *list {
	l := &list{name: "other-decisions", title: "Decisions for single steps", what: "decisions for single steps", where: "`flow entries --step ID`"}
	// Those for the whole plan, the step and its ancestors are among what is never cut.
	if h.Step == nil {
		return h.with(l, h.closest(&h.decisions, false)[2:]...)
	}
	l.title = "Decisions for other steps"
	return h.with(l, h.decisions.except(h.Plan.Memos, slices.Concat(h.own, []string{wholePlan}, h.covered)...))
}

func (h history) lessonList() *list {
	l := &list{name: "lessons", title: "Lessons: these proved wrong", what: "lessons", where: "`flow entries --kind retraction`"}
	return h.with(l, h.closest(&h.lessons, true)...)
}

func (h history) factList() *list {
	l := &list{name: "facts", title: "Facts", what: "facts", where: "`flow entries --kind fact`"}
	return h.with(l, h.closest(&h.facts, false)...)
}

// noteList goes by how recent a note is, unless it is about this very step.
func (h history) noteList() *list {
	l := &list{name: "notes", title: "Recent notes", what: "notes", where: "`flow entries WORD`"}
	if h.Step == nil {
		return h.with(l, h.notes.except(h.Plan.Memos))
	}
	return h.with(l, h.notes.about(h.own...), h.notes.about(append([]string{wholePlan}, h.near...)...))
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
	finished, results := map[string]bool{}, h.results.all
	if h.Step != nil {
		results = h.results.byStep[h.Step.ID]
	}
	for _, i := range slices.Backward(results) {
		m := h.Plan.Memos[i]
		if finished[m.About] {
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
	if !binding(m) || m.Inherited() {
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
	where := q.path(m.File) + ": `flow show " + m.ID + "`"
	if h := m.HandOver(); worthPassingOn(h) || h.Reviews != nil {
		first, _, _ := strings.Cut(m.Text, "\n\n")
		return q.report(first, m.ID, where) + q.handOver(h, m.ID, where)
	}
	return q.report(m.Text, m.ID, where)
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
