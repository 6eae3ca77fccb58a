package brief

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// lists returns what goes in while there is room, the most wanted first.
func (w *writer) lists() []*list {
	var sources []*plan.Step
	if w.Step != nil {
		sources = w.Plan.Sources(w.Step)
	}
	h := w.history(sources)
	unclaimed, claimed := w.voice()
	return []*list{
		unclaimed, h.questionList(), w.outputs(sources), w.handOvers(sources), w.openSteps(), h.decisionList(), h.lessonList(), h.failure(),
		h.factList(), h.noteList(), claimed, w.about(), w.requirements(), w.finished(), w.newestProse(),
	}
}

func (w *writer) outputs(sources []*plan.Step) *list {
	l := &list{name: "outputs", title: "Outputs of the steps that it needs", what: "outputs", where: "`flow show ID`", greedy: true}
	for _, step := range sources {
		if step.Status != plan.MarkedDone || step.Output == nil {
			continue
		}
		l.add(func(q *quoter) string {
			// A report reads better as text than as a JSON string.
			var text string
			if json.Unmarshal(step.Output, &text) != nil || strings.TrimSpace(text) == "" {
				text = string(bytes.TrimSpace(step.Output))
			}
			return "From " + word(step.ID) + ":\n" + q.report(text, "the output of "+word(step.ID), w.path(step.Path))
		})
	}
	return l
}

// voice gives the words that nothing claims yet, and those behind what the step serves.
func (w *writer) voice() (unclaimed, claimed *list) {
	unclaimed = &list{name: "unclaimed-words", title: "The user's words that no requirement or decision covers yet", what: "unclaimed words", where: "`flow check`"}
	claimed = &list{name: "words", title: "What the user said", what: "the user's words", where: "`flow show VOICE.md`"}
	items := w.Plan.Items(plan.VoiceFile)
	if len(items) == 0 {
		return unclaimed, claimed
	}
	claimants, path := w.claimants, w.path(w.Plan.Document(plan.VoiceFile).Path)
	concerns := func(id string) bool {
		r := w.Plan.Item(id)
		return r != nil && (w.Step == nil || r.MustNot || slices.ContainsFunc(w.Step.Serves, func(ref plan.Ref) bool { return ref.ID == id }))
	}
	for i, v := range slices.Backward(items) {
		l, head := unclaimed, v.ID
		if by := claimants[v.ID]; slices.ContainsFunc(by, concerns) {
			l, head = claimed, v.ID+", behind "+wordList(by)
		} else if by != nil {
			continue
		}
		l.items = append(l.items, item{i, func(q *quoter) string { return head + ":\n" + q.report(v.Text, v.ID, path) }})
	}
	return unclaimed, claimed
}

// about is the prose of WORKFLOW.md, unless that is only headings, or is the goal already.
func (w *writer) about() *list {
	text, path := w.workflow()
	l := &list{name: "workflow", title: "About the plan (" + path + ")", what: "the plan's description", where: path}
	if w.Plan.Document(plan.GoalFile) != nil && slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.TrimSpace(line) != "" && line[0] != '#'
	}) {
		l.add(func(q *quoter) string { return q.report(text, path, path) })
	}
	return l
}

// openSteps is for the hand-over: what is in hand, what is stuck, what is next, and what comes later.
func (w *writer) openSteps() *list {
	l := &list{name: "open-steps", title: "Open steps", what: "open steps", where: "`flow status`", unbroken: true}
	if w.Step != nil {
		return l
	}
	inState := func(state plan.State) []*plan.Step {
		return slices.DeleteFunc(slices.Clone(w.Plan.Steps), func(s *plan.Step) bool { return w.States.Of(s) != state })
	}
	steps := append(inState(plan.Doing), inState(plan.Blocked)...)
	for _, pick := range w.States.Rank() {
		steps = append(steps, pick.Step)
	}
	for _, step := range append(steps, inState(plan.Waiting)...) {
		l.add(func(*quoter) string {
			if w.States.Of(step) == plan.Ready && !w.Plan.ForPerson(step) {
				return w.stepLine(step)
			}
			return w.stepLine(step) + "  " + w.reason(step) + "\n"
		})
	}
	return l
}

func (w *writer) requirements() *list {
	l := &list{name: "requirements", title: "Requirements not yet met", what: "requirements' states", where: "`flow status`", unbroken: true}
	if w.Step != nil || len(w.Plan.Steps) == 0 {
		return l
	}
	for _, r := range w.States.Requirements() {
		switch r.State {
		case "open":
			l.add(func(*quoter) string {
				return fmt.Sprintf("- %s: steps done, %d of %d\n", r.ID, r.Done, len(r.Steps))
			})
		case "unserved":
			l.add(func(*quoter) string { return "- " + r.ID + ": no step serves it\n" })
		}
	}
	return l
}

func (w *writer) finished() *list {
	l := &list{name: "finished", title: "Finished steps", what: "finished steps", where: "`flow status`", unbroken: true}
	listed, count := map[*plan.Step]bool{}, len(w.done)
	if w.Step != nil {
		listed[w.Step] = true
		for _, need := range w.Step.Needs {
			listed[w.Plan.Step(need.Step)] = true
		}
	}
	for step := range listed {
		if step != nil && w.isFinished(step) {
			count--
		}
	}
	l.write = func(_ *quoter, i int) string {
		return strings.TrimSuffix(w.stepLine(w.Plan.Steps[i]), "\n") + " [" + string(w.Plan.Steps[i].Grade()) + "]\n"
	}
	l.selections = []selection{{count, func(yield func(int) bool) {
		for _, i := range w.done {
			if !listed[w.Plan.Steps[i]] && !yield(i) {
				return
			}
		}
	}}}
	return l
}
