package engine

import (
	"path"
	"slices"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// renameMemory is how many revisions back a rename is looked for.
const renameMemory = 200

func folderName(file string) string { return path.Base(path.Dir(file)) }

// renamedTo returns the step that had this id until a recent revision renamed it, or nil.
func (tx *planTx) renamedTo(id string) *plan.Step {
	log, _ := tx.history.Log(renameMemory)
	for {
		last := slices.IndexFunc(log, func(e revision.Entry) bool {
			return slices.ContainsFunc(e.Paths, func(file string) bool { return folderName(file) == id })
		})
		if last < 0 {
			return nil
		}
		if id = tx.renamedIn(log[last], id); id == "" {
			return nil
		}
		if step := tx.plan.Step(id); step != nil {
			return step
		}
		log = log[:last] // it was renamed again, or removed
	}
}

// renamedIn returns the id that a revision gave to a step, or "".
func (tx *planTx) renamedIn(e revision.Entry, id string) string {
	if e.Parent == "" {
		return ""
	}
	before, err := tx.at(e.Parent)
	if err != nil {
		return ""
	}
	after, err := tx.at(e.Revision)
	if err != nil {
		return ""
	}
	for _, effect := range plan.Compare(before.plan, after.plan, plan.Origin{}) {
		if effect.Was == id {
			return effect.Step
		}
	}
	return ""
}
