package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/bench/sample"
)

func TestADryRunPrintsTheFirstBriefsAndGivesAllAsJSON(t *testing.T) {
	t.Parallel()
	const steps = briefsShown + 3
	files := sample.Chain(steps)
	files["IMPLEMENTATION.md"], files["PROGRESS.md"] = "---\n"+sample.InstantRoles+"---\n", sample.Notes(10*steps, steps)
	r := newRig(t, files)
	r.commitToGit()

	text, err := r.command("flow", "run", "--dry-run").Output()
	r.check(err)
	if n := strings.Count(string(text), "the brief for "); n != briefsShown || !strings.Contains(string(text), "the briefs of 3 later steps") {
		t.Errorf("it printed %d briefs, and ended with %s", n, text[len(text)-200:])
	}
	data, err := r.command("flow", "run", "--dry-run", "--json").Output()
	r.check(err)
	var rehearsal struct{ Steps []struct{ ID, Brief string } }
	if r.check(json.Unmarshal(data, &rehearsal)); len(rehearsal.Steps) != steps {
		t.Fatalf("it has %d steps", len(rehearsal.Steps))
	}
	// Each step has nine notes of its own, and is shown those of the step that it needs and no others.
	for i, step := range rehearsal.Steps {
		if !strings.Contains(step.Brief, "## Step "+step.ID) || strings.Count(step.Brief, ", step part-") != 9*min(i, 1) || strings.Count(step.Brief, "> Query") != steps+9+9*min(i, 1) {
			t.Fatalf("the brief for %s is:\n%s", step.ID, step.Brief)
		}
	}
}
