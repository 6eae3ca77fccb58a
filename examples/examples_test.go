package examples

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open works on a copy, so that a test leaves the example as it is.
func open(t *testing.T, example string) *flow.Engine {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	return must(flow.Open(dir, flow.Actor{Name: "builder", Agent: true}))
}

func TestAnAgentCanFinishTheExamplesByHand(t *testing.T) {
	want := map[string]string{
		"blog-search": "search ranking help",
		"gates":       "test fix test survey short-notes direct publish",
	}
	for example := range want {
		t.Run(example, func(t *testing.T) {
			ctx, p := t.Context(), open(t, example)
			must(p.Check(ctx, flow.CheckOptions{Strict: true}))
			var worked []string
			claim := must(p.Claim(ctx, ""))
			for ; claim.Step != nil; claim = must(p.Claim(ctx, "")) {
				for box := range must(p.Show(ctx, *claim.Step, "")).Step.Boxes {
					must(p.Tick(ctx, *claim.Step, box+1))
				}
				must(p.Done(ctx, *claim.Step, flow.DoneOptions{}))
				worked = append(worked, *claim.Step)
			}
			if got := strings.Join(worked, " "); got != want[example] || claim.Reason != "finished" {
				t.Errorf("worked on %s, and ended with %q", got, claim.Reason)
			}
			must(p.Verify(ctx, flow.VerifyOptions{}))
			must(p.Check(ctx, flow.CheckOptions{Strict: true}))
		})
	}
}

func TestTheGatesExampleHasAllEight(t *testing.T) {
	var gates []string
	for _, step := range must(open(t, "gates").Status(t.Context())).Steps {
		if step.Gate != "" {
			gates = append(gates, string(step.Gate))
		}
	}
	if slices.Sort(gates); strings.Join(gates, " ") != "and if nand nor not or xnor xor" {
		t.Errorf("it has %v", gates)
	}
}

func TestTheProjectsOwnPlanIsValid(t *testing.T) {
	report := must(must(flow.Open("..", flow.Actor{Name: "sam"})).Check(t.Context(), flow.CheckOptions{}))
	if report.Steps == 0 || plan.Errors(report.Diagnostics) > 0 {
		t.Errorf("%+v", report)
	}
}

func TestARunFinishesTheUnattendedExample(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program")
	}
	demo := exec.Command("sh", "unattended.sh")
	demo.Env = append(os.Environ(), "PACE=0", "CLAUDECODE=1", "FLOW_PLAN=/nowhere")
	out, err := demo.CombinedOutput()
	for _, want := range []string{"count: the check of count", "top: reviewer rejected it", `{"words":10,"about":"rain"}`, "finished: 6 steps"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("no %q (%v) in:\n%s", want, err, out)
		}
	}
}

func TestTheGoalExampleEndsInAnAcceptance(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program")
	}
	out, err := exec.Command("sh", "goal.sh").CombinedOutput()
	for _, want := range []string{"Which language", "R1: With no name it says: Hello, !", "finished: 2 steps", "accepted  R1"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("no %q (%v) in:\n%s", want, err, out)
		}
	}
}

func TestTheDemoWorksForAnAgentToo(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program")
	}
	demo := exec.Command("sh", "demo.sh")
	demo.Env = append(os.Environ(), "CLAUDECODE=1", "FLOW_AGENT=someone", "FLOW_PLAN=/nowhere")
	out, err := demo.CombinedOutput()
	for _, want := range []string{"$ flow propose", "cannot review their own draft", "committed ", "is stale", "Keep it to one line.", `"serch" is not a step`} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("no %q (%v) in:\n%s", want, err, out)
		}
	}
}
