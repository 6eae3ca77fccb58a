package main

import (
	"strings"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
)

func entryView(d *flow.Draft, err error) (*view, error) {
	return show(d, func(p *terminal.Printer, d *flow.Draft) {
		if d.State != flow.DraftCommitted {
			printDraft(p, d, false)
			return
		}
		p.Line("recorded %s", terminal.Bold.Of(d.Entry))
		printNotes(p, d.Notes)
	}), err
}

func printEntry(p *terminal.Printer, e flow.Entry) {
	about := []string{e.Time, who(e.Author, e.Agent)}
	for _, part := range [][2]string{{"accepts ", e.Accepts}, {"rejects ", e.Rejects}, {"step ", e.Step}, {"about ", e.Ref}, {"source ", e.Source}} {
		if part[1] != "" {
			about = append(about, part[0]+part[1])
		}
	}
	kind := string(e.Kind)
	if e.Unverified {
		kind = "unverified " + kind
	}
	if e.State != "current" {
		kind = e.State + " " + kind
	}
	p.Line("%s  %s  %s", terminal.Bold.Of(e.ID), terminal.Cyan.Of(kind), terminal.Dim.Of(strings.Join(about, ", ")))
	p.Block("    ", e.Text)
	if e.By != "" {
		p.Line("    %s", terminal.Dim.Of(e.State+" by "+e.By+": "+headline(e.Because)))
	}
}
