package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// draftView shows what became of a draft. When there is an error, that says what to do next.
func draftView(d *flow.Draft, err error) (*view, error) {
	return show(d, func(p *terminal.Printer, d *flow.Draft) { printDraft(p, d, err == nil) }), err
}

func printDraft(p *terminal.Printer, d *flow.Draft, sayNext bool) {
	switch {
	case d.ID == "":
		p.Line("nothing to change; the plan is at revision %s", d.Revision)
	case d.State == flow.DraftCommitted:
		p.Line("%s %s as revision %s: %s", terminal.State(d.State), d.ID, terminal.Bold.Of(d.Revision), headline(d.Message))
	default:
		p.Line("draft %s is %s (%s): %s", terminal.Bold.Of(d.ID), terminal.State(d.State), terminal.State(d.Class), headline(d.Message))
	}
	// Effects are news only until someone has reviewed them, and the entry that flow adds by itself is none.
	if len(d.Verdicts) == 0 && d.State != flow.DraftDiscarded && d.State != flow.DraftInvalid && d.State != flow.DraftStale {
		printEffects(p, slices.DeleteFunc(slices.Clone(d.Effects), func(e plan.Effect) bool { return e.Entry != "" && !e.Loosens }), 12)
	}
	printOverlaps(p, d)
	printNotes(p, d.Notes)
	if sayNext {
		printNext(p, d)
	}
}

// printEffects lists all that loosens the plan, and then up to most other things. What happens to one step is one thing.
func printEffects(p *terminal.Printer, effects []plan.Effect, most int) {
	var groups [][]string
	groupOf := map[string]int{}
	for _, e := range effects {
		rest, ofStep := strings.CutPrefix(e.Text, e.Step+" ")
		switch i, known := groupOf[e.Step]; {
		case e.Loosens:
			p.Line("  %s %s", terminal.Red.Of("!"), terminal.Red.Of(e.Text))
		case ofStep && known:
			groups[i] = append(groups[i], strings.TrimPrefix(rest, "now "))
		case ofStep:
			groupOf[e.Step] = len(groups)
			fallthrough
		default:
			groups = append(groups, []string{e.Text})
		}
	}
	for _, group := range groups[:min(len(groups), most)] {
		if p.Line("  - %s", group[0]); len(group) > 1 {
			p.Line("      %s", strings.Join(group[1:], "; "))
		}
	}
	if len(groups) > most {
		p.Line("  … and %s more", len(groups)-most)
	}
}

func printOverlaps(p *terminal.Printer, d *flow.Draft) {
	for _, o := range d.Overlaps {
		more := ""
		if len(o.Files) > 1 {
			more = " and " + plural(len(o.Files)-1, "other file")
		}
		if o.Dir != "" {
			more += ", in " + o.Dir
		}
		p.Line("%s draft %s by %s also changes %s%s", terminal.Yellow.Of("overlap:"), o.Draft, o.Author, o.Files[0], more)
	}
}

func printVerdicts(p *terminal.Printer, d *flow.Draft) {
	for _, v := range d.Verdicts {
		verdict, by := flow.DraftRejected, who(v.Reviewer, v.Agent)
		if v.Approve {
			verdict = flow.DraftApproved
		}
		if v.Advisory {
			by = v.Reviewer + " (advisory role)"
		} else if v.Started {
			by = v.Reviewer + " (role)"
		}
		p.Line("%s by %s", terminal.State(verdict), by)
		p.Block("    ", cmp.Or(v.Statement, v.Message))
		if v.Reply != nil {
			p.Line("  %s replied:", who(v.Reply.Author, v.Reply.Agent))
			p.Block("    ", v.Reply.Text)
		}
	}
	printMissing(p, d.Missing)
}

func printMissing(p *terminal.Printer, missing []flow.Absence) {
	for _, m := range missing {
		p.Line("%s %s %s", terminal.Yellow.Of("missing:"), m.Role, m.Why)
		p.Block("    ", m.Tail)
	}
}

func printNext(p *terminal.Printer, d *flow.Draft) {
	switch d.State {
	case flow.DraftPending:
		p.Line("It needs %s: flow review %s", d.Awaits, d.ID)
	case flow.DraftApproved:
		p.Line("Write it with: flow commit %s", d.ID)
	case flow.DraftStale:
		p.Line("The plan has changed since it was made. Bring it up to date with: flow rebase %s", d.ID)
	case flow.DraftRejected, flow.DraftInvalid:
		p.Line("Its author can change it with: flow propose --amend %s --put PATH=FILE", d.ID)
	}
}
