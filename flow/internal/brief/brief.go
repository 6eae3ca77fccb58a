package brief

import (
	"fmt"
	"strings"

	"github.com/flow/flow/flow/plan"
)

// Input is what all briefs of a plan are made from.
type Input struct {
	Plan   *plan.Plan
	States *plan.States
	// Texts holds the documents by path, without front matter.
	// That of PROGRESS.md is whole, since its entries' spans point into it.
	Texts map[string]string
	// Holders says who has claimed each step.
	Holders map[string]string
	// Folder goes before a path of the plan, to make it one that the reader can open.
	Folder string
}

// A Request says which brief to write.
type Request struct {
	// Step is nil for the hand-over of the whole plan. StepText is its file, without front matter.
	Step     *plan.Step
	StepText string
	// ParentTexts are the files of the step's parent, of that step's parent, and so on, without front matter.
	ParentTexts []string
	// Changed is a diff from what an outdated step was finished for to what it asks now.
	Changed string
	// Failure is the log of the last failed check, or nil.
	Failure *Failure
	Budget  int
	// Dispatched is set for a worker of `flow run`, which does not finish its step itself.
	Dispatched bool

	// decidedEarlier are the earlier steps that have decisions, nearest first. It is not nil once they have been looked for.
	decidedEarlier []string
}

// A Failure is a run of checks that failed. Output may lack its middle, if it is long.
type Failure struct{ Verdict, Output, Path string }

// A Brief is the text, and what went into it.
type Brief struct {
	Text     string
	Tokens   int
	Sections []Section
}

// A Section is the size of one part of a brief.
type Section struct {
	Name    string
	Tokens  int
	Fixed   bool
	LeftOut int
}

const preface = "# Brief\n\nLines that start with > are quoted from the plan. `flow show ID` reads any step or entry, " +
	"and `flow entries` finds what did not fit.\n"

// A writer makes one brief.
type writer struct {
	*Index
	Request
	// seen says where each block of text stands already.
	seen map[string]string
	// covered are the earlier steps whose decisions are among what is never cut.
	covered []string
}

// Write makes the brief. Its parts go from the most stable to the least, so that prompt caches hit.
func (x *Index) Write(in Request) Brief {
	w := &writer{Index: x, Request: x.withEarlier(in), seen: map[string]string{}}
	fixed := []part{
		{name: "preface", text: preface},
		w.goal(),
		w.mustNots(),
		w.archived(),
		w.inherited(),
		w.document("standards", "Standards", plan.StandardsFile),
		w.document("rules", "Working rules", plan.RulesFile),
		w.decisionsFor("decisions", "Decisions for the whole plan", ""),
	}
	if in.Step != nil {
		var earlier part
		earlier, w.covered = w.earlierDecisions()
		fixed = append(fixed, earlier, w.step(), w.decisionsFor("step-decisions", "Decisions for this step", in.Step.ID))
	}
	fixed = append(fixed, w.standing())

	var used cost
	for _, p := range fixed {
		used += costOf(p.text)
	}
	lists := w.lists()
	note := w.fill(lists, budgetCost(in.Budget)-used)
	if used.tokens() > in.Budget {
		note = fmt.Sprintf("\n## Over budget\n\nWhat is never cut takes about %d tokens, and the budget is %d. All of it is above.\n", used.tokens(), in.Budget) + leftOut(lists)
	}
	return assemble(fixed, lists, note)
}

// A part is a section that is never cut.
type part struct{ name, text string }

func titled(name, title, body string) part {
	if body == "" {
		return part{}
	}
	return part{name, heading(title) + body}
}

func heading(title string) string { return "\n## " + title + "\n\n" }

func assemble(fixed []part, lists []*list, note string) Brief {
	var b Brief
	var text strings.Builder
	var total cost
	add := func(s Section, body string) {
		if body == "" && s.LeftOut == 0 {
			return
		}
		// Rounding the running total makes the sections add up to the whole.
		total += costOf(body)
		s.Tokens, b.Tokens = total.tokens()-b.Tokens, total.tokens()
		b.Sections = append(b.Sections, s)
		text.WriteString(body)
	}
	for _, p := range fixed {
		add(Section{Name: p.name, Fixed: true}, p.text)
	}
	for _, l := range lists {
		add(Section{Name: l.name, LeftOut: l.missing()}, l.text())
	}
	add(Section{Name: "left-out"}, note)
	b.Text = text.String()
	return b
}
