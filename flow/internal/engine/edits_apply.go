package engine

import (
	"errors"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// applyEdits makes the edits in order, and returns those that were refused and those that clash, by their indexes.
// An edit of a broken file is tried again after each later write, which may have fixed the file.
func (ed *edit) applyEdits(edits []Edit, keepClashes bool) (failed map[int]*fault.Error, clashing map[int][]Clash, err error) {
	failed, clashing = map[int]*fault.Error{}, map[int][]Clash{}
	chosen := choicesIn(edits)
	try := func(i int, change Edit) error {
		before := maps.Clone(ed.draft.Files)
		clashes, err := ed.applyEdit(change, chosen)
		if clashes != nil && keepClashes {
			clashing[i] = clashes
		} else if err != nil {
			ed.draft.Files = before
		}
		delete(failed, i)
		if refusal, refused := errors.AsType[*fault.Error](err); refused {
			failed[i] = refusal
			return nil
		}
		return err
	}
	for i, change := range joinedWrites(edits) {
		if err := try(i, change); err != nil {
			return nil, nil, err
		}
		for _, earlier := range slices.Sorted(maps.Keys(failed)) {
			if change.Op == "write" && edits[earlier].Op != "write" && failed[earlier].Code == fault.InvalidPlan {
				if err := try(earlier, edits[earlier]); err != nil {
					return nil, nil, err
				}
			}
		}
	}
	return failed, clashing, nil
}

// applyEdit makes one edit. One that clashes is made with its own text, and is still refused.
func (ed *edit) applyEdit(change Edit, chosen choices) ([]Clash, error) {
	drafted, err := ed.onDraftedPlan()
	if err != nil {
		return nil, err
	}
	switch change = ed.followRenames(change, drafted.plan); change.Op {
	case "write":
		defer ed.unsealIfProofChanged(change.Path, ed.draft.Files[change.Path])
		return drafted.rewrite(change.Path, change.Was, change.Text, chosen)
	case "field":
		return drafted.fillIn(change, chosen)
	}
	return nil, drafted.editGraph(change)
}

// unsealIfProofChanged keeps typed text from passing for a proof that an earlier edit had flow write.
func (ed *edit) unsealIfProofChanged(file string, before *Change) {
	proof := func(c *Change) string { return string(markdown.Parse(c.New).Front.Get("proof").JSON()) }
	if now := ed.draft.Files[file]; before != nil && now != nil && now.Sealed && proof(before) != proof(now) {
		now.Sealed = false
	}
}

// followRenames makes an edit name its steps as the plan does now.
func (ed *edit) followRenames(change Edit, drafted *plan.Plan) Edit {
	if change.Path = pathAsInPlan(drafted, change.Path); change.Op == "field" || change.Op == "write" && change.Was != "" {
		change.Path = ed.pathNow(change.Path)
	}
	if change.Op == "add" {
		return change
	}
	for _, id := range []*string{&change.Step, &change.From} {
		if *id != "" && drafted.Step(*id) == nil && ed.base.plan.Step(*id) == nil {
			if step := ed.renamedTo(*id); step != nil {
				*id = step.ID
			}
		}
	}
	return change
}

// pathNow returns where a step's file is after a rename, and any other path as it is.
func (ed *edit) pathNow(file string) string {
	if plan.RoleOf(file) == plan.StepFile && !ed.has(file) && ed.base.plan.File(file) == nil {
		if step := ed.renamedTo(folderName(file)); step != nil {
			return step.Path
		}
	}
	return file
}
