package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// A Proposal is a change to plan files. Paths are relative to the plan's folder.
type Proposal struct {
	Message string
	// Base is the revision that the author read. An agent must give it to replace or delete a whole file.
	Base string
	// Amend is a draft to change. Files that the proposal does not name stay as they are in it.
	Amend  string
	Put    map[string][]byte
	Delete []string
	// Patch is a unified diff, which must apply exactly.
	Patch []byte
	// Edits are made in order, before the rest. With Amend, they take the place of all that the draft held.
	Edits []Edit
}

// Propose validates a change and keeps it as a draft. It writes no plan file.
// A draft that is invalid or already stale is kept too, and is returned with the error.
func (e *Engine) Propose(ctx context.Context, p Proposal) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "propose", p)
	}
	switch {
	case p.Amend == "" && strings.TrimSpace(p.Message) == "":
		return nil, fault.New(fault.Usage, fault.BadUsage, `say what it is for: {-m} "add a search step"`, "a draft needs a message")
	case len(p.Put)+len(p.Delete)+len(p.Edits) == 0 && p.Patch == nil && (p.Amend == "" || p.Message == ""):
		return nil, fault.New(fault.Usage, fault.BadUsage, "give {--put PATH=FILE}, {--delete PATH} or {--patch FILE}", "the draft has no changes")
	}
	return e.writeDraft(ctx, func(tx *planTx) (*draft, error) {
		d, base, err := tx.startProposal(p)
		if err != nil {
			return nil, err
		}
		ed := &edit{planTx: tx, draft: d, base: base}
		if err := ed.apply(p); err != nil {
			return nil, err
		}
		if _, err := tx.validate(d, base); err != nil {
			return nil, err
		}
		if err := tx.save(d); err != nil {
			return nil, err
		}
		if d.Base != tx.revision {
			return d, tx.staleError(d)
		}
		return d, d.invalidError()
	})
}

func (tx *planTx) startProposal(p Proposal) (d *draft, base *version, err error) {
	d = tx.newDraft(p.Message)
	if p.Amend != "" {
		if d, err = tx.loadDraft(p.Amend); err != nil {
			return nil, nil, err
		}
		if err := d.mustBeOpen(); err != nil {
			return nil, nil, err
		}
		if !d.by(tx.actor) {
			if err := tx.addAuthor(d); err != nil {
				return nil, nil, err
			}
		}
		d.Message, d.Patch, d.Refused = cmp.Or(p.Message, d.Message), nil, nil
		maps.DeleteFunc(d.Files, func(file string, _ *Change) bool { return pathProblem(file) != "" || len(p.Edits) > 0 })
	}
	wanted := cmp.Or(p.Base, d.Base)
	base, err = tx.at(wanted)
	// `flow check` shows a revision without recording it, so the history may never have had the base.
	blind := (errors.Is(err, revision.ErrUnknown) || errors.Is(err, revision.ErrDamaged)) && len(wanted) == len(tx.revision) && strings.Trim(wanted, "0123456789abcdef") == ""
	switch {
	case blind:
		d.Base, d.Blind = wanted, true
		return d, tx.current(), nil
	case err != nil:
		return nil, nil, err
	case p.Amend == "" || base.revision == d.Base:
		d.Base = base.revision
		return d, base, nil
	}
	// Amending onto a new base is how a conflict is resolved: what is named is replaced, the rest is carried over.
	for _, file := range p.paths() {
		delete(d.Files, pathAsInPlan(base.plan, file))
	}
	return d, base, d.moveTo(base)
}

// addAuthor adds the caller to a draft's authors, and keeps a copy of what the others wrote.
func (tx *planTx) addAuthor(d *draft) error {
	earlier := *d
	earlier.ID, earlier.Discarded = tx.newDraft("").ID, true
	state := tx.closingRecords(&earlier)
	d.Authors = append(d.Authors, tx.actor)
	d.note("%s amended this; `{flow diff %s}` shows it as it was", tx.actor.Name, earlier.ID)
	return tx.history.Put(state)
}

func (p Proposal) paths() []string {
	paths := slices.Concat(slices.Collect(maps.Keys(p.Put)), p.Delete)
	patches, _ := revision.ParsePatch(p.Patch)
	for _, patch := range patches {
		paths = append(paths, cmp.Or(patch.NewPath, patch.OldPath))
	}
	return paths
}

func (ed *edit) apply(p Proposal) error {
	failed, _, err := ed.applyEdits(p.Edits, false)
	if err != nil {
		return err
	}
	if len(failed) > 0 {
		return failed[slices.Min(slices.Collect(maps.Keys(failed)))]
	}
	whole := map[string][]byte{}
	for file, data := range p.Put {
		whole[pathAsInPlan(ed.base.plan, file)] = append([]byte{}, data...)
	}
	for _, file := range p.Delete {
		whole[pathAsInPlan(ed.base.plan, file)] = nil
	}
	if len(whole) < len(p.Put)+len(p.Delete) {
		return fault.New(fault.Usage, fault.BadUsage, "name each file once", "the draft puts or deletes one file twice")
	}
	for _, file := range slices.Sorted(maps.Keys(whole)) {
		exists, drafted := ed.base.plan.File(file) != nil, ed.draft.Files[file] != nil
		if ed.actor.Agent && p.Base == "" && exists && !drafted {
			return fault.New(fault.Usage, fault.BaseRequired, "give {--base} with the revision at which you read it (`{flow show}` and `{flow status}` print one), or send a {--patch}",
				"%s exists, and without a base this could overwrite an edit that you have not seen", file)
		}
		if whole[file] == nil && !exists && !drafted && pathProblem(file) == "" {
			ed.refuseFile("bad-path", file, "`{flow status}` lists the steps; only plan files can be deleted", "the plan has no such file to delete")
		} else if err := ed.put(file, whole[file]); err != nil {
			return err
		}
	}
	if p.Patch != nil {
		if err := ed.patch(p.Patch); err != nil {
			return err
		}
	}
	return nil
}

func (ed *edit) refuseFile(code, file string, hint phrase.Text, template string, values ...any) {
	ed.draft.Refused = append(ed.draft.Refused, failure(code, file, plan.Pos{}, hint, template, values...))
}
