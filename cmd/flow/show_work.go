package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// printWork follows a step's text, and prints nothing for a step that nobody has worked on.
func (a *app) printWork(p *terminal.Printer, w *flow.StepWork) {
	var s section
	s.add(terminal.Dim, "branch", w.Branch)
	if w.Evidence != "" {
		s.add(terminal.Dim, "evidence", string(w.Evidence)+": "+w.EvidenceWhy)
	}
	for _, c := range w.Commits {
		s.add(terminal.Dim, "commit", commitText(c))
		s.add(terminal.Dim, "", someOf(c.Files))
	}
	s.add(terminal.Red, "git failed", w.GitError)
	if w.Cost != nil {
		s.add(terminal.Dim, "cost", costText(*w.Cost))
	}
	s.add(terminal.Dim, "last checks", w.Log)
	if len(s)+len(w.Rounds)+len(w.Results) == 0 {
		return
	}
	p.Line("\n%s", terminal.Bold.Of("The work"))
	p.Table("  ", s)
	// A finish repeats what was said in its round.
	rounds, said := w.Rounds, plan.HandOver{}
	for _, r := range w.Results {
		at, _ := time.Parse(time.RFC3339, r.Time) // an entry has no other time
		until := at
		if strings.HasPrefix(r.Text, "Finished") {
			until = at.Add(time.Second) // its round may have begun within that second
		}
		for ; len(rounds) > 0 && rounds[0].Time.Before(until); rounds = rounds[1:] {
			if a.printRound(p, rounds[0]); rounds[0].Outcome == "finished" {
				said, until = rounds[0].HandOver, at
			}
		}
		p.Line("\n%s  %s  %s", terminal.Bold.Of(r.Entry), terminal.Dim.Of(timeText(at)), r.Author)
		p.Block("  ", r.Text)
		a.printHandOver(p, r.HandOver, said)
		said = plan.HandOver{}
	}
	for _, round := range rounds {
		a.printRound(p, round)
	}
}

func commitText(c flow.StepCommit) string {
	return shortCommit(c.Commit) + map[string]string{
		"undone":  ", undone by " + shortCommit(c.UndoneBy),
		"kept":    ", not merged, on the branch " + c.Branch,
		"outside": ", which flow did not make: it has the step's finish, and may hold other work too",
	}[c.State]
}

func (a *app) printRound(p *terminal.Printer, r flow.Round) {
	p.Line("\n%s  %s  %s  %s", terminal.Bold.Of("round "+strconv.Itoa(r.Round)), terminal.Dim.Of(timeText(r.Time)), r.Role, terminal.State(cmp.Or(r.Outcome, "under way")))
	// The text of a rejection is only the start of the verdict.
	if !slices.ContainsFunc(r.Reviews, func(v plan.CodeReview) bool { return strings.HasPrefix(r.Text, v.Reviewer+" rejected it") }) {
		p.Block("  ", r.Text)
	}
	p.Block("    ", r.Detail)
	a.printHandOver(p, r.HandOver, plan.HandOver{})
	for _, note := range r.Notes {
		p.Line("  %s", terminal.Dim.Of("note"))
		p.Block("    ", note)
	}
	a.printPaths(p, "log", r.Logs)
}

// printHandOver prints each text whole, but for those that were said just before.
func (a *app) printHandOver(p *terminal.Printer, h, said plan.HandOver) {
	block := func(label terminal.Styled, texts, before []string) {
		for _, text := range texts {
			if text != "" && !slices.Contains(before, text) {
				p.Line("  %s", label)
				p.Block("    ", text)
			}
		}
	}
	block(terminal.Dim.Of("summary"), []string{h.Summary}, []string{said.Summary})
	block(terminal.Yellow.Of("doubt"), h.Doubts, said.Doubts)
	block(terminal.Dim.Of("follow-up"), h.FollowUps, said.FollowUps)
	for _, v := range h.Reviews {
		label := terminal.Red.Of("rejected by " + v.Reviewer)
		if v.Approve {
			label = terminal.Green.Of("approved by " + v.Reviewer)
		}
		if !slices.Contains(said.Reviews, v) {
			block(label, []string{v.Text}, nil)
		}
	}
	a.printPaths(p, "file", slices.DeleteFunc(slices.Clone(h.Files), func(file string) bool { return slices.Contains(said.Files, file) }))
}

// printPaths takes paths from the plan's folder.
func (a *app) printPaths(p *terminal.Printer, label string, paths []string) {
	for _, path := range paths {
		gone := ""
		if _, err := os.Lstat(filepath.Join(a.planDir, path)); err != nil {
			gone = " (not kept here)"
		}
		p.Line("  %s %s%s", terminal.Dim.Of(label), path, terminal.Dim.Of(gone))
	}
}
