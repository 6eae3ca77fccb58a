package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/flow/plan"
)

// fuzzSource is a plan with these files.
type fuzzSource map[string]*plan.File

func (s fuzzSource) List(folder string) (names []plan.Name, _ error) {
	for file := range s {
		rest, inside := strings.CutPrefix(file, strings.TrimPrefix(folder+"/", "/"))
		name, _, isFolder := strings.Cut(rest, "/")
		if n := (plan.Name{Name: name, Folder: isFolder}); inside && !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return names, nil
}

func (s fuzzSource) Files(paths []string) (files []*plan.File, _ error) {
	for _, file := range paths {
		files = append(files, s[file])
	}
	return files, nil
}

// fuzzPlan reads files parted by form feeds. An empty one is left out.
func fuzzPlan(t *testing.T, text string) *plan.Plan {
	paths := []string{"steps/a/STEP.md", "steps/b/STEP.md", "x/c/STEP.md", "WORKFLOW.md", "GOAL.md", "PROGRESS.md", "IMPLEMENTATION.md", "STANDARDS.md", "VOICE.md"}
	src := fuzzSource{}
	for i, part := range strings.SplitN(text, "\f", len(paths)) {
		if part != "" {
			src[paths[i]] = plan.Parse(paths[i], []byte(part))
		}
	}
	p, err := plan.Load(src)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range p.Diagnostics {
		if d.Line < 1 || d.Column < 1 || d.File == "" || d.Code == "" || d.Message == "" || d.Hint == "" {
			t.Errorf("this diagnostic is incomplete: %+v", d)
		}
	}
	states := p.States(plan.Given{})
	for _, s := range p.Steps {
		if why := states.Why(s); states.Of(s) == "" || len(why) == 0 || len(why) > len(p.Steps) {
			t.Errorf("%s is %q, with the reasons %+v", s.ID, states.Of(s), why)
		}
		for _, need := range s.Needs {
			if from := p.Step(need.Step); states.Of(s) == plan.Ready && (from == nil || !states.Of(from).Settled()) {
				t.Errorf("%s is ready before %s", s.ID, need.Step)
			}
		}
	}
	for _, pick := range states.Rank() {
		if pick.Step.Unreadable || pick.Step.Gate != "" {
			t.Errorf("%s is offered: %+v", pick.Step.ID, pick.Step)
		}
	}
	return p
}

func FuzzPlan(f *testing.F) {
	note := plan.Entry{ID: "E-1", Kind: plan.Fact, Time: "2026-01-05T10:00:00Z", Author: "sam", Step: "a", Text: "V1 holds."}.Markdown()
	documents := "\f# Plan\n\n1. [a](steps/a/STEP.md)\n2. [b](steps/b/)\n3. [c](x/c/STEP.md)\n\f- R1: V1\n- R2 (must not): no\n\f" + note +
		"\f---\nprotect: [Makefile]\nlease: 5m\n---\n\f- S1: check: `make`\n\f- V1: words\n"
	seeds := []string{
		"---\ncheck: make\nserves: [R1]\nwatch: ['*.go']\n---\n# A\n- [ ] one\n\f# B\n\f# C\n" + documents,
		"---\nstatus: done\noutput: {ok: false}\n---\n\f---\ngate: if\nneeds: [{step: a, field: ok}]\n---\n\f---\nneeds: [{step: b, is: falsy}]\nloop: {to: a, max: 2}\n---\n" + documents,
		"---\nneeds: [b]\nstatus: dropped\n---\n\f+++\nneeds = 'a'\nkind = 'merge'\n+++\n\f---\nrun: x\neach: {step: a, field: l}\nstatus: done\nproof: {asked: x}\n---\n" + documents,
		"---\nneeds: [\n\f\f\f# Plan\n",
	}
	for i, seed := range seeds {
		f.Add(seed, seeds[(i+1)%len(seeds)])
		f.Add(seed, seed)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		before, after := fuzzPlan(t, a), fuzzPlan(t, b)
		effects := plan.Compare(before, after, plan.Origin{})
		if added := after.Added(before); a == b && len(effects)+len(added) > 0 {
			t.Errorf("no change has the effects %+v, and adds %+v", effects, added)
		}
		for _, was := range before.Steps {
			if now := after.Step(was.ID); now != nil && len(was.Checks) > 0 && len(now.Checks) == 0 && plan.ClassOf(effects) != plan.ProtectedClass {
				t.Errorf("%s loses its checks without a person: %+v", was.ID, effects)
			}
		}
	})
}
