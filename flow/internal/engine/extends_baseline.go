package engine

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// confirmedAround is the folders around a plan as people have confirmed them. Each plan there has a baseline of
// its own, so one edit is confirmed once, for every plan that extends it.
type confirmedAround struct {
	tx *planTx
	// head is nil if git does not have this plan.
	head plan.Source
}

// outside returns what the confirmed plan reads its ancestors from.
func (b *baseline) outside() plan.Source {
	switch tx := b.tx; {
	case tx.around != nil:
		return tx.around
	case b.repo != nil:
		return confirmedAround{tx, tx.aroundAt(b.repo, b.repo.Head)}
	}
	return confirmedAround{tx: b.tx}
}

// List gives every name that may be confirmed. Files says which are.
func (c confirmedAround) List(folder string) ([]plan.Name, error) {
	names, err := c.tx.disk.List(folder)
	if names = slices.Clone(names); err != nil || c.head == nil {
		// Without git, only the other plan's history knows what was deleted.
		for _, role := range []plan.Role{plan.WorkflowFile, plan.GoalFile, plan.StandardsFile, plan.RulesFile, "IMPLEMENT.md", plan.ProgressFile, plan.ArchiveFile} {
			names = append(names, plan.Name{Name: string(role)})
		}
	} else {
		var committed []plan.Name
		committed, err = c.head.List(folder)
		names = append(committed, names...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(n plan.Name) bool {
		again := seen[n.Name]
		seen[n.Name] = true
		return again
	}), err
}

func (c confirmedAround) Files(paths []string) ([]*plan.File, error) {
	files, err := c.tx.disk.Files(paths)
	if err != nil || len(paths) == 0 {
		return files, err
	}
	for i, f := range files {
		if f != nil && f.Path != paths[i] {
			files[i] = nil // it is asked for under its own spelling too
		}
	}
	if c.head != nil {
		committed, err := c.head.Files(paths)
		if err != nil || slices.EqualFunc(files, committed, func(a, b *plan.File) bool { return a == b || a != nil && b != nil && a.Digest == b.Digest }) {
			return committed, err
		}
	}
	return files, c.tx.planAt(path.Dir(paths[0])).view(c.tx.ctx, func(theirs *planTx) error {
		theirs.around = theirs.disk // only its own files are wanted, and plans may extend each other in a circle
		b, err := theirs.baseline()
		if err != nil {
			return err
		}
		confirmed, err := b.version()
		for i := 0; i < len(paths) && confirmed != nil && err == nil; i++ {
			var data []byte
			if was := confirmed.plan.File(path.Base(paths[i])); was == nil {
				files[i] = nil
			} else if files[i] == nil || files[i].Digest != was.Digest {
				data, err = confirmed.read(was.Path)
				files[i] = plan.Parse(paths[i], data)
			}
		}
		return err
	}, withIndex)
}

// mustConfirmThere fails if one of the hand edits is in a plan that this one extends, since only that plan can show all that its file has changed.
func (tx *planTx) mustConfirmThere(effects []plan.Effect) error {
	for _, e := range effects {
		if folder := tx.ancestorOf(e.File); folder != "" {
			return fault.New(fault.NotAllowed, fault.Unconfirmed, phrase.Of("keep it or take it back there: `{flow confirm -C %s}`", fromHere(tx.planAt(folder).dir)),
				"the hand edit of %s is still unconfirmed, because that file belongs to the plan that this one extends", e.File)
		}
	}
	return nil
}

// planAt returns the engine of the plan at a path from this one's folder.
func (e scope) planAt(folder string) *Engine {
	other, _ := newEngine(filepath.Join(e.dir, filepath.FromSlash(folder)), e.actor) // the actor has been checked
	return other
}

// pinAncestors starts the baselines of the extended plans that git does not track, or an edit there would have nothing to differ from.
func (tx *planTx) pinAncestors() (err error) {
	for _, folder := range tx.plan.Ancestors() {
		err = errors.Join(err, tx.planAt(folder).pinAlone(tx.ctx))
	}
	return err
}

func (e *Engine) pinAlone(ctx context.Context) error {
	return e.update(ctx, func(tx *planTx) error {
		b, err := tx.baseline()
		if err != nil || b.Pinned || b.repo != nil {
			return err
		}
		if err := b.pinOwn(); err != nil {
			return err
		}
		return tx.history.Put(b.state())
	})
}
