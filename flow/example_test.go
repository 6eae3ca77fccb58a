package flow_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/flow/flow/flow"
)

var (
	person   = flow.Actor{Name: "sam"}
	builder  = flow.Actor{Name: "builder", Agent: true}
	reviewer = flow.Actor{Name: "reviewer", Agent: true}
)

func exampleMust[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func exampleWrite(dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		log.Fatal(err)
	}
}

func examplePlan() (dir string) {
	dir = exampleMust(os.MkdirTemp("", "plan"))
	exampleMust(flow.Init(context.Background(), dir, "minimal", person))
	return dir
}

// An agent proposes, another approves, and only then is anything written.
func Example() {
	ctx, dir := context.Background(), examplePlan()
	defer os.RemoveAll(dir)
	author, second := exampleMust(flow.Open(dir, builder)), exampleMust(flow.Open(dir, reviewer))

	draft := exampleMust(author.Propose(ctx, flow.Proposal{
		Message: "add search",
		Put:     map[string][]byte{"steps/search/STEP.md": []byte("# Full-text search\n")},
	}))
	fmt.Println(draft.State, draft.Class)
	fmt.Println(exampleMust(second.Approve(ctx, draft.ID, flow.ReviewOptions{Seen: draft.Digest})).State)
	fmt.Println(exampleMust(author.Commit(ctx, draft.ID, flow.CommitOptions{})).State)
	for _, step := range exampleMust(author.Status(ctx)).Steps {
		fmt.Println(step.ID, step.State)
	}
	// Output:
	// pending plan
	// approved
	// committed
	// search ready
}

// A hand edit makes a draft stale. If the two do not conflict, a rebase carries it over.
func ExampleEngine_Commit() {
	ctx, dir := context.Background(), examplePlan()
	defer os.RemoveAll(dir)
	plan := exampleMust(flow.Open(dir, person))

	draft := exampleMust(plan.Propose(ctx, flow.Proposal{Message: "add docs", Put: map[string][]byte{"steps/docs/STEP.md": []byte("# Docs\n")}}))
	exampleWrite(dir, "WORKFLOW.md", "# Edited by hand\n")
	_, err := plan.Commit(ctx, draft.ID, flow.CommitOptions{})
	if refusal, ok := errors.AsType[*flow.Error](err); ok {
		fmt.Println(refusal.Code, refusal.Kind == flow.Conflict)
	}
	fmt.Println(exampleMust(plan.Commit(ctx, draft.ID, flow.CommitOptions{Rebase: true})).State)
	// Output:
	// stale true
	// committed
}

// A failed check returns both the report and an error.
func ExampleEngine_Check() {
	dir := examplePlan()
	defer os.RemoveAll(dir)
	exampleWrite(dir, "WORKFLOW.md", "1. [Deploy](steps/deploy/STEP.md)\n")
	report, err := exampleMust(flow.Open(dir, person)).Check(context.Background(), flow.CheckOptions{})
	for _, d := range report.Diagnostics {
		fmt.Printf("%s:%d:%d: %s [%s]\n", d.File, d.Line, d.Column, d.Message, d.Code)
	}
	fmt.Println(err)
	// Output:
	// WORKFLOW.md:1:13: steps/deploy/STEP.md does not exist [broken-link]
	// the plan has 1 error
}

// A worker claims the best step, and finishes it once its check passes.
func ExampleEngine_Done() {
	ctx, dir := context.Background(), examplePlan()
	defer os.RemoveAll(dir)
	exampleMust(exampleMust(flow.Open(dir, person)).Add(ctx, "greet", flow.NewStep{Checks: []string{"test -f hello.txt"}}))
	worker := exampleMust(flow.Open(dir, builder))

	step := *exampleMust(worker.Claim(ctx, "")).Step
	attempt, _ := worker.Done(ctx, step, flow.DoneOptions{})
	fmt.Println(attempt.Checks[0].Problem)

	exampleWrite(dir, "hello.txt", "")
	fmt.Println(exampleMust(worker.Done(ctx, step, flow.DoneOptions{})).State)
	fmt.Println(exampleMust(worker.Claim(ctx, "")).Reason)
	// Output:
	// exited with 1
	// committed
	// finished
}
