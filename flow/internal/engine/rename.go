package engine

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// Rename gives a step a new id, and updates the needs, loops and links that refer to it
// in WORKFLOW.md and in other steps. Its proof and its entries follow it.
func (e *Engine) Rename(ctx context.Context, oldID, newID string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "rename", oldID, newID)
	}
	newID = norm.NFC.String(newID)
	return e.shortcut(ctx, "rename "+oldID+" to "+newID, func(ed *edit) error { return ed.rename(oldID, newID) })
}

func (ed *edit) rename(oldID, newID string) error {
	step, err := ed.step(oldID)
	if err != nil {
		return err
	}
	if step.Unreadable {
		return ed.cannotEdit(step.Path, "it has errors")
	}
	if err := ed.mustBeFree(newID, step); err != nil {
		return err
	}
	if err := ed.move(step, newID); err != nil {
		return err
	}
	follow := func(doc *markdown.Document, link markdown.Link) []byte { return retarget(doc, link, step.ID, newID) }
	for _, other := range ed.plan.Steps {
		if other == step || other.Unreadable {
			continue
		}
		if refersTo(other, step.ID) {
			if err := ed.rewriteRefs(other.Path, step.ID, newID); err != nil {
				return err
			}
		}
		if err := ed.relink(other.Path, step, follow); err != nil {
			return err
		}
		if err := ed.renewProof(other, other.Path); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(ed.plan.Memos, func(m *plan.Memo) bool { return m.About == step.ID }) || ed.wasRun(step.ID) {
		ed.log(plan.Entry{Kind: plan.Result, Step: newID, Was: step.ID, Text: "Renamed."})
	}
	ed.noteLeftovers(step)
	return ed.relink(PathOf(ed.plan, plan.WorkflowFile), step, follow)
}

func (ed *edit) move(step *plan.Step, newID string) error {
	data, err := ed.read(step.Path)
	if err != nil {
		return err
	}
	moved := path.Join(path.Dir(path.Dir(step.Path)), newID, path.Base(step.Path))
	if err := ed.put(moved, data); err != nil {
		return err
	}
	if c := ed.draft.Files[moved]; c != nil { // a draft may rename a step back
		c.ModeFrom = step.Path
		if earlier := ed.draft.Files[step.Path]; earlier != nil { // or rename it twice
			c.ModeFrom = cmp.Or(earlier.ModeFrom, step.Path)
		}
	}
	if err := ed.renewProof(step, moved); err != nil {
		return err
	}
	return ed.put(step.Path, nil)
}

// renewProof renews a step's proof if a rename is all that has changed in the step, which is now at file.
func (ed *edit) renewProof(was *plan.Step, file string) error {
	c := ed.draft.Files[file]
	if c == nil || !ed.plan.Proven(was) {
		return nil
	}
	proof := *was.Proof
	proof.Asked = ed.plan.Asked(reparse(was, file, c.New))
	return ed.writeProof(was, file, proof)
}

func refersTo(step *plan.Step, id string) bool {
	return slices.ContainsFunc(step.Mentions(), func(ref plan.Ref) bool { return ref.ID == id })
}

// stepIDsIn returns the values that name a step, in a map that has these keys.
func stepIDsIn(front *markdown.Value, keys []plan.Key) (ids []*markdown.Value) {
	for _, key := range keys {
		v := front.Get(key.Name)
		if v == nil {
			continue
		}
		for _, item := range append([]*markdown.Value{v}, v.Items...) {
			if item.Kind == markdown.Map {
				ids = append(ids, stepIDsIn(item, key.Keys)...)
			} else if key.RefersTo == "step" {
				ids = append(ids, item)
			}
		}
	}
	return ids
}

// rewriteRefs replaces one mention at a time, since each edit moves what follows it.
func (ed *edit) rewriteRefs(file, oldID, newID string) error {
	for more := true; more; {
		if err := ed.splice(file, func(doc *markdown.Document) ([]byte, error) {
			for _, ref := range stepIDsIn(doc.Front, plan.Keys(plan.StepFile)) {
				if norm.NFC.String(strings.TrimSpace(ref.Text)) == oldID {
					return doc.Replace(ref, newID)
				}
			}
			more = false
			return doc.Splice(markdown.Span{}, ""), nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// relink edits each link to a step in a document.
func (ed *edit) relink(file string, step *plan.Step, fn func(*markdown.Document, markdown.Link) []byte) error {
	leadsToStep := func(link markdown.Link) bool {
		dest := link.Dest
		if folder := path.Dir(file); folder != "." && !strings.Contains(dest, ":") {
			dest = folder + "/" + dest
		}
		return strings.EqualFold(norm.NFC.String(plan.LinkTarget(dest)), norm.NFC.String(step.Path))
	}
	data, err := ed.read(file)
	if err != nil || !bytes.ContainsRune(data, '[') || !slices.ContainsFunc(markdown.Parse(data).Links(), leadsToStep) {
		return err
	}
	return ed.splice(file, func(doc *markdown.Document) ([]byte, error) {
		data := doc.Splice(markdown.Span{}, "")
		// Go from the last link to the first, so that a link that still leads to the step is not edited twice.
		for end := len(doc.Text); ; doc = markdown.Parse(data) {
			links := slices.DeleteFunc(slices.Clone(doc.Links()), func(l markdown.Link) bool { return l.Span.Start >= end || !leadsToStep(l) })
			if len(links) == 0 {
				return data, nil
			}
			last := links[len(links)-1]
			data, end = fn(doc, last), last.Span.Start
		}
	})
}

// retarget changes the step's folder in a link, and the link's text too if that is the old id.
func retarget(doc *markdown.Document, link markdown.Link, oldID, newID string) []byte {
	parts := strings.Split(strings.ReplaceAll(link.Dest, `\`, "/"), "/")
	for i, part := range slices.Backward(parts) {
		if name, fragment, _ := strings.Cut(part, "#"); strings.EqualFold(norm.NFC.String(part), oldID) {
			parts[i] = newID
			break
		} else if strings.EqualFold(norm.NFC.String(name), oldID) {
			parts[i] = newID + "#" + fragment
			break
		}
	}
	data := doc.Retarget(link, strings.Join(parts, "/"))
	inline := link.DestSpan.Start >= link.Text.End && link.DestSpan.End <= link.Span.End
	if inline && doc.Text[link.Text.Start:link.Text.End] == oldID {
		data = markdown.Parse(data).Splice(link.Text, markdown.Escape(newID))
	}
	return data
}
