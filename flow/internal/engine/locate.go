package engine

import (
	"slices"

	"github.com/flow/flow/flow/plan"
)

// loosenings lists what has been loosened between two versions, each at the line that was edited.
func loosenings(before, after *version, origin plan.Origin) []plan.Effect {
	const mostLocated = 50 // each may cost a call to git
	effects := slices.DeleteFunc(plan.Compare(before.plan, after.plan, origin), func(e plan.Effect) bool { return !e.Loosens })
	for i, e := range effects[:min(len(effects), mostLocated)] {
		if !wholeFile(e.Pos) {
			continue
		}
		was, _ := before.read(e.File)
		if is, _ := after.read(e.File); was != nil && is != nil {
			effects[i].Pos = e.PlaceIn(was, is)
		}
	}
	return effects
}

func wholeFile(at plan.Pos) bool { return at.Line == 1 && at.Width == 0 }
