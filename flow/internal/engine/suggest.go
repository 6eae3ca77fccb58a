package engine

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A Suggestion is a change that flow has worked out, but not made. Whoever makes it edits by hand.
type Suggestion struct {
	Title string
	// Put holds the new bytes of files, by the paths that they have before anything is moved.
	Put map[string][]byte
	// From is a file or a folder to move afterwards, and To its new path. Both are "" if nothing moves.
	From, To string
	Notes    []string
}

// SuggestRename returns what Rename would change if these files were saved, which are as for Preview.
// A finished step's proof is renewed in it, and stays good once all of it is saved.
func (e *Engine) SuggestRename(ctx context.Context, files map[string][]byte, oldID, newID string) (*Suggestion, error) {
	var suggestion *Suggestion
	err := e.view(ctx, func(tx *planTx) (err error) {
		if err := tx.overlayUnsaved(files); err != nil {
			return err
		}
		if step := tx.plan.Step(oldID); step != nil && !tx.onDisk(step.Path) {
			return fault.New(fault.Usage, fault.NoStep, "save it first", "%s is not on disk yet, so it cannot be moved", step.Path)
		}
		// Refuse if an unreadable step mentions the id: that mention cannot be updated, and would break unnoticed.
		for _, step := range tx.plan.Steps {
			if step.Unreadable {
				if data, _ := tx.current().read(step.Path); strings.Contains(markdown.Decode(data), oldID) {
					return tx.cannotEdit(step.Path, "it has errors, and may name "+oldID)
				}
			}
		}
		newID = norm.NFC.String(newID)
		var added []plan.Diagnostic
		suggestion, added, err = tx.suggest("Rename "+oldID+" to "+newID, func(ed *edit) error { return ed.rename(oldID, newID) })
		if len(added) > 0 {
			return fault.New(fault.Invalid, fault.InvalidPlan, "fix that first, or choose another id", "the rename would add an error to %s: %s", added[0].File, added[0].Message)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return suggestion, nil
}

// suggest builds and judges a draft that is never kept. It returns the errors that the draft would add, too.
func (tx *planTx) suggest(title string, build func(*edit) error) (*Suggestion, []plan.Diagnostic, error) {
	ed := &edit{planTx: tx, draft: tx.newDraft(title), base: tx.current()}
	if err := build(ed); err != nil {
		return nil, nil, err
	}
	if err := ed.appendEntries(); err != nil {
		return nil, nil, err
	}
	if _, err := tx.validate(ed.draft, ed.base); err != nil {
		return nil, nil, err
	}
	suggestion := &Suggestion{Title: title, Put: map[string][]byte{}, Notes: ed.draft.Notes}
	for _, file := range slices.Sorted(maps.Keys(ed.draft.Files)) {
		if c := ed.draft.Files[file]; c.ModeFrom != "" {
			suggestion.Put[c.ModeFrom] = c.New
			suggestion.From, suggestion.To = tx.whatToMove(c.ModeFrom, file)
		} else if c.New != nil {
			suggestion.Put[file] = c.New
		}
	}
	return suggestion, ed.draft.Diagnostics, nil
}

// whatToMove returns what to move to get a step's file to its new path: its whole folder, if that moves nothing else with it.
func (tx *planTx) whatToMove(from, to string) (string, string) {
	if names, _ := tx.disk.List(path.Dir(from)); len(names) == 1 && (!tx.onDisk(path.Dir(to)) || strings.EqualFold(from, to)) {
		return path.Dir(from), path.Dir(to)
	}
	return from, to
}

func (e scope) onDisk(file string) bool {
	_, err := os.Lstat(filepath.Join(e.dir, filepath.FromSlash(file)))
	return err == nil
}
