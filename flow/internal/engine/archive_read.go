package engine

import (
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// withArchived returns the version with the archives brought back that have these ids, or all with no id.
// The Unpacked is nil if there was nothing to bring back.
func (v *version) withArchived(ids ...string) (*version, *plan.Unpacked, error) {
	u, err := v.plan.Unpack(ids...)
	if u == nil {
		return v, nil, err
	}
	return &version{revision: v.revision, plan: u.Plan, source: v.source, bytes: func(file string) ([]byte, error) {
		if archive, _, text := u.From(file); archive != "" {
			return []byte(text), nil
		}
		return v.bytes(file)
	}}, u, nil
}

// withArchived is for a transaction that writes nothing.
func (tx *planTx) withArchived(ids ...string) (*planTx, error) {
	u, err := tx.plan.Unpack(ids...)
	if u == nil {
		return tx, err
	}
	whole := *tx
	whole.plan = u.Plan
	return &whole, nil
}

// IncludeArchived makes the rest of a view that writes nothing have these steps, if they are archived.
func (v *View) IncludeArchived(ids ...string) (err error) {
	if len(ids) > 0 {
		v.tx, err = v.tx.withArchived(ids...)
		v.Plan = v.tx.plan
	}
	return err
}

// keepArchivesWhole chooses, with an archive, the files that gave up what is in it. Taking back the archive alone would lose that.
func (tx *planTx) keepArchivesWhole(chosen map[string]bool, confirmed *plan.Plan) {
	for _, pair := range [][2]*plan.Plan{{confirmed, tx.plan}, {tx.plan, confirmed}} {
		for _, f := range pair[0].Files {
			if f.Archive == nil || !chosen[f.Path] {
				continue
			}
			for _, step := range pair[1].Steps {
				chosen[step.Path] = chosen[step.Path] || pair[0].ArchiveOf(step.ID) == f
			}
			for _, role := range []plan.Role{plan.GoalFile, plan.WorkflowFile, plan.ProgressFile} {
				chosen[PathOf(pair[1], role)] = true
			}
		}
	}
}

// inArchive points at the archive, if what is shown came from one. packed is the plan with its archives closed.
func (shown *Shown) inArchive(packed *plan.Plan, u *plan.Unpacked) {
	if u == nil {
		return
	}
	if archive, line, _ := u.From(shown.Path); archive != "" {
		shown.Path, shown.Line, shown.Archived = archive, line, true
	} else if f := packed.ArchiveOf(shown.ID); f != nil && shown.Kind == "requirement" {
		if i := slices.IndexFunc(f.Items, func(item plan.Item) bool { return item.ID == shown.ID }); i >= 0 {
			shown.Path, shown.Line, shown.Archived = f.Path, f.Items[i].At.Line, true
		}
	}
}

// whyArchived explains a step that is archived, or returns nil.
func (tx *planTx) whyArchived(id string) ([]plan.Reason, error) {
	if tx.plan.Step(id) != nil {
		return nil, nil
	}
	u, err := tx.plan.Unpack(id)
	if u == nil || u.Step(id) == nil {
		return nil, err
	}
	reasons := u.States(plan.Given{}).Why(u.Step(id))
	archive, _, _ := u.From(u.Step(id).Path)
	reasons[0].Text += "; it is archived in " + archive
	return reasons, nil
}

// archivedError refuses to work on an archived step, or returns nil for an id that is none.
func archivedError(p *plan.Plan, id string) error {
	f := p.ArchiveOf(id)
	if f == nil || p.Item(id) != nil {
		return nil
	}
	return fault.New(fault.Usage, fault.NoStep, phrase.Of("`{flow show %s}` reads it; for more work, add a step with another id", id), "%s is archived in %s", id, f.Path)
}

// ArchivedBy returns the revision in which `flow archive` wrote a file, or "" if this clone's history has none.
func (v *View) ArchivedBy(file string) string {
	for e := range v.tx.newestFirst {
		if strings.HasPrefix(e.Message, "archive ") && slices.Contains(e.Paths, file) {
			return e.Revision
		}
	}
	return ""
}

// noteOnArchive says how much is archived.
func (tx *planTx) noteOnArchive() []phrase.Text {
	steps, requirements := tx.plan.Archived()
	if steps+len(requirements) == 0 {
		return nil
	}
	return []phrase.Text{phrase.Of("archived: %s and %s", phrase.Count(steps, "step"), phrase.Count(len(requirements), "requirement"))}
}
