package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A NewStep is what Add puts in a step's file. All of it is optional.
type NewStep struct {
	Title  string
	Needs  []string
	Serves []string
	Checks []string
	Boxes  []string
	// Text is Markdown, which goes between the title and the boxes.
	Text string
	// Parent is the step that this one is a part of.
	Parent string
	// Priority is critical, high, medium or low, or P0 to P4.
	Priority string
	Labels   []string
	// FoundIn is the step during whose work this one came up. For an agent the default is the step
	// that a run has started it for, or else the one that it has claimed.
	FoundIn string
}

// Add creates steps/ID/STEP.md. Like every shortcut, it commits at once if the draft needs no
// approval; otherwise it returns the pending draft and a NotAllowed error.
func (e *Engine) Add(ctx context.Context, id string, step NewStep) (*Draft, error) {
	if e.actor.Agent {
		step.FoundIn = cmp.Or(step.FoundIn, os.Getenv(stepVariable))
	}
	if e.relay != "" {
		return relayed[Draft](ctx, e, "add", id, step)
	}
	return e.shortcut(ctx, "add "+id, func(ed *edit) error { return ed.add(ed.stepsFolder(), id, step) })
}

func (ed *edit) add(folder, id string, step NewStep) error {
	if err := ed.mustBeFree(id, nil); err != nil {
		return err
	}
	priority, ok := plan.ParsePriority(step.Priority)
	if !ok && step.Priority != "" {
		return fault.New(fault.Usage, fault.BadValue, "use critical, high, medium or low, or P0 to P4", "%q is not a priority", step.Priority)
	}
	if step.Parent != "" {
		parent, err := ed.step(step.Parent)
		if err != nil {
			return err
		}
		step.Parent = parent.ID
	}
	foundIn := ""
	if origin := ed.foundIn(step); origin != nil {
		foundIn = origin.ID
	}
	body, err := step.body(id)
	if err != nil {
		return err
	}
	file := path.Join(folder, id, string(plan.StepFile))
	err = ed.put(file, body)
	list := texts(step.Checks)
	if len(step.Checks) == 1 {
		list = list.Items[0]
	}
	for _, key := range []markdown.Field{
		{Key: "parent", Value: text(step.Parent)}, {Key: "needs", Value: texts(step.Needs)}, {Key: "serves", Value: texts(step.Serves)},
		{Key: "check", Value: list}, {Key: "priority", Value: text(string(priority))}, {Key: "labels", Value: texts(step.Labels)},
		{Key: "found_in", Value: text(foundIn)},
	} {
		if err == nil && (len(key.Value.Items) > 0 || key.Value.Text != "") {
			err = ed.set(file, key.Key, key.Value)
		}
	}
	return err
}

// body returns the step's file without its front matter.
func (step NewStep) body(id string) ([]byte, error) {
	body := "# " + markdown.Escape(cmp.Or(strings.TrimSpace(step.Title), id)) + "\n"
	if strings.TrimSpace(step.Text) != "" {
		body += "\n" + strings.Trim(step.Text, "\r\n") + "\n"
	}
	if len(step.Boxes) == 0 {
		return []byte(body), nil
	}
	body += "\n"
	if boxes := markdown.Parse([]byte(body + "- [ ] x\n")).Boxes(); len(boxes) == 0 || boxes[len(boxes)-1].Mark.Start < len(body) {
		return nil, fault.New(fault.Usage, fault.BadValue, "close it at the end of the text", "the text leaves a code block or a comment open, which would hide the boxes")
	}
	for _, box := range step.Boxes {
		body += "- [ ] " + markdown.Escape(box) + "\n"
	}
	return []byte(body), nil
}

func (tx *planTx) stepsFolder() string {
	names, _ := tx.disk.List("")
	if i := slices.IndexFunc(names, func(n plan.Name) bool { return strings.EqualFold(n.Name, "steps") }); i >= 0 {
		return names[i].Name
	}
	return "steps"
}

func (tx *planTx) mustBeFree(id string, except *plan.Step) error {
	if problem := plan.IDProblem(id); problem != "" {
		return fault.New(fault.Usage, fault.BadID, "an id is a folder's name, such as search or 搜索", "%q cannot be a step's id: %s", id, problem)
	}
	if f := tx.plan.ArchiveOf(id); f != nil && tx.plan.Item(id) == nil {
		return fault.New(fault.Invalid, fault.DuplicateID, phrase.Of("choose another id; `{flow show %s}` reads that step", id), "the id %s is taken by a step in %s", id, f.Path)
	}
	for _, step := range tx.plan.Steps {
		if step == tx.plan.Step(id) || step != except && strings.EqualFold(step.ID, id) {
			return fault.New(fault.Invalid, fault.DuplicateID, phrase.Of("choose another id, or change that step with `{flow set %s KEY=VALUE}`", step.ID), "the step %s exists already", step.ID)
		}
	}
	return nil
}

// Tick ticks a step's acceptance boxes, which count from 1. A person's tick finishes a step that lacks only that.
func (e *Engine) Tick(ctx context.Context, id string, boxes ...int) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "tick", id, boxes)
	}
	complete := false
	draft, err := e.shortcut(ctx, "tick "+id+" "+strings.Trim(fmt.Sprint(boxes), "[]"), func(ed *edit) error {
		step, err := ed.step(id)
		if err != nil {
			return err
		}
		if step.Unreadable {
			return ed.cannotEdit(step.Path, "it has errors")
		}
		for _, n := range boxes {
			if n < 1 || n > len(step.Boxes) {
				return fault.New(fault.Usage, fault.NoBox, phrase.Of("`{flow show %s}` numbers them", step.ID), "%s has no box %d: it has %d", step.ID, n, len(step.Boxes))
			}
			if step.Boxes[n-1].Ticked {
				continue
			}
			if err := ed.mustBeAllowedToTick(step, n); err != nil {
				return err
			}
			if err := ed.setBox(step, n-1, true); err != nil {
				return err
			}
		}
		complete, err = ed.afterTick(step)
		return err
	})
	if err == nil && complete {
		return e.finishTicked(ctx, id, draft)
	}
	return draft, err
}

// Remove deletes a step and its links in WORKFLOW.md. The draft is invalid while another step names it.
func (e *Engine) Remove(ctx context.Context, id string) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "remove", id)
	}
	return e.shortcut(ctx, "remove "+id, func(ed *edit) error { return ed.remove(id) })
}

func (ed *edit) remove(id string) error {
	step, err := ed.step(id)
	if err != nil {
		return err
	}
	if f := ed.plan.File(step.Path); f.Irregular != "" {
		return ed.cannotEdit(step.Path, "it is "+f.Irregular)
	}
	ed.noteLeftovers(step)
	if err := ed.relink(PathOf(ed.plan, plan.WorkflowFile), step, (*markdown.Document).Unlink); err != nil {
		return err
	}
	return ed.put(step.Path, nil)
}

func (ed *edit) noteLeftovers(step *plan.Step) {
	if ed.hasOtherFiles(step) {
		ed.draft.note("%s holds other files, which are not part of the plan and stay there", path.Dir(step.Path))
	}
}

// hasOtherFiles reports whether a step's folder holds more than its STEP.md.
func (e scope) hasOtherFiles(step *plan.Step) bool {
	entries, _ := os.ReadDir(filepath.Join(e.dir, filepath.FromSlash(path.Dir(step.Path))))
	return len(entries) > 1
}
