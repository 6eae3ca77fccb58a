package plan_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// planToArchive returns a plan with every kind of edge, and with its goal, list and line ends written in one of several ways.
func planToArchive(random *rand.Rand) map[string][]byte {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	goal, form := "# Goal\n\nFor readers.\n\n", pick("- %s: %s\n", "1. **%s** %s\n\n   More.\n\n", "## %s %s\n\nMore.\n\n", "| %s | %s |\n", "> - %s: %s\n")
	if form[0] == '|' {
		goal += "| Id | Text |\n|---|---|\n"
	}
	for i := range 4 {
		goal += fmt.Sprintf(form, fmt.Sprint("R", i+1), fmt.Sprint("It does *thing* ", i, "."))
	}
	texts := map[string]string{"GOAL.md": goal + pick("", "\n# After\n\nThe end."), "WORKFLOW.md": pick("# Plan\n\n", "In order:\n"), "PROGRESS.md": plan.ProgressHeading}
	listed := 0
	for i := range 2 + random.IntN(12) {
		id, earlier := fmt.Sprint("Step_", i), func() string { return fmt.Sprint("Step_", random.IntN(i)) }
		front := fmt.Sprintf("serves: [R%d]\n", 1+random.IntN(4)) + pick("", "status: dropped\n", "status: done\noutput: true\n", "status: done\noutput: false\n", "status: done\n", "status: done\n")
		switch kind := random.IntN(9); {
		case i == 0:
		case kind == 0:
			front = "gate: if\nneeds: " + earlier() + "\n"
		case kind == 1:
			front += "kind: merge\nneeds: [" + earlier() + ", " + earlier() + "]\n"
		case kind == 2:
			front += "parent: " + earlier() + "\n"
		case kind < 6:
			front += "needs: " + earlier() + "\n"
		}
		texts["steps/"+id+"/STEP.md"] = "---\n" + front + "---\n# " + id + pick("", "\n", "\n\n````\n```\n````\n")
		if random.IntN(3) > 0 {
			listed++
			texts["WORKFLOW.md"] += fmt.Sprintf("%d. [%s](steps/%s/STEP.md)\n", listed, id, id)
		}
		kind := plan.EntryKind(pick("result", "note", "decision"))
		texts["PROGRESS.md"] += "\n" + plan.Entry{ID: fmt.Sprintf("E-%010d", i), Kind: kind, Time: "2026-01-05T10:00:00Z", Author: "sam", Step: id, Text: "Said."}.Markdown()
	}
	all, start, end := map[string][]byte{}, pick("", "\ufeff"), pick("\n", "\r\n")
	for file, text := range texts {
		all[file] = []byte(start + strings.ReplaceAll(text, "\n", end))
	}
	return all
}

func loadBytes(t *testing.T, all map[string][]byte) *plan.Plan {
	t.Helper()
	src := fuzzSource{}
	for file, data := range all {
		src[file] = plan.Parse(file, data)
	}
	p, err := plan.Load(src)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestArchivingChangesNoStateAndLosesNothing(t *testing.T) {
	moved := 0
	for seed := range uint64(250) {
		random := rand.New(rand.NewPCG(seed, 1))
		all := planToArchive(random)
		first := loadBytes(t, all)
		// A parent that closes a cycle may become usable as steps go. The engine sees that, and refuses.
		if slices.ContainsFunc(first.Diagnostics, func(d plan.Diagnostic) bool { return d.Severity == plan.Error || d.Code == "bad-parent" }) {
			continue
		}
		was := first.States(plan.Given{})
		// Some steps go first, and then all that can.
		for round, before := 0, first; round < 2; round++ {
			sel := before.States(plan.Given{}).SelectForArchive(func(*plan.Step) bool { return round == 1 || random.IntN(2) == 0 }, func(*plan.Step) phrase.Text { return "" })
			a, err := sel.Archive("2026-01-06", func(file string) ([]byte, error) { return all[file], nil })
			if err != nil {
				t.Fatal(err)
			}
			maps.Copy(all, a.Files)
			maps.DeleteFunc(all, func(_ string, data []byte) bool { return data == nil })
			after := loadBytes(t, all)
			fail := func(format string, values ...any) {
				t.Errorf("seed %d, round %d: %s", seed, round, fmt.Sprintf(format, values...))
			}
			if added := after.Added(before); added != nil {
				fail("it adds %v", added)
			}
			for _, e := range slices.Concat(plan.Compare(before, after, plan.Origin{TrustPerson: true}), plan.Compare(first, after, plan.Origin{TrustPerson: true})) {
				if e.Loosens {
					fail("it loosens the plan: %s", e.Text)
				}
			}
			is := after.States(plan.Given{})
			for _, s := range first.Steps {
				if now := after.Step(s.ID); now == nil && after.ArchiveOf(s.ID) == nil || now != nil && is.Of(now) != was.Of(s) {
					fail("%s was %s", s.ID, was.Of(s))
				}
			}
			for _, r := range was.Requirements() {
				i := slices.IndexFunc(is.Requirements(), func(now plan.Requirement) bool { return now.ID == r.ID })
				if !after.Item(r.ID).SameAs(first.Item(r.ID)) || i < 0 && r.State != "met" || i >= 0 && (is.Requirements()[i].State == "met") != (r.State == "met") {
					fail("%s was %s", r.ID, r.State)
				}
			}
			whole, _ := after.Unpack()
			if whole != nil && (len(whole.Steps) != len(first.Steps) || len(whole.Memos) != len(first.Memos)) {
				fail("%d steps and %d entries come back", len(whole.Steps), len(whole.Memos))
			}
			moved, before = moved+len(sel.Steps), after
		}
	}
	if moved < 250 {
		t.Errorf("only %d steps were archived", moved)
	}
}
