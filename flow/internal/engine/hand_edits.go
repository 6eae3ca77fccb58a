package engine

import (
	"fmt"
	"slices"

	"github.com/flow/flow/flow/plan"
)

// loosenedByHand lists what is loosened between a confirmed plan and another version. A proof that fits its step is taken
// as flow's, since a squash or a cherry-pick brings in real ones, unless it is from a draft that was never committed.
func (tx *planTx) loosenedByHand(confirmed, edited *version) []plan.Effect {
	effects := tx.withoutMergedBack(loosenings(confirmed, edited, plan.Origin{TrustProofs: true}), confirmed.plan, edited.plan)
	arrived := map[string]*plan.Step{}
	for _, s := range edited.plan.Steps {
		if was := confirmed.plan.Step(s.ID); s.Proof != nil && s.Status == plan.MarkedDone && (was == nil || was.Proof == nil || was.Proof.Asked != s.Proof.Asked || was.Proof.At != s.Proof.At) {
			arrived[s.ID] = s
		}
	}
	if len(arrived) == 0 {
		return effects
	}
	for _, d := range tx.uncommittedDrafts() {
		for _, id := range d.Finished {
			s := arrived[id]
			if s == nil || d.Files[s.Path] == nil {
				continue
			}
			if proposed := plan.Parse(s.Path, d.Files[s.Path].New).Step.Proof; proposed != nil && *proposed == *s.Proof {
				delete(arrived, id)
				e := plan.Effect{Class: plan.ProtectedClass, Step: id, File: s.Path, Pos: s.StatusAt, Loosens: true,
					Text: id + " " + fmt.Sprintf("has its proof from draft %s, which was not committed", d.ID)}
				for _, later := range edited.plan.Following(s) {
					e.Touches = append(e.Touches, later.ID)
				}
				effects = append(effects, e)
			}
		}
	}
	return effects
}

// uncommittedDrafts returns the open and the discarded drafts that can be read.
func (tx *planTx) uncommittedDrafts() []*draft {
	drafts, _ := tx.openDrafts()
	closed, _ := tx.history.List(closedFolder)
	for _, id := range closed {
		if d, err := tx.readDraft(closedFolder, id); err == nil {
			drafts = append(drafts, d)
		}
	}
	return slices.DeleteFunc(drafts, func(d *draft) bool { return d.Revision != "" })
}
