package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// printAccount puts first what a person who has been away needs first. since is as they typed it.
func printAccount(p *terminal.Printer, a *flow.Account, since string) {
	if a.Branch != "" {
		p.Line("this is the plan on the branch %s, where the last run worked\n", terminal.Bold.Of(a.Branch))
	}
	if !a.Since.IsZero() {
		p.Line("since %s\n", timeText(a.Since))
	} else if since != "" {
		p.Line("this is your first report, so everything is new\n")
	}
	limit := aFew
	if since != "" { // the next report starts after this one, so nothing may be left out
		limit = slices.Clone
	}
	p.Line("%s", terminal.Bold.Of("Needs you"))
	needsYou(a).print(p)
	printWayToAnswer(p, a)
	p.Line("\n%s", terminal.Bold.Of("Deserves a look"))
	deservesALook(a, limit).print(p)
	p.Line("\n%s", terminal.Bold.Of("New"))
	news(a, limit).print(p)
	p.Line("")
	standing(a).print(p)
	p.Line("\n%s", terminal.Bold.Of("Cost"))
	printSpending(p, a)
}

// A section is a table of lines, of which the first of each kind has a label.
type section [][]any

func (s *section) add(style terminal.Style, label string, lines ...string) {
	for _, line := range lines {
		if line != "" {
			*s, label = append(*s, []any{style.Of(label), line}), ""
		}
	}
}

// aFew leaves most of a long list to --json.
func aFew(lines []string) []string {
	const most = 20
	if len(lines) > most {
		return append(lines[:most:most], fmt.Sprintf("and %d more, which --json has", len(lines)-most))
	}
	return lines
}

func (s section) print(p *terminal.Printer) {
	if len(s) == 0 {
		p.Line("%s", terminal.Dim.Of("nothing"))
	}
	p.Table("", s)
}

func needsYou(a *flow.Account) (s section) {
	var questions, blocked, edits []string
	asked := map[string]bool{}
	for _, q := range a.Questions {
		if asked[q.Step] = true; q.Step != "" {
			q.ID += " (" + q.Step + ")"
		}
		// Nobody can answer a question that is cut short.
		questions = append(questions, strings.Split(q.ID+": "+q.Text, "\n")...)
	}
	var waiting []string
	for _, r := range a.Blocked {
		if asked[r.Step] {
			waiting = append(waiting, r.Step)
		} else {
			blocked = append(blocked, r.Text)
		}
	}
	for _, e := range a.Unconfirmed {
		edits = append(edits, e.Text)
	}
	s.add(terminal.Yellow, "questions", questions...)
	s.add(terminal.Red, "blocked", append([]string{someOf(waiting)}, aFew(blocked)...)...)
	s.add(terminal.Yellow, "yours to do", someOf(a.ForPerson))
	s.add(terminal.Yellow, "drafts", someOf(a.Drafts))
	if s.add(terminal.Yellow, "hand edits", aFew(edits)...); edits != nil {
		s.add(terminal.Plain, "", "`flow confirm --dry-run` shows them")
	}
	if a.Stalled() {
		s.add(terminal.Yellow, "unmet", someOf(a.Unmet))
	}
	if a.Remedy != "" {
		s.add(terminal.Red, "last run", inOneLine(a.Ending), a.Remedy)
	}
	s.add(terminal.Yellow, "other plans", otherPlans(a, true)...)
	return s
}

// otherPlans points to the reports of the plans in which something waits for a person, or of the rest.
func otherPlans(a *flow.Account, waiting bool) (lines []string) {
	for _, other := range a.OtherPlans {
		if other.Waits() == waiting {
			lines = append(lines, other.String()+": "+phrase.Of("{flow report -C %s}", other.Dir).String())
		}
	}
	return aFew(lines)
}

func deservesALook(a *flow.Account, limit func([]string) []string) section {
	var s section
	for _, r := range a.Requirements {
		if r.Verdict == plan.Rejected {
			s.add(terminal.Red, "rejected", strings.Split(r.ID+": "+r.Reason, "\n")...)
		}
	}
	s = append(s, weakRows(a.Weak)...)
	s.add(terminal.Yellow, "doubts", limit(remarkLines(a.Doubts))...)
	s.add(terminal.Yellow, "objections", limit(remarkLines(a.Objections))...)
	s.add(terminal.Yellow, "flaky", limit(eventLines(a.Flaky))...)
	s.add(terminal.Yellow, "other commits", limit(eventLines(a.Outside))...)
	return s
}

func news(a *flow.Account, limit func([]string) []string) (s section) {
	var finished []string
	for _, step := range a.New {
		line := step.ID
		if about := cmp.Or(step.Summary, step.Title); about != "" && about != step.ID {
			line += ": " + inOneLine(about)
		}
		finished = append(finished, line)
	}
	s.add(terminal.Green, "finished", limit(finished)...)
	s.add(terminal.Yellow, "reopened", limit(remarkLines(a.Reopened))...)
	s.add(terminal.Plain, "decided", limit(remarkLines(a.Decisions))...)
	s.add(terminal.Plain, "follow-ups", limit(remarkLines(a.FollowUps))...)
	return s
}

func standing(a *flow.Account) (s section) {
	var active []string
	for _, e := range a.Active {
		active = append(active, cmp.Or(e.Step, e.Role)+": "+e.Kind+", for "+durationText(time.Since(e.Time).Seconds()))
	}
	if a.Running && active == nil {
		active = []string{"a run is waiting, with no step under way"}
	}
	s.add(terminal.Magenta, "running", active...)
	// With a question open, the ending mostly repeats that.
	if !a.Running && len(a.Events) > 0 && a.Remedy == "" && (a.Ending == "" || len(a.Questions) == 0) {
		s.add(terminal.Plain, "last run", inOneLine(cmp.Or(a.Ending, "it was cut off; `flow run` carries on")))
	}
	s.add(terminal.Plain, "delivery", a.Delivery)
	if s.add(terminal.Green, "done", someOf(a.Done)); a.Archived > 0 {
		s.add(terminal.Green, "archived", plural(a.Archived, "step"))
	} else if len(a.Done) == 0 {
		s.add(terminal.Green, "done", "nothing yet")
	}
	var accepted []string
	for _, r := range a.Requirements {
		if r.Verdict == plan.Accepted {
			accepted = append(accepted, r.ID)
		}
	}
	s.add(terminal.Green, "accepted", someOf(accepted))
	if !a.Stalled() {
		s.add(terminal.Yellow, "unmet", someOf(a.Unmet))
	}
	s.add(terminal.Cyan, "next", cmp.Or(someOf(a.Next), "no step is ready"))
	s.add(terminal.Plain, "other plans", otherPlans(a, false)...)
	return s
}

func printWayToAnswer(p *terminal.Printer, a *flow.Account) {
	switch {
	case len(a.Questions)+len(a.Drafts) == 0:
	case a.Branch == "":
		p.Line("\n`flow review` goes through the questions and drafts")
	case a.Plan == "":
		p.Line("\nto answer, switch to %s, use `flow answer`, commit, and switch back", a.Branch)
	default:
		p.Line("")
		if len(a.Questions) > 0 {
			p.Line("to answer: %s", phrase.Of("{flow answer -C %s %s TEXT}", a.Plan, a.Questions[0].ID).String())
		}
		if len(a.Drafts) > 0 {
			p.Line("to review: %s", phrase.Of("{flow review -C %s %s}", a.Plan, a.Drafts[0]).String())
		}
	}
}

func eventLines(events []flow.Event) (lines []string) {
	for _, e := range events {
		lines = append(lines, strings.TrimPrefix(e.Step+": "+e.Text, ": "))
	}
	return lines
}

func remarkLines(remarks []flow.Remark) (lines []string) {
	for _, r := range remarks {
		line := strings.TrimPrefix(r.Step+": "+inOneLine(r.Text), ": ")
		if strings.HasSuffix(line, "…") {
			line += " (flow show " + r.Entry + ")"
		}
		lines = append(lines, line)
	}
	return lines
}
