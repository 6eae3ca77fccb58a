package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/flow/flow/flow/plan"
)

// files are a plan's files by path. A name without ".md" stands for that step, and its text for the front matter.
type files map[string]string

// load gives the plan that has these files on top of a small one. The text "-" removes a file.
func load(t *testing.T, given files) *plan.Plan {
	t.Helper()
	all := files{"GOAL.md": "# Goal\n\n- R1: It works.\n- R2: It is quick.\n", "list": "", "other": "role: builder"}
	maps.Copy(all, given)
	src := fuzzSource{}
	for path, text := range all {
		if text == "-" {
			continue
		}
		if !strings.HasSuffix(path, ".md") {
			path, text = "steps/"+path+"/STEP.md", "---\n"+text+"\n---\n# Step "+path+"\n"
		}
		src[path] = plan.Parse(path, []byte(text))
	}
	p, err := plan.Load(src)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantEffects(t *testing.T, before, after files, origin plan.Origin, want string) {
	t.Helper()
	var got []string
	for _, e := range plan.Compare(load(t, before), load(t, after), origin) {
		got = append(got, fmt.Sprintf("%s: %s", e.Class, e.Text))
	}
	if strings.Join(got, "; ") != want {
		t.Errorf("from %q to %q\n got %s\nwant %s", before, after, strings.Join(got, "; "), want)
	}
}

func TestWhatChangingEachKeyMeans(t *testing.T) {
	const ordinary = "plan: a has its front matter changed"
	const loop = "needs: list\nloop: {to: list, max: %d}\nround: %d"
	cases := map[string][]struct{ before, after, want string }{
		"needs": {
			{"needs: list", "needs: other", "plan: a now needs other; plan: a no longer needs list"},
			{"needs: [list, other]", "needs: [other, list]", ordinary},
		},
		"serves": {
			{"serves: R1", "serves: [R1, R2]", "plan: a now serves R2"},
			{"serves: R1", "", "protected: a no longer serves R1"},
		},
		"check": {
			{"", "check: x", `plan: a gets the check "x"`},
			{"check: [x, y]", "check: x", `protected: a loses its check "y"`},
			{"check: {run: x, tests: 2}", "check: x", `protected: a loses its check "x" with at least 2 tests; plan: a gets the check "x"`},
		},
		"timeout": {{"check: x", "check: x\ntimeout: 1s", ordinary}},
		"watch":   {{"watch: a.go", "watch: b.go", "protected: a no longer watches a.go; plan: a now watches b.go"}},
		"status": {
			{"", "status: blocked", "progress: a is blocked"},
			{"status: done", "", "progress: a is reopened"},
			{"", "status: done", "protected: a is marked done without `flow done`"},
			{"", "status: dropped", "plan: a is dropped"},
			{"watch: w\nserves: R1\nrun: y\ncheck: x", "watch: w\nserves: R1\nrun: y\ncheck: x\nstatus: dropped", "protected: a is dropped, with its check, run, serves, watch"},
			{"status: dropped", "", "plan: a is taken up again"},
		},
		"output": {
			{"output: 1", "output: 2", "plan: a has its output changed"},
			{"check: x\nstatus: done\noutput: 1", "check: x\nstatus: done\noutput: 2", "protected: a has its output changed"},
		},
		"kind": {
			{"", "kind: merge", "plan: a is now a merge, which runs if any of its needs comes through"},
			{"kind: input", "", "plan: a is now of the kind task"},
		},
		"gate": {
			{"gate: if\nneeds: list", "gate: not\nneeds: list", `plan: a has its gate changed from "if" to "not"`},
			{"check: x\nneeds: list", "gate: if\nneeds: list", `protected: a becomes a gate, which is never held to its check; protected: a loses its check "x"`},
		},
		"run": {{"run: x", "run: y", `protected: a no longer runs "x"; plan: a now runs "y"`}},
		"loop": {
			{fmt.Sprintf(loop, 2, 0), fmt.Sprintf(loop, 3, 0), "plan: a now loops back to list, for at most 3 rounds"},
			{fmt.Sprintf(loop, 2, 0), "needs: list", "plan: a no longer loops back to list"},
			{fmt.Sprintf(loop, 2, 1), fmt.Sprintf(loop, 3, 1), "protected: a is let off the bound of a loop that is under way; plan: a now loops back to list, for at most 3 rounds"},
		},
		"each": {
			{"", "each: list", "plan: a now runs for each element of list, and not at all if there is none"},
			{"run: x", "run: x\neach: list", "protected: a now runs for each element of list, and not at all if there is none"},
			{"serves: R1\neach: list", "serves: R1\neach: {step: list, field: none}", "protected: a now runs for each element of list.none, and not at all if there is none"},
			{"run: x\neach: list", "run: x", "protected: a no longer runs for each element of list"},
			{"run: x\neach: list", "run: x\neach: {step: list}", ordinary},
		},
		"evidence": {
			{"evidence: checked", "evidence: proven", "plan: a now has to be finished as proven"},
			{"evidence: proven", "evidence: checked", "protected: a can be finished as checked, where it had to be proven"},
			{"evidence: proven", "evidence: proven\nrun: x", `protected: a can be finished as claimed, where it had to be proven; plan: a now runs "x"`},
		},
		"parent": {
			{"", "parent: list", "plan: a is now a part of list"},
			{"", "parent: EPIC-7", ordinary},
			{"parent: list", "", "protected: a is no longer a part of list, which then does not wait for it; " + ordinary},
		},
		"priority": {{"priority: high", "priority: P4", ordinary}},
		"found_in": {{"found_in: list", "", ordinary}},
		"labels":   {{"labels: bug", "", ordinary}},
		"role":     {{"role: x", "role: y", ordinary}},
		"round": {
			{fmt.Sprintf(loop, 3, 1), fmt.Sprintf(loop, 3, 2), "plan: a has its round changed from 1 to 2"},
			{fmt.Sprintf(loop, 3, 2), fmt.Sprintf(loop, 3, 1), "protected: a is let off the bound of a loop that is under way"},
		},
		"proof": {
			{"status: done\nproof: {asked: x}", "status: done", "protected: a stays done but loses its proof"},
			{"check: {run: x, tests: 1}\nproof: {tests: 5}", "check: {run: x, tests: 1}", "protected: a forgets that 5 tests passed"},
		},
	}
	for _, key := range plan.Keys(plan.StepFile) {
		if cases[key.Name] == nil {
			t.Errorf("add a case that shows what changing %s means", key.Name)
		}
	}
	for _, changes := range cases {
		for _, c := range changes {
			wantEffects(t, files{"a": c.before}, files{"a": c.after}, plan.Origin{}, c.want)
		}
	}
}

func TestWhatChangingThePlanMeans(t *testing.T) {
	const a = "steps/a/STEP.md"
	body := func(text string) files { return files{a: "# A\n\n" + text + "\n"} }
	entry := func(agent bool, text string) files {
		return files{"PROGRESS.md": plan.Entry{ID: "E-4k2m9q7xcd", Kind: plan.Note, Time: "2026-01-05T10:00:00Z", Author: "sam", Agent: agent, Text: text}.Markdown()}
	}
	for name, c := range map[string]struct {
		before, after files
		want          string
	}{
		"nothing":           {files{"a": "check: x"}, files{"a": "check: x"}, ""},
		"a user's own key":  {files{"a": ""}, files{"a": "owner: sam"}, "plan: a has its front matter changed"},
		"text":              {body("One."), body("Two."), "plan: a has its text changed"},
		"a tick":            {body("- [ ] x"), body("- [x] x"), `progress: a has "x" ticked`},
		"a lost box":        {body("- [ ] x"), body(""), `protected: a loses the acceptance box "x"; plan: a has its text changed`},
		"a new step":        {nil, files{a: "---\nrun: x\neach: list\n---\n# A\n- [ ] x\n"}, `plan: a is added, titled "A"; plan: a now runs "x"`},
		"a removed step":    {files{"a": ""}, nil, "plan: a is removed"},
		"a removed check":   {files{"a": "check: x"}, nil, "protected: a is removed, with its check"},
		"a requirement":     {nil, files{"GOAL.md": "# Goal\n\n- R1: It works.\n"}, "protected: R2 is removed: It is quick."},
		"the policy":        {files{"IMPLEMENTATION.md": "---\nprotect: x\n---\n"}, files{"IMPLEMENTATION.md": "# Rules\n"}, "protected: protect changes from x to nothing; protected: the text of IMPLEMENTATION.md is changed"},
		"an agent's entry":  {nil, entry(true, "x"), "progress: note E-4k2m9q7xcd is added: x"},
		"a person's entry":  {nil, entry(false, "x"), "protected: note E-4k2m9q7xcd is added in the name of a person, sam: x"},
		"a rewritten entry": {entry(true, "x"), entry(true, "y"), "protected: note E-4k2m9q7xcd is changed from: x"},
		"a renamed source of each": {
			files{"a": "run: x\neach: list"},
			files{"a": "run: x\neach: items", "list": "-", "steps/items/STEP.md": "# Step list\n"},
			"plan: a has its front matter changed; plan: items is renamed from steps/list",
		},
		"a gate before a check": {
			files{"a": "check: x", "g": "gate: if\nneeds: list"},
			files{"a": "check: x\nneeds: g", "g": "gate: if\nneeds: list"},
			"protected: a can now be skipped by a gate in a way that it could not before; plan: a now needs g",
		},
	} {
		t.Run(name, func(t *testing.T) { wantEffects(t, c.before, c.after, plan.Origin{}, c.want) })
	}
}

func TestAProofCountsOnlyIfFlowWroteIt(t *testing.T) {
	open := files{"a": "check: x"}
	p := load(t, open)
	done := files{"a": "check: x\nstatus: done\nproof: {asked: " + p.Asked(p.Step("a")) + "}"}
	wantEffects(t, open, done, plan.Origin{}, "protected: a is marked done without `flow done`")
	wantEffects(t, open, done, plan.Origin{Finished: []string{"a"}}, "progress: a is finished")
	wantEffects(t, open, done, plan.Origin{TrustProofs: true}, "progress: a is finished")
	wantEffects(t, done, files{"a": strings.Replace(done["a"], "x", "[x, y]", 1)}, plan.Origin{}, `plan: a gets the check "y"; plan: a is outdated, and is offered again`)
}

// Users' files hold these digests, so they can never change.
func TestProofsKeepTheirDigests(t *testing.T) {
	for front, want := range map[string]string{
		"":       "6cc1384e-ba768b33-e3b0c442",
		"run: y": "6cc1384e-bb532e7d-e3b0c442",
		"serves: [R2, R1, R2]\ncheck: [x, {run: z, expect: ok, tests: 2, count: n}]\nrun: y":                     "6cc1384e-93eecf08-5d4abcc5",
		"run: y\nneeds: list\neach: list\nwatch: w\ntimeout: 1s\nrole: r\nkind: merge\nloop: {to: list, max: 2}": "6cc1384e-bb532e7d-e3b0c442",
	} {
		if p := load(t, files{"a": front}); p.Asked(p.Step("a")) != want {
			t.Errorf("%q asks for %s, and did ask for %s", front, p.Asked(p.Step("a")), want)
		}
	}
}

func TestEveryKeyThatNamesAStepIsAMention(t *testing.T) {
	namesStep := func(key plan.Key) bool { return key.RefersTo == "step" }
	for _, key := range plan.Keys(plan.StepFile) {
		value := "list"
		if i := slices.IndexFunc(key.Keys, namesStep); i >= 0 {
			value = "{" + key.Keys[i].Name + ": list, max: 1}"
		} else if !namesStep(key) {
			continue
		}
		if refs := load(t, files{"a": key.Name + ": " + value}).Step("a").Mentions(); len(refs) != 1 || refs[0].ID != "list" || refs[0].At.Line != 2 {
			t.Errorf("%s: %s mentions %v", key.Name, value, refs)
		}
	}
}
