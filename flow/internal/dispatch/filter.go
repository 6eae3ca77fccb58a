package dispatch

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// filterChanges takes out of the work what git must never merge. A worker's edits of the plan's files go through
// the write path instead, as its draft; anything that loosens the plan is undone, and costs the round.
func (t *task) filterChanges(ctx context.Context) error {
	repo := t.checkout.Repo
	deltas, err := repo.Between(ctx, t.work.Base, t.work.Commit)
	if err != nil {
		return err
	}
	undo := map[string]git.Blob{}
	var edits []git.Delta
	var refused []string
	var incomplete error
	if err := t.engine.View(ctx, func(v *engine.View) error {
		policies, err := v.Policies()
		protected := v.Protected(policies...)
		for _, d := range deltas {
			if why := t.forbids(v, d, protected); why != "" {
				undo[d.Path], refused = d.Old, append(refused, d.Path+" "+why)
			} else if t.checkout.IsPlanFile(v, d.Path) {
				undo[d.Path], edits = d.Old, append(edits, d)
			}
		}
		incomplete = t.mustBeComplete(v)
		return err
	}); err != nil {
		return err
	}
	if len(undo) > 0 {
		// Undone first, so that a crash cannot have the same edits proposed twice.
		tree, err := repo.Amend(ctx, t.work.Commit, undo)
		if err == nil {
			err = t.keep(ctx, t.work.Base, tree)
		}
		if err != nil {
			return err
		}
		if refused == nil {
			t.report(journal.Record{Kind: journal.Checking, Commit: t.work.Commit, Output: t.job.Output, Text: "its edits of the plan become a draft"})
			if refused, err = t.propose(ctx, edits); err != nil {
				return err
			}
			incomplete = t.engine.View(ctx, t.mustBeComplete) // those edits may be its ticks
		}
	}
	if refused != nil {
		return &roundFailure{Text: "it changed a file that it may not change, so flow reverted that: " + refused[0],
			Detail: strings.Join(refused, "\n") + "\nDo the step as it stands. If the step or its check is wrong, say so with `flow ask`."}
	}
	if i := slices.IndexFunc(deltas, func(d git.Delta) bool { return t.slot.Work.Dangles(ctx, d) }); i >= 0 {
		return &roundFailure{Text: "it points the submodule " + deltas[i].Path + " at a commit that no remote is known to have",
			Detail: "Nobody could fetch it. Check out a commit of its remote there; or, for plain files, `git rm --cached` the folder."}
	}
	if files, err := repo.Unresolved(ctx, t.work); err != nil {
		return err
	} else if len(files) > 0 {
		return &roundFailure{Text: "conflict markers are left in " + words.List(files)}
	}
	return incomplete
}

// forbids says why a worker may not make this change, or returns "".
func (r *run) forbids(v *engine.View, d git.Delta, protect []string) string {
	file := globs.Relative(r.checkout.Prefix, d.Path)
	switch other := v.OtherPlanOf(r.checkout.Repo, d.Path); {
	case slices.ContainsFunc(strings.Split(d.Path, "/"), func(name string) bool { return strings.EqualFold(name, ".flow") }):
		return "is in flow's own folder"
	case v.InAncestor(r.checkout.Repo, d.Path):
		return "belongs to the plan that this one extends"
	case r.agent.ProjectDir() != r.agent.Dir() && !strings.Contains(file, "/") && plan.RoleOf(file).Marks():
		return "would hide the plan in " + filepath.Base(r.agent.Dir())
	case r.checkout.IsPlanFile(v, d.Path):
		if d.New.Exists() && !d.New.Regular() {
			return "is a plan file, and cannot be a link"
		}
	case other != "":
		return "belongs to the plan in " + other
	case d.New.Exists() && slices.ContainsFunc(v.Plan.Files, func(f *plan.File) bool { return strings.HasPrefix(r.checkout.Repo.Prefix+f.Path, d.Path+"/") }):
		return "is a folder of the plan"
	case d.Old.Exists() && globs.Match(protect, file):
		return "is protected"
	}
	return ""
}

// propose makes a draft, in the implementer's name, of what it did to its copies of the plan's files.
func (t *task) propose(ctx context.Context, edits []git.Delta) (refused []string, err error) {
	files, err := t.checkout.Changes(ctx, edits)
	if err != nil {
		return nil, err
	}
	author := t.engine.As(engine.Actor{Name: t.roles.implementer.Name, Agent: true})
	return author.ProposeEdits(ctx, "edits made while working on "+t.key, files)
}

// mustBeComplete asks for the ticks and the output without which the step cannot finish.
func (t *task) mustBeComplete(v *engine.View) error {
	step, err := t.current(v)
	if err != nil {
		return err
	}
	var open []string
	for _, box := range v.OpenBoxes(step) {
		open = append(open, box.Source+"  ("+box.Hint+")")
	}
	if open != nil {
		// Its ticks may have been refused.
		return &roundFailure{Free: t.busyLooks.Load() > t.busyBefore, Text: "not all its boxes are ticked", Detail: strings.Join(open, "\n")}
	}
	if err := v.MustFeedGates(t.job); err != nil {
		return &roundFailure{Text: err.Error(), Detail: "Write the output as JSON to the file that $FLOW_OUTPUT names."}
	}
	return nil
}
