package plan

// A Requirement is how far one requirement of GOAL.md has come.
type Requirement struct {
	ID string `json:"id"`
	// State is "met", "open" or "unserved"; or "must-not" for a must-not that no step serves, or only skipped ones.
	State   string   `json:"state"`
	Text    string   `json:"text"`
	MustNot bool     `json:"must_not"`
	Steps   []string `json:"steps"` // that serve it, other than gates and dropped steps
	Done    int      `json:"done"`
	Open    int      `json:"open"`
	// Archived counts the archived steps that were done for it, which Steps and Done leave out.
	Archived int `json:"archived,omitempty"`
	// Evidence is the grade of the weakest of those that are done.
	Evidence Grade `json:"evidence,omitempty"`
	// Verdict is [Accepted] or [Rejected] once the requirement has been judged as it is now, and Reason says why.
	Verdict string `json:"verdict,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// LacksSteps reports whether a requirement needs a step, and has none that is done or left to do.
func (r Requirement) LacksSteps() bool {
	return r.State == "unserved" || r.State == "open" && r.Done+r.Archived+r.Open == 0
}

// Requirements returns the progress of each requirement, in the order of GOAL.md.
func (st *States) Requirements() []Requirement {
	items := st.plan.Items(GoalFile)
	all := make([]Requirement, len(items))
	byID := make(map[string]*Requirement, len(items))
	for i, item := range items {
		all[i] = Requirement{ID: item.ID, Text: item.Text, MustNot: item.MustNot, Steps: []string{}}
		all[i].Archived, all[i].Evidence = countSteps(st.plan.archivedIndexes[item.ID]), st.plan.archivedWork[item.ID].Evidence
		byID[item.ID] = &all[i]
	}
	for i, s := range st.plan.Steps {
		for _, ref := range s.Serves {
			r := byID[ref.ID]
			if r == nil || s.Gate != "" || st.state[i] == Dropped || len(r.Steps) > 0 && r.Steps[len(r.Steps)-1] == s.ID {
				continue
			}
			r.Steps = append(r.Steps, s.ID)
			if st.state[i] == Done {
				if r.Done++; r.Done+r.Archived == 1 || s.Grade().Below(r.Evidence) {
					r.Evidence = s.Grade()
				}
			} else if !st.state[i].Settled() {
				r.Open++
			}
		}
	}
	for i := range all {
		switch r := &all[i]; {
		case r.Done+r.Archived > 0 && r.Open == 0:
			r.State = "met"
		case r.MustNot && r.Open == 0:
			r.State = "must-not"
		case len(r.Steps) > 0:
			r.State = "open"
		default:
			r.State = "unserved"
		}
	}
	st.applyVerdicts(all)
	return all
}
