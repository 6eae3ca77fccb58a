package main

import (
	"bufio"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func TestStartKeepsEachAnswerAndShowsThePlanOnOneScreen(t *testing.T) {
	dir, person := t.TempDir(), flow.Actor{Name: "sam"}
	created, initErr := flow.Init(t.Context(), dir, "", person)
	engine, personErr := flow.Open(dir, person)
	planner, plannerErr := flow.Open(dir, flow.Actor{Name: "planner", Agent: true})
	if err := errors.Join(initErr, personErr, plannerErr); err != nil {
		t.Fatal(err)
	}
	put := map[string][]byte{"STANDARDS.md": []byte("- S1: It is tested.\n"), "steps/a/STEP.md": []byte("---\ncheck: make a\n---\n# Build it\n\nThe small print.\n")}
	_, proposeErr := planner.Propose(t.Context(), flow.Proposal{Message: "A first plan", Base: created.Revision, Put: put})
	_, firstErr := planner.Ask(t.Context(), "Which colour?", "")
	_, secondErr := planner.Ask(t.Context(), "Which size?", "")
	if err := errors.Join(proposeErr, firstErr, secondErr); err != nil {
		t.Fatal(err)
	}
	var screen strings.Builder
	talk := func(lines ...func(interrupt func()) string) (bool, error) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var keys typist
		for _, line := range lines {
			keys = append(keys, func() string { return line(interrupt) })
		}
		screen.Reset()
		w := &walk{app: newApp(nil, &screen, &screen, func(string) string { return "" }), ctx: ctx, engine: engine, typed: bufio.NewReader(&keys)}
		return w.answerPlanner()
	}
	types := func(text string) func(func()) string { return func(func()) string { return text } }
	ctrlC := func(interrupt func()) string {
		interrupt()
		<-t.Context().Done()
		return ""
	}

	if _, err := talk(types("Blue"), ctrlC); !errors.Is(err, errQuit) {
		t.Fatalf("Ctrl-C gave %v", err)
	}
	if moved, err := talk(types("")); !moved || err != nil || strings.Contains(screen.String(), "colour") {
		t.Fatalf("want only the second question asked (%v):\n%s", err, &screen)
	}
	if answers, _ := engine.Entries(t.Context(), flow.EntryFilter{Kind: plan.Answer}); len(answers) != 2 || answers[0].Text != "Blue" {
		t.Errorf("the answers are %+v", answers)
	}
	if moved, err := talk(types("s")); moved || err != nil {
		t.Errorf("a skipped draft counts as settled (%v)", err)
	}
	if shown := screen.String(); !strings.Contains(shown, "  - S1: It is tested.") || !strings.Contains(shown, "make a") || strings.Contains(shown, "small print") {
		t.Errorf("want the standard and the check, and not the step's text:\n%s", shown)
	}
	if moved, err := talk(types("a")); !moved || err != nil {
		t.Errorf("the draft was not approved (%v):\n%s", err, &screen)
	}
	if _, err := engine.Show(t.Context(), "a", ""); err != nil {
		t.Error(err)
	}
}
