package plan

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/gates"
)

const unclaimedWords = "no requirement or decision mentions the user's words %s"

// validate finds what is wrong between files; each file's own problems are known already.
func (p *Plan) validate() {
	if !p.Exists() {
		p.problems.add(Error, "no-plan", string(WorkflowFile), Pos{}, "create or restore one of them", "a plan needs a WORKFLOW.md or a GOAL.md")
	}
	served := map[string]bool{}
	for i, s := range p.Steps {
		p.validateEdges(i, s)
		if strings.ContainsFunc(s.Path, func(c rune) bool { return c == '\\' || unicode.IsControl(c) }) {
			p.problems.add(Error, "bad-id", s.Path, Pos{}, "rename the folder", "flow cannot keep a path that holds a backslash or a control character")
		}
		for _, ref := range s.Serves {
			if p.items[ref.ID] == nil || path.Base(ref.ID)[0] != 'R' {
				if ref.Inherited {
					continue
				}
				p.problems.add(Error, "unknown-requirement", s.Path, ref.At, p.requirementHint(ref.ID), "%q is not a requirement in GOAL.md", shorten(ref.ID))
				if upper := strings.ToUpper(ref.ID); p.items[upper] != nil && upper[0] == 'R' {
					p.problems.suggest(upper)
				}
			} else if !s.dropped() && s.Gate == "" {
				served[ref.ID] = true
			}
		}
	}
	p.validateLoops()
	p.validateBranches()
	p.markStepsWithErrors()
	p.validateProofs()
	for _, r := range p.Items(GoalFile) {
		if !r.MustNot && !served[r.ID] && p.archivedWork[r.ID].Done == 0 {
			p.problems.add(Warning, "unserved-requirement", p.fileWith(&r).Path, r.At, phrase.Of("add serves: [%s] to the step that delivers it", r.ID), "no step serves %s", r.ID)
			served[r.ID] = true // once is enough for an id that is defined twice
		}
	}
	if words := p.Items(VoiceFile); len(words) > 0 {
		claimants, severity := p.Claimants(), Error
		if p.Policy().Run.Planner != "" { // its next turn takes them up
			severity = Warning
		}
		for _, v := range words {
			if claimants[v.ID] == nil {
				p.problems.add(severity, "unclaimed-words", p.Document(VoiceFile).Path, v.At,
					phrase.Of("mention %[1]s in a requirement in GOAL.md, or record why not: {flow note --kind decision '%[1]s is not a requirement: …'}", v.ID),
					unclaimedWords, v.ID)
			}
		}
	}
}

func (p *Plan) validateEdges(i int, s *Step) {
	if s.Gate != "" && !s.Gate.Accepts(len(s.Needs)) {
		wants := "two or more"
		if s.Gate.Accepts(1) {
			wants = "one"
		}
		p.problems.add(Error, "bad-gate", s.Path, s.GateAt, "list its operands under needs", "this %s gate has %s, and takes %s", s.Gate, phrase.Count(len(s.Needs), "operand"), wants)
	}
	for k, need := range s.Needs {
		j := p.needs[i][k]
		if j < 0 {
			p.unknownStep(s, need.Step, need.At)
			continue
		}
		switch from := p.Steps[j]; {
		case s.Unreadable || from.Unreadable:
		case from.Gate != "" && need.Field != "":
			p.problems.add(Error, "bad-gate", s.Path, need.At, "remove the key field", "%s is a gate, and its value has no field %q", from.ID, shorten(need.Field))
		case from.Gate == "" && s.Gate == "" && (need.Field != "" || need.Is != ""):
			p.problems.add(Error, "bad-gate", s.Path, need.At, "put a step with gate: if between the two", "field and is apply only to an edge into or out of a gate")
		case s.Gate != "" && s.Status != MarkedDropped && from.Run != "" && from.Each == nil && need.Field == "":
			p.problems.add(Warning, "whole-result", p.fileOf(s, need), need.At, phrase.Of("read one field of it: needs: [{step: %s, field: ok}]", from.ID),
				"the gate %s reads the whole output of %s, so it cannot tell whether the command failed", s.ID, from.ID)
		case from.Gate == "" && s.Gate != "" && from.Status == MarkedDone:
			p.validateOperand(s, need, from)
		}
	}
	if s.Each != nil && p.Step(s.Each.Step) == nil {
		p.unknownStep(s, s.Each.Step, s.Each.At)
	}
}

func (p *Plan) validateOperand(gate *Step, need Need, from *Step) {
	if _, found := outputField(from.Output, need.Field); !found {
		p.problems.add(Warning, "missing-output", p.fileOf(gate, need), need.At, phrase.Of("reopen %s and finish it with {--output}", from.ID),
			"%s is done but has no %s, so this gate waits", from.ID, outputName(need))
	} else if warning := stringFalseWarning(need, from.Output); warning != "" {
		p.problems.add(Warning, "string-false", p.fileOf(gate, need), need.At, "output the Boolean false, without quotes", "%s", warning)
	}
}

func stringFalseWarning(need Need, output json.RawMessage) string {
	value, _ := outputField(output, need.Field)
	if text, _ := value.(string); strings.EqualFold(strings.TrimSpace(text), "false") && need.predicate() != gates.NonEmpty {
		return fmt.Sprintf("the %s of %s is the string %q, which counts as true", outputName(need), need.Step, text)
	}
	return ""
}

// StringFalse warns of each given output that a gate would read as true although it says "false".
func (p *Plan) StringFalse(given Given) (warnings []string) {
	for _, s := range p.Steps {
		for _, need := range s.Needs {
			if output, ok := given.Finished[need.Step]; ok && s.Gate != "" && stringFalseWarning(need, output) != "" {
				warnings = append(warnings, "at the gate "+s.ID+", "+stringFalseWarning(need, output))
			}
		}
	}
	return warnings
}

func outputName(need Need) string {
	if need.Field == "" {
		return "output"
	}
	return fmt.Sprintf("output field %q", need.Field)
}

func (p *Plan) unknownStep(s *Step, id string, at Pos) {
	if f := p.ArchiveOf(id); f != nil && p.items[id] == nil {
		p.problems.add(Error, "unknown-step", s.Path, at, "remove it from here: a step can need an archived one that was done or dropped, but a gate, a merge, a loop or each cannot",
			"%q is archived in %s, so how it ended cannot be read", shorten(id), f.Path)
		return
	}
	hint, meant := phrase.Of("create it with `{flow add %s}`, or remove it from here", shorten(id)), ""
	if strings.ContainsAny(id, ",，、") {
		hint = "write several ids as a list: [a, b]"
	} else {
		meant = p.guessStep(id)
	}
	p.problems.add(Error, "unknown-step", s.Path, at, hint, "%q is not a step", shorten(id))
	p.problems.suggest(meant)
}

// guessStep is NearestStep for a diagnostic. Each guess looks at every step, so a huge plan gets only a few.
func (p *Plan) guessStep(id string) string {
	if p.suggestions++; p.suggestions*len(p.Steps) > 1_000_000 {
		return ""
	}
	return p.NearestStep(id)
}

func (p *Plan) requirementHint(id string) phrase.Text {
	if strings.ContainsAny(id, ",，、") {
		return "write several ids as a list: [R1, R2]"
	}
	if goal := p.Document(GoalFile); goal != nil && len(goal.Items) > 0 {
		known := goal.Items
		return phrase.Of("GOAL.md has %s, from %s to %s", phrase.Count(len(known), "requirement"), known[0].ID, known[len(known)-1].ID)
	}
	return "write requirements in GOAL.md as list items: - R1: text"
}

// markStepsWithErrors notes the steps with errors of their own, which must not be worked on.
func (p *Plan) markStepsWithErrors() {
	p.hasErrors = make([]bool, len(p.Steps))
	for _, d := range p.problems {
		if d.Severity != Error || RoleOf(d.File) != StepFile {
			continue
		}
		if i, ok := p.index[stepID(d.File)]; ok && p.Steps[i].Path == d.File {
			p.hasErrors[i] = true
		}
	}
}

func (p *Plan) validateProofs() {
	p.notDoneReasons = make([]string, len(p.Steps))
	for i, s := range p.Steps {
		if s.Status != MarkedDone || s.Gate != "" || s.FinishesWithParts() {
			continue
		}
		switch p.notDoneReasons[i] = p.whyNotDone(s); {
		case p.notDoneReasons[i] == "":
		case s.hasProof():
			p.problems.add(Warning, "outdated", s.Path, s.StatusAt, phrase.Of("bring the work up to date, then run `{flow done %s}`", s.ID), "%s is outdated: %s", s.ID, p.notDoneReasons[i])
		default:
			p.problems.add(Error, "unproven-done", s.Path, s.StatusAt, phrase.Of("`{flow done %s}` runs the check and writes the proof; until then the status is todo", s.ID),
				"%s is marked done, but %s", s.ID, p.notDoneReasons[i])
		}
	}
}

// Added returns the errors that p has and old did not. Only those count against a draft,
// so that a broken plan can be fixed a piece at a time.
func (p *Plan) Added(old *Plan) []Diagnostic {
	type identity struct{ code, file, message string }
	had := map[identity]int{}
	for _, d := range old.Diagnostics {
		had[identity{d.Code, d.File, d.Message}]++
	}
	// New words are unclaimed at first, and recording them must not fail for that.
	for id := range p.items {
		if id[0] == 'V' && old.items[id] == nil {
			had[identity{"unclaimed-words", p.Document(VoiceFile).Path, fmt.Sprintf(unclaimedWords, id)}]++
		}
	}
	var added []Diagnostic
	newCycle := p.addsCycle(old)
	for _, d := range p.Diagnostics {
		key := identity{d.Code, d.File, d.Message}
		had[key]--
		isNew := had[key] < 0
		// Only one cycle is reported for each group of steps that wait for each other, so the message does not show a new one.
		if role := RoleOf(d.File); d.Code == "cycle" && (role == StepFile || role == WorkflowFile) {
			isNew = newCycle
		}
		if isNew && p.breaksParent(d, old) {
			d.Severity = Error
		}
		if isNew && d.Severity == Error {
			added = append(added, d)
		}
	}
	return added
}

// breaksParent reports whether a new warning about a parent is the fault of the change, and not the plan's own use of the key:
// the parent is a step that cannot be one, or was a step until now.
func (p *Plan) breaksParent(d Diagnostic, old *Plan) bool {
	if d.Code != "bad-parent" && d.Code != "unknown-parent" {
		return false
	}
	s, was := p.Step(stepID(d.File)), old.Step(stepID(d.File))
	return d.Code == "bad-parent" || old.Step(s.Parent.ID) != nil && was != nil
}
