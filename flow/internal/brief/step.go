package brief

import (
	"fmt"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// mostInputs keeps a step that gathers thousands of others from passing any budget.
const mostInputs = 40

func (w *writer) step() part {
	instructions, boxes := splitBoxes(w.StepText)
	// Only now, since what follows a comment on its line is no box, and must not be counted as one.
	instructions, boxes = withoutComments(instructions), withoutComments(boxes)
	if strings.TrimSpace(instructions) == "" {
		instructions = w.Step.Title
	}
	var b strings.Builder
	for _, sub := range [][2]string{
		{"Goal", w.quoteWhole(instructions, "the step's goal")},
		{"Inputs", w.inputs()},
		{"Constraints", w.constraints()},
		{"Acceptance", w.acceptance(boxes)},
		{"Expected output", w.expected()},
	} {
		b.WriteString("\n### " + sub[0] + "\n\n" + sub[1])
	}
	b.WriteString(w.parents() + w.parts())
	if w.Changed != "" {
		b.WriteString("\n### What has changed\n\nThis step was finished for the old wording (-), and has to meet the new (+). Its old tests do not show that.\n" + quote(w.Changed))
	}
	return titled("step", "Step "+word(w.Step.ID)+" ("+w.path(w.Step.Path)+")", b.String()[1:])
}

// splitBoxes takes the boxes out of a step's text, each with its details and any heading right above it,
// and numbers them as `flow tick` does.
func splitBoxes(text string) (instructions, boxes string) {
	// The blank line keeps a rule at the start of the body from being read as front matter.
	doc := markdown.Parse([]byte("\n" + words.LineFeeds(text)))
	starts := map[int]markdown.Box{}
	for _, box := range doc.Boxes() {
		starts[strings.LastIndexByte(doc.Text[:box.Span.Start], '\n')+1] = box
	}
	var rest, taken []string
	var open *markdown.Box
	at, number, depth := 0, 0, 0
	for line := range strings.Lines(doc.Text) {
		bare := strings.Join(strings.Fields(line), " ")
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		box, isBox := starts[at]
		switch {
		case isBox:
			for len(rest) > 0 && strings.TrimSpace(rest[len(rest)-1]) == "" {
				rest = rest[:len(rest)-1]
			}
			if last := len(rest) - 1; last > 0 && strings.HasPrefix(rest[last], "##") {
				rest, taken = rest[:last], append(taken, rest[last])
			}
			number, open, depth = number+1, &box, indent
			rest, taken = append(rest, "\n"), append(taken, fmt.Sprintf("%d. %s\n", number, doc.Text[box.Span.Start:box.Span.End]))
		case open != nil && bare == "":
		case open != nil && (indent > depth || strings.HasSuffix(open.Text, " "+bare) || strings.Contains(open.Text, " "+bare+" ")):
			taken = append(taken, line)
		default:
			open, rest = nil, append(rest, line)
		}
		at += len(line)
	}
	return strings.Join(rest, ""), strings.Join(taken, "")
}

func (w *writer) inputs() string {
	var b strings.Builder
	for i, need := range w.Step.Needs {
		if i == mostInputs {
			b.WriteString(phrase.Of("- and %d more: `{flow show %s}`\n", len(w.Step.Needs)-i, visible(w.Step.ID)).String())
			break
		}
		if step := w.Plan.Step(need.Step); step == nil {
			b.WriteString("- " + word(need.Step) + " is not a step\n")
		} else if step.Gate != "" {
			b.WriteString("- the gate " + w.reason(step) + "\n")
		} else {
			b.WriteString(w.stepLine(step))
		}
	}
	for _, need := range w.Step.ArchivedNeeds {
		b.WriteString("- " + word(need.Step) + " (archived)\n")
	}
	b.WriteString(w.inheritedInputs())
	if each := w.Step.Each; each != nil {
		b.WriteString("- It is done for each element of " + word(each.String()) + ".\n")
	}
	if b.Len() == 0 {
		return "It needs no other step.\n"
	}
	return b.String()
}

func (w *writer) stepLine(step *plan.Step) string {
	line := "- " + word(step.ID) + " (" + string(w.States.Of(step)) + ")"
	if step.Title != step.ID {
		line += ": " + inline(step.Title)
	}
	return line + "\n"
}

func (w *writer) constraints() string {
	text := "- The goal, standards, rules and decisions in this brief hold.\n"
	var serves []string
	for _, ref := range w.Step.Serves {
		serves = append(serves, ref.ID)
	}
	for _, line := range []struct {
		lead  string
		names []string
	}{{"It serves", serves}, {"It vouches for the files", w.Step.Watch}, {"Only a person may approve a change to", w.Plan.Policy().Protect}} {
		if len(line.names) > 0 {
			text += "- " + line.lead + " " + wordList(line.names) + ".\n"
		}
	}
	if w.Plan.ForPerson(w.Step) {
		text += "- It is a person's to do. No agent can claim, tick or finish it.\n"
	}
	switch least := w.Plan.LeastGrade(w.Step); {
	case !w.Step.Checked() && plan.GradeReviewed.Below(least):
		text += "- It has to be " + string(least) + ", and it has no check. Unless it gets one, only a person can accept the work.\n"
	case least == plan.GradeProven:
		text += "- It has to be proven: its check must pass with your work, and fail on the old code with your tests. " +
			"If it passes already, add a test that it runs. If a test fails already, make it pass by changing the code, not the test.\n"
	}
	return text
}

func wordList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = word(name)
	}
	return strings.Join(quoted, ", ")
}

func (w *writer) acceptance(boxes string) string {
	var b strings.Builder
	if boxes != "" {
		b.WriteString(phrase.Of("Make each true, then `{flow tick %s N}`:\n", visible(w.Step.ID)).String() + quote(boxes))
		if w.Step.AwaitsTick() {
			b.WriteString("Make a box that starts with (person) true too, and leave it open: a person ticks it once the rest is finished.\n")
		}
	}
	if len(w.Step.Checks) > 0 {
		b.WriteString("These commands must pass:\n")
		for _, check := range w.Step.Checks {
			b.WriteString(quote(check.Run))
			if check.Expect != "" {
				b.WriteString("with a line of output that matches:\n" + quote(check.Expect))
			}
			if check.Tests > 0 {
				fmt.Fprintf(&b, "with a count of passed tests of at least %d\n", check.Tests)
			}
		}
	}
	var standards []string
	for _, s := range w.Plan.Items(plan.StandardsFile) {
		if len(s.Checks) > 0 {
			standards = append(standards, s.ID)
		}
	}
	if standards != nil {
		b.WriteString("The checks of " + wordList(standards) + " must pass.\n")
	}
	if b.Len() == 0 {
		return "It has no boxes and no check.\n"
	}
	return b.String()
}

func (w *writer) expected() string {
	step, done := w.Step, phrase.Of("{flow done %s}", visible(w.Step.ID)).String()
	if step.Gate != "" {
		return "A gate is never worked on: flow computes its value.\n"
	}
	if step.FinishesWithParts() {
		return "None: it finishes with its parts.\n"
	}
	var b strings.Builder
	for _, user := range slices.Compact(w.Plan.Users(step)) {
		for _, need := range user.Needs {
			if user.Gate != "" && need.Step == step.ID && user.Status != plan.MarkedDropped {
				b.WriteString("- The gate " + word(user.ID) + " reads " + outputField(need) + ".\n")
			}
		}
		if user.Each != nil && user.Each.Step == step.ID {
			b.WriteString("- The step " + word(user.ID) + " takes an array from " + outputField(*user.Each) + ".\n")
		}
	}
	switch {
	case step.Run != "":
		b.WriteString("`" + done + "` runs this, and records {ok, exit, data}:\n" + quote(step.Run))
	case w.Dispatched && b.Len() > 0:
		b.WriteString("Write that as JSON to the file that $FLOW_OUTPUT names.\n")
	case w.Dispatched:
		b.WriteString("None is needed. JSON in the file that $FLOW_OUTPUT names is handed to later steps.\n")
	case b.Len() > 0:
		b.WriteString(phrase.Of("Finish with `{flow done %s --output JSON}`.\n", visible(step.ID)).String())
	default:
		b.WriteString("Finish with `" + done + "`; `--output JSON` hands a result to later steps.\n")
	}
	if !w.Dispatched && step.Run == "" {
		b.WriteString("`--message TEXT` leaves later steps a summary, with lines for \"Doubts:\" and \"Follow-ups:\" if there are any.\n")
	}
	if step.Loop != nil {
		b.WriteString("Finishing reopens " + word(step.Loop.To) + " and what follows it.\n")
	}
	return b.String()
}

func outputField(need plan.Need) string {
	if need.Field == "" {
		return "the whole output"
	}
	return "the output's field " + word(need.Field)
}
