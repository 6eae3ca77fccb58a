package engine

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// Archived is what Archive moved.
type Archived struct {
	*Draft
	Steps        []string `json:"steps"`
	Requirements []string `json:"requirements"`
	// Archives are the new files that hold them.
	Archives []string `json:"archives"`
	// Kept are the finished steps that have to stay.
	Kept []KeptStep `json:"kept"`
}

// A KeptStep is a finished step that cannot be archived yet.
type KeptStep struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// Archive moves finished steps, all of them if none is named, and their met requirements to archive/, in one commit.
// It changes the state of nothing that stays. Only a person can.
func (e *Engine) Archive(ctx context.Context, ids ...string) (*Archived, error) {
	if err := e.requirePerson("archive steps", "ask a person to run `{person: flow archive}`"); err != nil {
		return nil, err
	}
	var out *Archived
	draft, err := e.shortcut(ctx, "archive", func(ed *edit) (err error) {
		out, err = ed.archiveSteps(ids)
		return err
	})
	if draft == nil {
		return nil, err
	}
	out.Draft = draft
	return out, err
}

func (ed *edit) archiveSteps(ids []string) (*Archived, error) {
	if err := ed.planErrors(); err != nil {
		return nil, err
	}
	if ed.plan.Policy().Run.Judge != "" && ed.Running() {
		return nil, fault.New(fault.Conflict, fault.Running, "nothing was moved; wait until the run ends, or end it with `{flow stop}`", "a run is in progress, and its judge may still reject the steps that would be archived")
	}
	states := ed.plan.States(plan.Given{})
	sel, err := ed.selectForArchive(states, ids)
	if err != nil {
		return nil, err
	}
	archiving, err := sel.Archive(now().Format(time.DateOnly), ed.read)
	if err != nil {
		return nil, err
	}
	out := &Archived{Steps: []string{}, Requirements: orEmpty(archiving.Requirements), Archives: orEmpty(archiving.Archives), Kept: []KeptStep{}}
	for _, step := range ed.plan.Steps {
		if why := sel.Stays[step]; why != "" {
			out.Kept = append(out.Kept, KeptStep{step.ID, why.String()})
		}
	}
	var leftovers []string
	for _, step := range sel.Steps {
		out.Steps = append(out.Steps, step.ID)
		if ed.hasOtherFiles(step) {
			leftovers = append(leftovers, path.Dir(step.Path))
		}
	}
	if len(out.Archives) == 0 {
		return out, nil
	}
	if leftovers != nil {
		ed.draft.note("other files, which are not part of the plan, stay in %s", words.List(leftovers))
	}
	ed.draft.Message = "archive " + words.List(slices.Concat(out.Steps, out.Requirements))
	for file, data := range archiving.Files {
		if err := ed.put(file, data); err != nil {
			return nil, err
		}
	}
	if repo, _ := ed.repo(); repo != nil && repo.Ignored(ed.ctx, repo.Prefix+out.Archives[0]) && !repo.Ignored(ed.ctx, repo.Prefix+ed.markerPath()) {
		return nil, fault.New(fault.Invalid, fault.CannotArchive, "nothing was moved; add the line !archive/ to the plan's .gitignore", "git ignores %s, so other clones would lose the steps", out.Archives[0])
	}
	return out, ed.mustChangeNoState(states)
}

// selectForArchive fails if a step that is named cannot go.
func (tx *planTx) selectForArchive(states *plan.States, ids []string) (*plan.Selection, error) {
	named := map[*plan.Step]bool{}
	for _, id := range ids {
		if tx.plan.Step(id) == nil && tx.plan.ArchiveOf(id) != nil {
			continue
		}
		step, err := tx.step(id)
		if err != nil {
			return nil, err
		}
		if named[step] = true; !states.Of(step).Settled() {
			return nil, fault.New(fault.NotAllowed, fault.NotDone, "nothing was moved; finish it or drop it first", "only finished steps can be archived, and %s", states.Reason(step))
		}
	}
	unconfirmed, err := tx.unconfirmed()
	if err != nil {
		return nil, err
	}
	changed, err := tx.projectOnDisk().watchChanged()
	if err != nil {
		return nil, err
	}
	sel := states.SelectForArchive(func(s *plan.Step) bool {
		return len(ids) == 0 || named[s] || slices.ContainsFunc(s.Ancestors(), func(parent *plan.Step) bool { return named[parent] })
	}, func(s *plan.Step) phrase.Text {
		// Or the archive would confirm an edit that nobody has seen.
		if slices.ContainsFunc(unconfirmed, func(e plan.Effect) bool { return e.BearsOn(s.ID) }) {
			return phrase.Of("a hand edit that loosens it is unconfirmed, which `{flow check}` shows")
		}
		if slices.Contains(changed, s) {
			return phrase.Of("files that it watches have changed since its proof; %s", watchHint([]*plan.Step{s}))
		}
		return ""
	})
	for _, step := range tx.plan.Steps {
		if why := sel.Stays[step]; why != "" && named[step] {
			return nil, fault.New(fault.NotAllowed, fault.CannotArchive, "nothing was moved; `{flow archive}` with no id moves every step that can be archived", "%s cannot be archived yet: %s", step.ID, why)
		}
	}
	return sel, nil
}

// mustChangeNoState refuses an archive that would loosen the plan, break it, or change how a step stands.
func (ed *edit) mustChangeNoState(before *plan.States) error {
	after, err := ed.validate(ed.draft, ed.base)
	if err != nil {
		return err
	}
	var harm []string
	for _, d := range ed.draft.Diagnostics {
		harm = append(harm, d.File+": "+d.Message)
	}
	for _, e := range ed.draft.Effects {
		if e.Loosens {
			harm = append(harm, e.Text)
		}
	}
	states := after.States(plan.Given{})
	for _, step := range after.Steps {
		if was := ed.plan.Step(step.ID); was != nil && before.Of(was) != states.Of(step) {
			harm = append(harm, fmt.Sprintf("%s would be %s", step.ID, states.Of(step)))
		}
	}
	if harm != nil {
		return fault.New(fault.Invalid, fault.CannotArchive, "nothing was moved; name fewer steps", "archiving would change the plan: %s", harm[0])
	}
	return nil
}
