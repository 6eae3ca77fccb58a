package flow

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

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
	err := e.peek(ctx, func(s *scene) (err error) {
		if err := s.suppose(files); err != nil {
			return err
		}
		if step := s.plan.Step(oldID); step != nil && !s.onDisk(step.Path) {
			return refuse(Usage, "no-step", "save it first", "%s is not on disk yet, so it cannot be moved", step.Path)
		}
		// Its mentions could not be changed, and would break unseen.
		for _, step := range s.plan.Steps {
			if step.Unreadable {
				if data, _ := s.current().read(step.Path); strings.Contains(markdown.Decode(data), oldID) {
					return s.cannotEdit(step.Path, "it has errors, and may name "+oldID)
				}
			}
		}
		newID = norm.NFC.String(newID)
		var added []plan.Diagnostic
		suggestion, added, err = s.suggest("Rename "+oldID+" to "+newID, func(ed *edit) error { return ed.rename(oldID, newID) })
		if len(added) > 0 {
			return refuse(Invalid, "invalid-plan", "mend that first, or choose another id", "the rename would add an error to %s: %s", added[0].File, added[0].Message)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return suggestion, nil
}

// suggest builds and judges a draft that is never kept. It returns the errors that the draft would add, too.
func (s *scene) suggest(title string, build func(*edit) error) (*Suggestion, []plan.Diagnostic, error) {
	ed := &edit{scene: s, draft: s.newDraft(title), base: s.current()}
	if err := build(ed); err != nil {
		return nil, nil, err
	}
	if err := ed.appendEntries(); err != nil {
		return nil, nil, err
	}
	if _, err := s.judge(ed.draft, ed.base); err != nil {
		return nil, nil, err
	}
	suggestion := &Suggestion{Title: title, Put: map[string][]byte{}, Notes: ed.draft.Notes}
	for _, file := range slices.Sorted(maps.Keys(ed.draft.Files)) {
		if c := ed.draft.Files[file]; c.ModeFrom != "" {
			suggestion.Put[c.ModeFrom] = c.New
			suggestion.From, suggestion.To = s.moving(c.ModeFrom, file)
		} else if c.New != nil {
			suggestion.Put[file] = c.New
		}
	}
	return suggestion, ed.draft.Diagnostics, nil
}

// moving returns what to move so that a step's file gets to its new place: its folder, if nothing else goes along.
func (s *scene) moving(from, to string) (string, string) {
	if names, _ := s.disk.List(path.Dir(from)); len(names) == 1 && (!s.onDisk(path.Dir(to)) || strings.EqualFold(from, to)) {
		return path.Dir(from), path.Dir(to)
	}
	return from, to
}

func (e *Engine) onDisk(file string) bool {
	_, err := os.Lstat(filepath.Join(e.dir, filepath.FromSlash(file)))
	return err == nil
}
