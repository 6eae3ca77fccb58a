package plan

import "strings"

// A PersonsPart is what a step waits for a person to do.
type PersonsPart struct {
	Step string `json:"step"`
	// Whole is set if the step is theirs to do. Otherwise it is finished but for their ticks.
	Whole bool         `json:"whole"`
	Boxes []PersonsBox `json:"boxes"`
	// Files are those that its worker left for them.
	Files []string `json:"files,omitempty"`
	// Digest is the step's [States.Digest].
	Digest string `json:"digest"`
}

// A PersonsBox is a box that only a person may tick. N counts all of the step's boxes, from 1.
type PersonsBox struct {
	N      int    `json:"n"`
	Text   string `json:"text"`
	Ticked bool   `json:"ticked"`
}

// PersonsPart returns nil unless the step waits for a person now.
func (st *States) PersonsPart(s *Step) *PersonsPart {
	p, state := st.plan, st.Of(s)
	part := &PersonsPart{Step: s.ID, Boxes: []PersonsBox{}}
	switch {
	case state == Blocked && s.Status == MarkedDone && s.AwaitsTick() && p.Proven(s):
		part.Files = p.filesLeft(s)
	case state.Offered() && p.ForPerson(s):
		part.Whole = true
	default:
		return nil
	}
	for i, box := range s.Boxes {
		if p.BoxForPerson(s, box) {
			part.Boxes = append(part.Boxes, PersonsBox{i + 1, strings.TrimPrefix(box.Text, "(person) "), box.Ticked})
		}
	}
	part.Digest = st.Digest(s.ID)
	return part
}
