package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// RevertOnly undoes what one revision changed, as a new revision, and keeps all that came after it.
// If later changes conflict with that, nothing is written. An agent's needs whatever approval its changes do.
func (e *Engine) RevertOnly(ctx context.Context, rev string) (*Draft, error) {
	if rev == "" {
		return nil, fault.New(fault.Usage, fault.BadUsage, "`{flow log}` lists the revisions", "name the revision to undo")
	}
	return e.shortcut(ctx, "undo revision "+rev, func(ed *edit) error { return ed.undoRevision(rev, "") })
}

func (ed *edit) undoRevision(rev, parent string) error {
	after, err := ed.at(rev)
	if err != nil {
		return err
	}
	made, later := ed.findRevision(after.revision, parent)
	if made.Parent == "" {
		return fault.New(fault.Usage, fault.NoRevision, "`{flow log}` lists the later ones", "the history starts with %s, so flow cannot tell what that changed", after.revision)
	}
	before, err := ed.at(made.Parent)
	if err != nil {
		return err
	}
	changes, err := changesBetween(after, before)
	if err != nil {
		return err
	}
	conflicts, err := ed.applyAll(changes)
	if err != nil {
		return err
	} else if conflicts != nil {
		return revertConflict(made, later, quoteSource(conflicts, ed.base.read))
	}
	ed.draft.Message = "undo revision " + made.Revision + " (" + words.Summary(made.Message) + ")"
	ed.noteCodeThatStays(before.plan, after.plan)
	return nil
}

// findRevision returns the newest entry of the history that led to a revision, from parent if that is given, and the entries since.
func (tx *planTx) findRevision(rev, parent string) (made revision.Entry, later []revision.Entry) {
	for e := range tx.newestFirst {
		if e.Revision == rev && (parent == "" || e.Parent == parent) {
			return e, later
		}
		later = append(later, e)
	}
	return made, later
}

// applyAll makes changes between two versions of the history to the files as they are now.
func (ed *edit) applyAll(changes map[string]*Change) (conflicts []plan.Diagnostic, err error) {
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		c := changes[path]
		is, err := ed.base.read(path)
		if err != nil {
			return nil, err
		}
		if plan.RoleOf(path) == plan.ProgressFile && c.New == nil && is != nil && !sameFile(is, c.Old) {
			c.New = []byte(plan.ProgressHeading) // the file stays for what was added since
		}
		if merged, line := applyChange(path, c.checkedOutLike(is), is); line > 0 {
			conflicts = append(conflicts, failure("conflict", path, plan.Pos{Line: line, Column: 1}, "this is the line as the plan has it now", "a later revision changed this too"))
		} else if !sameFile(merged, is) {
			ed.draft.Files[path] = &Change{Old: is, New: merged}
		}
	}
	ed.sealAsHistory()
	return conflicts, nil
}

func revertConflict(made revision.Entry, later []revision.Entry, conflicts []plan.Diagnostic) error {
	var files, since []string
	for _, c := range conflicts {
		files = append(files, c.File)
	}
	for _, e := range later {
		if slices.ContainsFunc(e.Paths, func(path string) bool { return slices.Contains(files, path) }) {
			since = append(since, e.Revision+" ("+words.Summary(e.Message)+")")
		}
	}
	hint := phrase.Of("undo those first, newest first; or make the change yourself: `{flow show %s --at %s}` prints the file as it was before", files[0], made.Parent)
	return fault.With(fault.New(fault.Conflict, fault.MergeConflict, hint,
		"revision %s cannot be undone alone, so nothing was written: %s changed again in %s", made.Revision, words.List(files), words.List(since)), conflicts)
}

// noteCodeThatStays warns that taking back a run's finish leaves the step's commit on the branch.
func (ed *edit) noteCodeThatStays(before, after *plan.Plan) {
	for path := range ed.draft.Files {
		was, is := before.File(path), after.File(path)
		if was != nil && is != nil && is.Step != nil && was.Step.Status != plan.MarkedDone && is.Step.Proof != nil && is.Step.Proof.By == RunName && is.Step.Run == "" {
			ed.draft.note("the code of %s stays; `{person: flow undo %s}` takes that back too", is.Step.ID, is.Step.ID)
		}
	}
}
