package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flow/flow/flow"
)

// A typist types each line when it is asked for one.
type typist []func() string

func (t *typist) Read(p []byte) (int, error) {
	if len(*t) == 0 {
		return 0, io.EOF
	}
	next := (*t)[0]
	*t = (*t)[1:]
	return copy(p, next()+"\n"), nil
}

func TestWalkApprovesOnlyWhatWasShown(t *testing.T) {
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, person := t.TempDir(), flow.Actor{Name: "sam"}
	must(flow.Init(t.Context(), dir, "", person))
	engine, err := flow.Open(dir, person)
	must(engine, err)
	builder, err := flow.Open(dir, flow.Actor{Name: "builder", Agent: true})
	must(builder, err)
	const step = "steps/a/STEP.md"
	d, err := builder.Propose(t.Context(), flow.Proposal{Message: "add a", Put: map[string][]byte{step: []byte("# As shown\n")}})
	must(d, err)

	var screen strings.Builder
	w := &walk{app: newApp(nil, &screen, &screen, func(string) string { return "" }), ctx: t.Context(), engine: engine}
	w.typed = bufio.NewReader(&typist{func() string {
		must(builder.Propose(t.Context(), flow.Proposal{Amend: d.ID, Put: map[string][]byte{step: []byte("# Swapped\n")}}))
		return "a"
	}})
	if err := w.all(); !errors.Is(err, errQuit) {
		t.Fatalf("the end of input gave %v, want it to quit", err)
	}
	if _, err := os.Stat(filepath.Join(dir, step)); err == nil {
		t.Error("a draft that was amended while it was read was committed")
	}
	if _, again, _ := strings.Cut(screen.String(), "nothing was recorded"); !strings.Contains(again, "+# Swapped") {
		t.Errorf("the amended draft was not shown:\n%s", &screen)
	}
}

func TestWalkShowsTheNewStepsWhenAsked(t *testing.T) {
	dir, person := t.TempDir(), flow.Actor{Name: "sam"}
	_, initErr := flow.Init(t.Context(), dir, "", person)
	engine, personErr := flow.Open(dir, person)
	builder, builderErr := flow.Open(dir, flow.Actor{Name: "builder", Agent: true})
	if err := errors.Join(initErr, personErr, builderErr); err != nil {
		t.Fatal(err)
	}
	put := map[string][]byte{}
	for _, id := range []string{"a", "b", "c", "d"} {
		put["steps/"+id+"/STEP.md"] = []byte("# Step\n\nThe small print.\n")
	}
	if _, err := builder.Propose(t.Context(), flow.Proposal{Message: "add four", Put: put}); err != nil {
		t.Fatal(err)
	}
	var screen strings.Builder
	w := &walk{app: newApp(nil, &screen, &screen, func(string) string { return "" }), ctx: t.Context(), engine: engine}
	w.typed = bufio.NewReader(strings.NewReader("d\nq\n"))
	if err := w.all(); !errors.Is(err, errQuit) {
		t.Fatalf("q gave %v, want it to quit", err)
	}
	if before, after, _ := strings.Cut(screen.String(), "[d]iff"); strings.Contains(before, "small print") || strings.Count(after, "small print") != len(put) {
		t.Errorf("want the steps' text after the prompt, and only there:\n%s", &screen)
	}
}
