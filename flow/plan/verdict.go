package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/reason"
	"github.com/flow/flow/flow/phrase"
)

// The verdicts on a requirement.
const (
	Accepted = "accepted"
	Rejected = "rejected"
)

// Subject digests what a verdict on a requirement is about, as two groups of hex digits: its text, and its steps as they were finished.
// Verdicts store it, so the way that it is computed never changes. Renaming a step or renewing its proof leaves it as it is.
func (st *States) Subject(r Requirement) string {
	steps := make([]string, len(r.Steps))
	for i, id := range r.Steps {
		s := st.plan.Step(id)
		parts := []string{string(s.Meaning[:]), string(st.Of(s)), s.Run}
		for _, check := range s.Checks {
			parts = append(parts, check.Run)
		}
		if s.Proof != nil {
			parts = append(parts, s.Proof.At)
		}
		steps[i] = strings.Join(parts, "\x00")
	}
	slices.Sort(steps)
	return string(appendDigest(append(appendDigest(nil, []string{string(st.plan.Item(r.ID).Meaning[:])}), '-'), steps))
}

// Verdicts returns all that were ever given on a requirement, oldest first.
func (p *Plan) Verdicts(requirement string) []*Memo { return p.verdicts[requirement] }

// VerdictOn returns the verdict that stands on a requirement as it is now, or nil. It is the newest, except that no judge overturns a person's rejection.
func (st *States) VerdictOn(r Requirement) (standing *Memo) {
	if len(st.plan.verdicts[r.ID]) == 0 {
		return nil
	}
	subject := st.Subject(r)
	var persons *Memo
	for _, m := range st.plan.verdicts[r.ID] {
		if !m.Current() {
			continue
		} else if !m.Agent {
			persons = m
		}
		if m.For == subject && (standing == nil || standing.Agent || standing.Rejects == "" || !m.Agent) {
			standing = m
		}
	}
	// Finishing a step again with nothing changed gives another subject, and is no answer to the person.
	if text, _, _ := strings.Cut(subject, "-"); persons != nil && persons.Rejects != "" && strings.HasPrefix(persons.For, text) &&
		r.ReadyToJudge() && r.Archived == 0 && !st.workedSince(r, persons) {
		return persons
	}
	return standing
}

// workedSince reports whether a step of a requirement was finished after a verdict. A command, or a finish that changed no file, is no work.
func (st *States) workedSince(r Requirement, verdict *Memo) bool {
	later := st.plan.Memos[slices.Index(st.plan.Memos, verdict):]
	return slices.ContainsFunc(r.Steps, func(id string) bool {
		s := st.plan.Step(id)
		// Clocks differ, and times are only to the second.
		return s.hasProof() && s.Run == "" && s.Proof.Because != reason.NoChange && (s.Proof.At > verdict.Time ||
			slices.ContainsFunc(later, func(m *Memo) bool { return m.About == id && m.reportsFinish() && m.idFits() }))
	})
}

// ReadyToJudge reports whether no step of a requirement is left to do. A must-not needs none.
func (r Requirement) ReadyToJudge() bool { return r.Open == 0 && (r.Done+r.Archived > 0 || r.MustNot) }

// applyVerdicts leaves a requirement open if it was rejected, or if the plan has a judge who is yet to accept it.
func (st *States) applyVerdicts(all []Requirement) {
	hasJudge := st.plan.Policy().Run.Judge != ""
	for i := range all {
		switch r, m := &all[i], st.VerdictOn(all[i]); {
		case m != nil && m.Rejects != "":
			r.State, r.Verdict, r.Reason = "open", Rejected, m.Text
		case m != nil:
			r.Verdict, r.Reason = Accepted, m.Text
		case hasJudge && r.State == "met":
			r.State = "open"
		}
	}
}

func (p *Plan) indexVerdicts() {
	p.verdicts = map[string][]*Memo{}
	for _, m := range p.Memos {
		switch id := cmp.Or(m.Rejects, m.Accepts); {
		case m.Kind != Verdict || id == "":
		case m.idFits():
			p.verdicts[id] = append(p.verdicts[id], m)
		case m.Current() && !p.inherits(m):
			p.problems.add(Warning, "bad-entry", m.File, m.pos(), phrase.Of("take it out; `{person: flow run}` starts the judge, and a person can use `{person: flow review %s --approve}`", id),
				"flow did not write the verdict %s, so it does not count", m.ID)
		}
	}
}
