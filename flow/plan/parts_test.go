package plan_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/flow/plan"
)

func with(base files, changes files) files {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}

func ids(steps []*plan.Step) string {
	var all []string
	for _, s := range steps {
		all = append(all, s.ID)
	}
	return strings.Join(all, " ")
}

func TestTheStatesOfParentsAndParts(t *testing.T) {
	const done, part = "\nstatus: done", "parent: p"
	closed := files{"list": "output: false" + done, "g": "gate: if\nneeds: list"}
	for name, c := range map[string]struct {
		plan files
		want string
	}{
		"a part waits for its parent's needs":  {files{"p": "needs: list", "a": part, "b": "parent: a"}, "p=waiting a=waiting b=waiting"},
		"a parent waits for its parts":         {files{"p": "check: x", "a": part, "b": part + done}, "p=waiting a=ready"},
		"and then has its own check":           {files{"p": "check: x", "a": part + done}, "p=ready"},
		"or finishes with them":                {files{"p": "", "a": part, "b": "parent: a" + done, "z": "needs: p"}, "p=done a=done z=ready"},
		"unless a gate reads its output":       {files{"p": "", "a": part + done, "g": "gate: if\nneeds: p"}, "p=ready"},
		"or it is a person's":                  {files{"p": "role: person", "a": part + done}, "p=ready"},
		"a new part under a finished parent":   {files{"p": "kind: output" + done, "a": part, "z": "needs: p"}, "p=waiting a=ready z=waiting"},
		"a blocked part":                       {files{"p": "", "a": part + "\nstatus: blocked"}, "p=waiting"},
		"a dropped part":                       {files{"p": "", "a": part + "\nstatus: dropped", "b": part + done}, "p=done"},
		"only dropped parts":                   {files{"p": "", "a": part + "\nstatus: dropped"}, "p=ready"},
		"a dropped parent":                     {files{"p": "status: dropped", "a": part, "b": "parent: a", "c": part + done}, "a=dropped b=dropped c=done"},
		"a skipped parent":                     {with(closed, files{"p": "needs: g\ncheck: x", "a": part}), "p=skipped a=skipped"},
		"a skipped part":                       {with(closed, files{"p": "", "a": part + "\nneeds: g", "b": part + done}), "p=done a=skipped"},
		"only skipped parts":                   {with(closed, files{"p": "", "a": part + "\nneeds: g"}), "p=skipped"},
		"a merge as the parent":                {with(closed, files{"p": "kind: merge\nneeds: [g, list]", "a": part}), "p=waiting a=ready"},
		"a parent that lists its parts":        {files{"p": "needs: [a, b]", "a": part, "b": part}, "p=waiting a=ready b=ready"},
		"a part after its parent in a list":    {files{"p": "", "a": part, "WORKFLOW.md": "1. [p](steps/p/STEP.md)\n2. [a](steps/a/STEP.md)\n"}, "p=waiting a=ready"},
		"a part that needs its parent":         {files{"p": "", "a": part + "\nneeds: p"}, "p=ready a=waiting bad-parent"},
		"a parent whose need waits for a part": {files{"p": "needs: x", "x": "needs: a", "a": part}, "a=ready x=waiting bad-parent"},
		"parts of each other":                  {files{"p": "parent: a", "a": part}, "p=ready a=ready bad-parent bad-parent"},
		"a gate as the parent":                 {files{"p": "gate: if\nneeds: list", "a": part}, "a=ready bad-parent"},
		"a key for the plan's own ends":        {files{"a": "parent: EPIC-7"}, "a=ready unknown-parent"},
	} {
		p := load(t, c.plan)
		states := p.States(plan.Given{})
		var got []string
		for field := range strings.FieldsSeq(c.want) {
			if id, _, isState := strings.Cut(field, "="); isState {
				got = append(got, fmt.Sprint(id, "=", states.Of(p.Step(id))))
			}
		}
		for _, d := range p.Diagnostics {
			if d.Severity == plan.Error || strings.HasSuffix(d.Code, "parent") {
				got = append(got, d.Code)
			}
		}
		if strings.Join(got, " ") != c.want || plan.Errors(p.Diagnostics) > 0 {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestWhatLoosensThroughParents(t *testing.T) {
	const done, part = "\nstatus: done", "parent: p"
	split := files{"p": "serves: R1", "a": part, "b": part}
	gated := files{"g": "gate: if\nneeds: list", "p": "needs: g\nserves: R1"}
	strict := files{"IMPLEMENTATION.md": "---\nevidence: proven\n---\n", "p": "serves: R1"}
	for name, c := range map[string]struct {
		before, change files
		want           string
	}{
		"splitting":                   {files{"p": "serves: R1\ncheck: x\nevidence: proven"}, files{"a": part, "b": part + "\nneeds: a"}, ""},
		"splitting behind a gate":     {gated, files{"a": part + "\nneeds: g", "b": part + "\nneeds: a"}, ""},
		"splitting under a policy":    {strict, files{"a": part + "\ncheck: x"}, ""},
		"splitting a refactoring":     {with(strict, files{"p": "evidence: checked"}), files{"a": part + "\ncheck: x"}, ""},
		"a part of a finished step":   {files{"p": "serves: R1" + done}, files{"a": part}, ""},
		"going further down":          {split, files{"b": "parent: a"}, ""},
		"a finished part leaves":      {files{"p": "", "a": part + done, "b": part}, files{"a": done}, ""},
		"renaming the parent":         {split, files{"p": "-", "steps/q/STEP.md": "---\nserves: R1\n---\n# Step p\n", "a": "parent: q", "b": "parent: q"}, ""},
		"another parent":              {files{"p": "", "a": part}, files{"a": "parent: list"}, "a is no longer a part of p, which then does not wait for it"},
		"a cycle that voids the key":  {files{"p": "", "a": part, "x": ""}, files{"x": "needs: a", "p": "needs: x"}, "a is no longer a part of p, which then does not wait for it"},
		"removing a part":             {files{"p": "", "a": part}, files{"a": "-"}, "a is removed, with its parent"},
		"dropping a part":             {files{"p": "", "a": part}, files{"a": part + "\nstatus: dropped"}, "a is dropped, with its parent"},
		"dropping the parent":         {files{"p": "", "a": part}, files{"p": "status: dropped"}, "a is dropped along with p"},
		"going under a dropped step":  {files{"p": "status: dropped", "a": "check: x"}, files{"a": "check: x\n" + part}, "a is dropped along with p"},
		"going behind a gate":         {with(gated, files{"a": "check: x"}), files{"a": "check: x\n" + part}, "a can now be skipped by a gate in a way that it could not before"},
		"only parts behind a gate":    {with(gated, files{"p": "serves: R1"}), files{"a": part + "\nneeds: g"}, "p can now be skipped by a gate in a way that it could not before"},
		"finishing by old work":       {files{"p": "", "a": done}, files{"a": part + done}, "p is now done, by parts that were finished before it had them"},
		"serving by old work":         {files{"p": "", "a": part + done}, files{"p": "serves: R1"}, "a now counts towards R1, which it was not finished for"},
		"a part with a lower grade":   {files{"p": "evidence: proven"}, files{"a": part + "\nevidence: claimed"}, "a can be finished as claimed, where it had to be proven"},
		"a command in place of work":  {strict, files{"a": part + "\nrun: x"}, "p can be finished as checked by its parts, where it had to be proven"},
		"going under a laxer step":    {with(strict, files{"p": "evidence: checked", "a": ""}), files{"a": part}, "a can be finished as checked, where it had to be proven"},
		"a laxer part serves more":    {with(strict, files{"p": "evidence: checked"}), files{"a": part + "\nserves: R1"}, "a can meet R1 with the grade checked, but the policy requires proven"},
		"a laxer step serves more":    {with(strict, files{"a": "evidence: checked"}), files{"a": "evidence: checked\nserves: R1"}, "a can meet R1 with the grade checked, but the policy requires proven"},
		"a laxer step as a part":      {with(strict, files{"a": "evidence: checked\ncheck: x"}), files{"a": "evidence: checked\ncheck: x\n" + part}, "a can meet R1 with the grade checked, but the policy requires proven"},
		"a laxer step that serves":    {with(strict, files{"p": "evidence: checked\nserves: R1"}), files{"a": part + "\ncheck: x\nserves: R1"}, ""},
		"a gate in the parent's need": {with(gated, files{"p": "", "a": part}), files{"p": "needs: g"}, "a can now be skipped by a gate in a way that it could not before"},
	} {
		var got []string
		for _, e := range plan.Compare(load(t, c.before), load(t, with(c.before, c.change)), plan.Origin{}) {
			if e.Loosens {
				got = append(got, e.Text)
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestWithNeedsHasAllThatAStepWaitsFor(t *testing.T) {
	p := load(t, files{"g": "gate: if\nneeds: list", "p": "needs: g", "a": "parent: p", "b": "parent: p\nneeds: other", "c": "parent: a", "z": "needs: p"})
	for id, want := range map[string]string{"c": "c g list", "a": "a c g list", "z": "a b c g list other p z", "list": "list"} {
		if got := ids(p.WithNeeds([]*plan.Step{p.Step(id)})); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

// Whatever the parent keys say, a plan whose needs have no cycle has no error, and can be worked to its end.
func TestNoParentsCanStallAPlan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		steps, marked := files{"list": "-", "other": "-"}, map[string]bool{}
		for i := range 7 {
			front := ""
			if i > 0 && random.IntN(2) == 0 {
				front += fmt.Sprintf("needs: s%d\n", random.IntN(i))
			}
			if random.IntN(3) > 0 {
				front += fmt.Sprintf("parent: s%d\n", random.IntN(8))
			}
			if random.IntN(3) == 0 {
				front += "kind: output\n"
			}
			steps[fmt.Sprint("s", i)] = front
		}
		for {
			p := load(t, steps)
			states := p.States(plan.Given{})
			picks := states.Rank()
			if len(picks) == 0 {
				if plan.Errors(p.Diagnostics) > 0 || slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return states.Of(s) != plan.Done }) {
					t.Fatalf("%q stalls: %v", steps, p.Diagnostics)
				}
				break
			}
			next := picks[0].Step
			for _, first := range p.WithNeeds([]*plan.Step{next}) {
				if first != next && states.Of(first) != plan.Done || marked[next.ID] {
					t.Fatalf("%q offers %s before %s", steps, next.ID, first.ID)
				}
			}
			steps[next.ID], marked[next.ID] = steps[next.ID]+"status: done", true
		}
	}
}
