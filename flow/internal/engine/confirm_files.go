package engine

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// ConfirmOptions say which hand edits [Engine.ConfirmFiles] is about, and what becomes of them.
type ConfirmOptions struct {
	// Paths are files or folders, absolute or relative to the plan's folder, or ids of steps.
	// With none, it is about the files whose edits wait to be confirmed.
	Paths []string
	// Undo puts the files back as they were last confirmed.
	Undo bool
	// DryRun changes nothing.
	DryRun bool
	// Seen is the Digest that a dry run gave. If it is given and the files have changed since, nothing happens.
	Seen string
}

// An editedFile differs from its confirmed version.
type editedFile struct {
	// path is relative to the plan's folder.
	path string
	// protected is the path from the project's folder of a file that is not the plan's own, and sum is its digest now.
	protected, sum string
	// was and is are the bytes of a plan file.
	was, is []byte
}

// ConfirmFiles keeps, or takes back, the hand edits of some files, and leaves the others as they are. Only a person can.
// What it takes back of a plan file stays in the history, and of a protected file in a git commit.
func (e *Engine) ConfirmFiles(ctx context.Context, opts ConfirmOptions) (*Confirmation, error) {
	if err := e.mustBeAbleToConfirm(); err != nil {
		return nil, err
	}
	var c *Confirmation
	var before []plan.Effect
	if err := e.update(ctx, func(tx *planTx) (err error) {
		if before, err = tx.unconfirmed(); err != nil {
			return err
		}
		files, err := tx.chooseEdited(opts, before)
		if err != nil {
			return err
		}
		c = &Confirmation{Revision: tx.revision, Confirmed: []plan.Effect{}, Files: []string{}}
		for _, f := range files {
			c.Files = append(c.Files, f.path)
		}
		if c.Diff, err = tx.diffOfEdits(files); err != nil {
			return err
		}
		switch c.Digest = digestOfEdits(files, c.Diff); {
		case opts.Seen != "" && opts.Seen != c.Digest:
			return editsChangedError()
		case opts.DryRun:
			return nil
		case opts.Undo:
			return tx.undoEdits(files, c)
		case len(opts.Paths) == 0:
			return tx.confirmAll()
		}
		return tx.confirmEdits(files)
	}); err != nil {
		return nil, err
	}
	// Only a fresh look can tell what is settled: an edit can loosen another file, or be in the plan that this one extends.
	err := e.view(ctx, func(tx *planTx) (err error) {
		if c.Left, err = tx.unconfirmed(); err != nil || opts.DryRun || len(opts.Paths) > 0 {
			return err
		}
		return tx.mustConfirmThere(c.Left)
	})
	left := map[[2]string]bool{}
	for _, effect := range c.Left {
		left[[2]string{effect.File, effect.Text}] = true
	}
	settled := orEmpty(slices.DeleteFunc(before, func(effect plan.Effect) bool { return left[[2]string{effect.File, effect.Text}] }))
	if opts.Undo {
		c.Undone = settled
	} else {
		c.Confirmed = settled
	}
	return c, err
}

// editedFiles lists the plan's files and the protected ones that are not as they were confirmed.
func (tx *planTx) editedFiles() (files []editedFile, confirmed *version, err error) {
	b, err := tx.baseline()
	if err != nil {
		return nil, nil, err
	}
	if confirmed, err = b.version(); err != nil {
		return nil, nil, err
	} else if confirmed != nil {
		changes, err := changesBetween(confirmed, tx.current())
		if err != nil {
			return nil, nil, err
		}
		for _, file := range slices.Sorted(maps.Keys(changes)) {
			// Line ends that git converted are nobody's edit.
			if c := changes[file]; !sameText(c.Old, c.New) {
				files = append(files, editedFile{path: file, was: (&Change{Old: c.Old, New: c.Old}).checkedOutLike(c.New).New, is: c.New})
			}
		}
	}
	changed, err := tx.changedProtected()
	for _, file := range slices.Sorted(maps.Keys(changed)) {
		if sum, known := b.Protected[file]; !known || sum != changed[file] {
			files = append(files, editedFile{path: tx.inPlan(file), protected: file, sum: changed[file]})
		}
	}
	return files, confirmed, err
}

func (tx *planTx) chooseEdited(opts ConfirmOptions, unconfirmed []plan.Effect) ([]editedFile, error) {
	files, confirmed, err := tx.editedFiles()
	if err != nil {
		return nil, err
	}
	chosen := map[string]bool{}
	for _, effect := range unconfirmed {
		chosen[effect.File] = len(opts.Paths) == 0
	}
	for _, typed := range opts.Paths {
		named := tx.editedAt(files, confirmed, typed)
		if named == nil {
			return nil, notEdited(typed, files)
		}
		for _, file := range named {
			chosen[file] = true
		}
	}
	if confirmed != nil {
		tx.keepStepsWhole(chosen, confirmed.plan)
		tx.keepArchivesWhole(chosen, confirmed.plan)
	}
	return slices.DeleteFunc(files, func(f editedFile) bool { return !chosen[f.path] }), nil
}

// editedAt returns the edited files that a path or a step's id names.
func (tx *planTx) editedAt(files []editedFile, confirmed *version, typed string) (named []string) {
	name := filepath.ToSlash(typed)
	if rel, err := filepath.Rel(tx.dir, typed); err == nil && filepath.IsAbs(typed) {
		name = filepath.ToSlash(rel)
	}
	names := []string{path.Clean(name), tx.inPlan(path.Clean(name)), pathAsInPlan(tx.plan, name)}
	for _, v := range []*version{tx.current(), confirmed} {
		if v != nil && v.plan.Step(typed) != nil {
			names = append(names, v.plan.Step(typed).Path)
		}
	}
	for _, name := range names {
		for _, f := range files {
			if inside, err := filepath.Rel(filepath.Join(tx.dir, name), filepath.Join(tx.dir, f.path)); err == nil && filepath.IsLocal(inside) {
				named = append(named, f.path)
			}
		}
		if named != nil && typed != "" {
			return named
		}
	}
	return nil
}

func notEdited(typed string, files []editedFile) error {
	hint := phrase.Of("no file differs from what was confirmed or committed")
	if len(files) > 0 {
		var paths []string
		for _, f := range files {
			paths = append(paths, f.path)
		}
		hint = phrase.Of("these files have hand edits: %s", words.List(paths))
	}
	return fault.New(fault.Usage, fault.NoChange, hint, "%q has no hand edit to keep or take back, so nothing was changed", typed)
}

// keepStepsWhole adds the files that go with those chosen: the other path of a step that was renamed,
// and the link without which a step outside steps/ would not be in the plan.
func (tx *planTx) keepStepsWhole(chosen map[string]bool, confirmed *plan.Plan) {
	for _, e := range plan.Compare(confirmed, tx.plan, plan.Origin{TrustProofs: true}) {
		if was := confirmed.Step(e.Was); was != nil && (chosen[e.File] || chosen[was.Path]) {
			chosen[e.File], chosen[was.Path] = true, true
		}
	}
	for file, is := range maps.Clone(chosen) {
		if is && !isPlanFileByName(file) && (confirmed.File(file) == nil) != (tx.plan.File(file) == nil) {
			chosen[PathOf(tx.plan, plan.WorkflowFile)] = true
		}
	}
}

// diffOfEdits leads from the confirmed versions to the edited ones. Of a protected file only git has the old version.
func (tx *planTx) diffOfEdits(files []editedFile) (string, error) {
	var diff strings.Builder
	for _, f := range files {
		diff.WriteString(revision.Unified(f.path, readable(f.was), readable(f.is)))
	}
	repo, paths := tx.protectedInGit(files)
	if repo == nil || paths == nil {
		return diff.String(), nil
	}
	patch, err := repo.PatchOfFiles(tx.ctx, paths, plan.MaxFileSize)
	return diff.String() + patch, err
}

func digestOfEdits(files []editedFile, diff string) string {
	all := []byte(diff)
	for _, f := range files {
		all = append(all, f.sum...)
	}
	return revision.Sum(all).String()
}

// protectedInGit returns the paths in the repository of the protected files among these. repo is nil unless git has the plan.
func (tx *planTx) protectedInGit(files []editedFile) (repo *git.Repo, paths []string) {
	b, _ := tx.baseline()
	for _, f := range files {
		if f.protected != "" && b.repo != nil {
			paths = append(paths, path.Join(tx.workPrefix(b.repo), f.protected))
		}
	}
	return b.repo, paths
}

func (tx *planTx) confirmEdits(files []editedFile) error {
	b, _ := tx.baseline()
	for _, f := range files {
		if f.protected == "" {
			b.confirmEdit(f.path, f.is)
			continue
		}
		if b.Protected == nil {
			b.Protected = map[string]string{}
		}
		b.Protected[f.protected] = f.sum
	}
	if b.Pinned { // the policy may protect more now
		if err := b.noteProtected(tx.protectGlobs(tx.plan.Policy())); err != nil {
			return err
		}
	}
	return tx.history.Put(b.state())
}

// undoEdits refuses whatever it can before it writes anything.
func (tx *planTx) undoEdits(files []editedFile, c *Confirmation) error {
	repo, protected := tx.protectedInGit(files)
	d, err := tx.compose("take back the hand edits of "+words.List(c.Files), func(ed *edit) error {
		for _, f := range files {
			if f.protected == "" {
				ed.draft.Files[f.path] = &Change{Old: f.is, New: f.was}
			} else if repo == nil {
				return fault.New(fault.NotAllowed, fault.NoGit, "put it back yourself, or name only the other files", "flow has no earlier version of the protected file %s, since git does not track the plan", f.path)
			} else if info, err := os.Lstat(filepath.Join(tx.dir, f.path)); err == nil && info.IsDir() {
				return fault.New(fault.NotAllowed, fault.UncommittedWork, "move that away first", "there is a folder where the protected file %s was", f.path)
			}
		}
		ed.sealAsHistory()
		return nil
	})
	if err != nil {
		return err
	}
	if len(d.Files) > 0 {
		after, err := tx.validate(d, tx.current())
		if err != nil {
			return err
		} else if len(d.Diagnostics) > 0 {
			return fault.With(fault.New(fault.Invalid, fault.InvalidPlan, "name the files of these errors too, or edit them first",
				"putting back only %s would give the plan %s, so nothing was changed", words.List(c.Files), phrase.Count(len(d.Diagnostics), "new error")), d.Diagnostics)
		}
		if err := tx.commit(d, after); err != nil {
			return err
		}
		c.Revision, c.Before = d.Revision, tx.revision
	}
	if protected != nil {
		c.Commit, err = repo.Committing(tx.ctx).SetAside(tx.ctx, protected)
	}
	return err
}
