package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/phrase"
)

// A Selection is what can be archived together without changing the state of anything that stays.
type Selection struct {
	Steps []*Step
	// Stays says why each finished step that was wanted cannot go.
	Stays map[*Step]phrase.Text

	states *States
	going  map[*Step]bool
	// inside gives the outermost requirement for each that is written inside another.
	inside map[string]string
}

// SelectForArchive picks, among the wanted steps, those that are settled and that no other step still depends on.
// held gives a further reason for a step to stay, or "".
func (st *States) SelectForArchive(wanted func(*Step) bool, held func(*Step) phrase.Text) *Selection {
	p := st.plan
	sel := &Selection{states: st, going: map[*Step]bool{}, Stays: map[*Step]phrase.Text{}}
	var staying []*Step
	for _, s := range p.Steps {
		if sel.going[s] = wanted(s) && st.Of(s).Settled(); !sel.going[s] {
			staying = append(staying, s)
		}
	}
	keep := func(s *Step, why phrase.Text) {
		if sel.going[s] && why != "" {
			sel.going[s], sel.Stays[s], staying = false, why, append(staying, s)
		}
	}
	// This goes by the key, since a parent that flow cannot use today may be usable once other steps are gone.
	parts := map[string][]*Step{}
	for _, s := range p.Steps {
		if parts[s.Parent.ID] = append(parts[s.Parent.ID], s); sel.going[s] {
			keep(s, held(s))
		}
	}
	sel.findNesting()
	judged := sel.judgedTogether(keep)
	for ; len(staying) > 0; staying = staying[1:] {
		s := staying[0]
		st.keepWith(s, keep)
		for _, relative := range append(parts[s.ID], p.Step(s.Parent.ID)) {
			keep(relative, phrase.Of("a parent and its parts are archived together, and %s stays", s.ID))
		}
		for _, ref := range s.Serves {
			if s.Gate != "" || st.Of(s) == Dropped {
				break
			}
			for _, id := range judged[sel.outermost(ref.ID)] {
				keep(p.Step(id), phrase.Of("it was accepted together with %s, which stays", s.ID))
			}
			delete(judged, sel.outermost(ref.ID))
		}
	}
	sel.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return !sel.going[s] })
	return sel
}

// judgedTogether keeps the steps of the requirements that wait for a verdict or were rejected. A verdict is about a requirement's
// steps, so those of an accepted one go only along with it. It returns them by the outermost requirement.
func (sel *Selection) judgedTogether(keep func(*Step, phrase.Text)) map[string][]string {
	judged, unmet := map[string][]string{}, map[string]string{}
	all := sel.states.Requirements()
	for _, r := range all {
		if outer := sel.outermost(r.ID); r.Verdict == Accepted {
			judged[outer] = append(judged[outer], r.Steps...)
		}
		if r.State != "met" || r.MustNot {
			unmet[sel.outermost(r.ID)] = r.ID
		}
	}
	for _, r := range all {
		var why phrase.Text
		if other := unmet[sel.outermost(r.ID)]; r.State == "open" && r.ReadyToJudge() {
			why = phrase.Of("it serves %s, which has not been accepted", r.ID)
		} else if r.Verdict == Accepted && other != "" && !r.MustNot {
			why = phrase.Of("it serves %s, which is archived together with %s, and that has to stay", r.ID, other)
		}
		for _, id := range r.Steps {
			keep(sel.states.plan.Step(id), why)
		}
	}
	return judged
}

// findNesting notes which requirements are written inside others. The outer one's text includes them, so they go or stay together.
func (sel *Selection) findNesting() {
	sel.inside = map[string]string{}
	outer, end := "", 0
	for _, item := range cmp.Or(sel.states.plan.Document(GoalFile), &File{}).Items {
		if item.At.Line <= end {
			sel.inside[item.ID] = outer
		} else {
			outer, end = item.ID, item.At.Line+strings.Count(item.Text, "\n")
		}
	}
}

func (sel *Selection) outermost(id string) string { return cmp.Or(sel.inside[id], id) }

// keepWith keeps the steps that must stay because s does.
func (st *States) keepWith(s *Step, keep func(*Step, phrase.Text)) {
	p := st.plan
	for _, need := range s.Needs {
		from := p.Step(need.Step)
		if from != nil && (s.readsNeeds() || from.Gate != "" || st.Of(from) == Skipped || from.Output != nil && !st.Of(s).Settled()) {
			keep(from, phrase.Of("%s depends on how it ended", s.ID))
		}
	}
	for _, user := range p.Users(s) {
		if user.readsNeeds() || st.Of(user) == Skipped {
			keep(user, phrase.Of("it depends on how %s ends", s.ID))
		}
	}
	if s.Each != nil {
		keep(p.Step(s.Each.Step), phrase.Of("%s runs for each element in its output", s.ID))
	}
	if s.Loop != nil && p.Step(s.Loop.To) != nil {
		for _, round := range p.Following(p.Step(s.Loop.To)) {
			keep(round, phrase.Of("the loop of %s can reopen it", s.ID))
		}
	}
}

// metRequirements returns the requirements of GOAL.md that are met and have no step that stays. A must-not always holds.
func (sel *Selection) metRequirements() map[string]bool {
	met, p := map[string]bool{}, sel.states.plan
	for _, r := range sel.states.Requirements() {
		met[r.ID] = r.State == "met" && !r.MustNot && !slices.ContainsFunc(r.Steps, func(id string) bool { return !sel.going[p.Step(id)] })
	}
	return met
}

// tiedEntries returns the entries that must stay in their place: those that bear on others, results with follow-ups,
// which the planner goes by, and the last one, so that git can merge what another branch adds after it.
func (sel *Selection) tiedEntries() map[string]bool {
	p, tied := sel.states.plan, map[string]bool{}
	for _, m := range p.Memos {
		if m.Ref != "" || m.Was != "" || m.Step != m.About || m.HandOver().FollowUps != nil {
			tied[m.ID], tied[m.Ref] = true, true
		}
	}
	if f := p.Document(ProgressFile); f != nil && len(f.Entries) > 0 {
		tied[f.Entries[len(f.Entries)-1].ID] = true
	}
	return tied
}
