package brief

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
)

func (w *writer) quoteWhole(text, place string) string {
	q := &quoter{writer: w}
	defer q.keep()
	return q.whole(text, place)
}

func (w *writer) document(name, title string, role plan.Role) part {
	f := w.Plan.Document(role)
	if f == nil {
		return part{}
	}
	return titled(name, title+" ("+w.path(f.Path)+")", w.quoteWhole(withoutComments(w.Texts[f.Path]), w.path(f.Path)))
}

// goal is GOAL.md. A plan without one has its goal in WORKFLOW.md.
func (w *writer) goal() part {
	if w.Plan.Document(plan.GoalFile) != nil {
		return w.document("goal", "Goal", plan.GoalFile)
	}
	text, path := w.workflow()
	return titled("goal", "Goal ("+path+")", w.quoteWhole(text, path))
}

// workflow returns the plan's description, and the file that has it.
func (w *writer) workflow() (text, path string) {
	if f := w.Plan.Document(plan.WorkflowFile); f != nil {
		path = w.path(f.Path)
	}
	return w.description, path
}

// describe returns what WORKFLOW.md says besides listing the steps.
func (in Input) describe() string {
	f := in.Plan.Document(plan.WorkflowFile)
	if f == nil {
		return ""
	}
	var prose strings.Builder
	inItem := false
	for line := range strings.Lines(withoutComments(in.Texts[f.Path])) {
		if inItem = listsStep(line) || inItem && strings.ContainsRune(" \t", rune(line[0])); !inItem {
			prose.WriteString(line)
		}
	}
	return prose.String()
}

func listsStep(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && strings.ContainsRune("-*+|[0123456789", rune(line[0])) && strings.Contains(strings.ToLower(line), "/step.md")
}

// mustNots points at them: their text is in the goal.
func (w *writer) mustNots() part {
	var ids []string
	for _, r := range w.Plan.Items(plan.GoalFile) {
		if r.MustNot {
			ids = append(ids, r.ID)
		}
	}
	if ids == nil {
		return part{}
	}
	return titled("must-nots", "Must not", "No step may do what the goal forbids in "+strings.Join(ids, ", ")+".\n")
}

func binding(m *plan.Memo) bool {
	// An agent's answer answers nothing.
	return m.Current() && (m.Kind == plan.Decision || m.Kind == plan.Answer && !m.Agent)
}

func (w *writer) decisionsFor(name, title, step string) part {
	var b strings.Builder
	q := &quoter{writer: w}
	defer q.keep()
	for _, i := range w.decisions.byStep[step] {
		b.WriteString(q.entry(w.Plan.Memos[i]))
	}
	return titled(name, title, b.String())
}

// withEarlier walks the graph once for all the drafts of a brief.
func (x *Index) withEarlier(in Request) Request {
	if in.Step == nil || in.decidedEarlier != nil || len(x.decisions.all) == len(x.decisions.byStep[wholePlan]) {
		return in
	}
	in.decidedEarlier = []string{}
	for _, step := range x.Plan.Earlier(in.Step) {
		if x.decisions.byStep[step.ID] != nil {
			in.decidedEarlier = append(in.decidedEarlier, step.ID)
		}
	}
	return in
}

// earlierDecisions has those for the steps before this one, and returns the steps that it covers. So that a plan
// of years still fits a model, it stops at a bound, and those furthest back go in only while there is room.
func (w *writer) earlierDecisions() (p part, steps []string) {
	const mostTokens = 24_000
	q := &quoter{writer: w}
	defer q.keep()
	written, used := map[int]string{}, cost(0)
	for _, id := range w.decidedEarlier {
		if used.tokens() > mostTokens {
			break
		}
		for _, i := range w.decisions.byStep[id] {
			written[i] = q.entry(w.Plan.Memos[i])
			used += costOf(written[i])
		}
		steps = append(steps, id)
	}
	var b strings.Builder
	for _, i := range slices.Sorted(maps.Keys(written)) {
		b.WriteString(written[i])
	}
	return titled("earlier-decisions", "Decisions for the steps before it", b.String()), steps
}

// standing is the least stable of what is never cut, so it comes last of that.
func (w *writer) standing() part {
	var b strings.Builder
	if w.Step != nil {
		if !w.Dispatched {
			b.WriteString("The step " + w.reason(w.Step) + ".\n")
		}
		if loop := w.Step.Loop; loop != nil {
			fmt.Fprintf(&b, "Its loop has run %d of %d rounds.\n", w.Step.Round, loop.Max)
		}
	} else if len(w.Plan.Steps) > 0 {
		b.WriteString(w.tally())
	}
	if d := w.firstError; d != nil {
		fmt.Fprintf(&b, "The plan has errors, so this brief may lack something; `flow check` lists them. The first, at %s:%d: %s\n", w.path(d.File), d.Line, inline(d.Message))
	}
	return titled("state", "Where things stand", b.String())
}

// reason leaves out when a claim expires, which changes with every command of its holder.
func (w *writer) reason(step *plan.Step) string {
	if w.States.Of(step) != plan.Doing {
		return word(step.ID) + " " + inline(strings.TrimPrefix(w.States.Reason(step), step.ID))
	}
	if holder := w.Holders[step.ID]; holder != "" {
		return word(step.ID) + " is claimed by " + word(holder)
	}
	return word(step.ID) + " is claimed"
}

func (w *writer) tally() string {
	count := map[plan.State]int{}
	for _, step := range w.Plan.Steps {
		count[w.States.Of(step)]++
	}
	var parts []string
	for _, state := range []plan.State{plan.Done, plan.Doing, plan.Ready, plan.Outdated, plan.Blocked, plan.Waiting, plan.Skipped, plan.Dropped} {
		if count[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[state], state))
		}
	}
	text := "Steps: " + strings.Join(parts, ", ") + ".\n"
	if count[plan.Ready]+count[plan.Outdated] > 0 {
		text += "`flow claim` takes the next one, and `flow context ID` gives its brief.\n"
	}
	return text
}
