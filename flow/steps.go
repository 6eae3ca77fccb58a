package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
}

// Add creates steps/ID/STEP.md. Like every shortcut, it commits at once if the draft needs no
// approval; otherwise it returns the pending draft and a NotAllowed error.
func (e *Engine) Add(ctx context.Context, id string, step NewStep) (*Draft, error) {
	return e.shortcut(ctx, "add "+id, func(ed *edit) error {
		if err := ed.mustBeFree(id, nil); err != nil {
			return err
		}
		body := "# " + markdown.Escape(cmp.Or(strings.TrimSpace(step.Title), id)) + "\n"
		if len(step.Boxes) > 0 {
			body += "\n"
		}
		for _, box := range step.Boxes {
			body += "- [ ] " + markdown.Escape(box) + "\n"
		}
		file := path.Join(ed.stepsFolder(), id, string(plan.StepFile))
		err := ed.put(file, []byte(body))
		checks := texts(step.Checks)
		if len(step.Checks) == 1 {
			checks = checks.Items[0]
		}
		for _, key := range []markdown.Field{{Key: "needs", Value: texts(step.Needs)}, {Key: "serves", Value: texts(step.Serves)}, {Key: "check", Value: checks}} {
			if err == nil && (len(key.Value.Items) > 0 || key.Value.Text != "") {
				err = ed.set(file, key.Key, key.Value)
			}
		}
		return err
	})
}

func (s *scene) stepsFolder() string {
	names, _ := s.disk.List("")
	if i := slices.IndexFunc(names, func(n plan.Name) bool { return strings.EqualFold(n.Name, "steps") }); i >= 0 {
		return names[i].Name
	}
	return "steps"
}

func (s *scene) mustBeFree(id string, except *plan.Step) error {
	if problem := plan.IDProblem(id); problem != "" {
		return refuse(Usage, "bad-id", "an id is a folder's name, such as search or 搜索", "%q cannot be a step's id: %s", id, problem)
	}
	for _, step := range s.plan.Steps {
		if step == s.plan.Step(id) || step != except && strings.EqualFold(step.ID, id) {
			return refuse(Invalid, "duplicate-id", "choose another id, or change that step with `flow set`", "the step %s exists already", step.ID)
		}
	}
	return nil
}

// A Setting gives a key of a step's front matter a value. Value is read as YAML if it starts with
// a bracket, a brace or a quote, or is a number, true, false or null; otherwise it is text, which for
// needs and serves is split at commas. An empty Value removes the key.
type Setting struct{ Key, Value string }

// Set changes keys of a step, known to flow or not, and no other byte of its file.
func (e *Engine) Set(ctx context.Context, id string, settings ...Setting) (*Draft, error) {
	message := "set " + id
	for _, setting := range settings {
		message += " " + setting.Key + "=" + setting.Value
	}
	return e.shortcut(ctx, message, func(ed *edit) error {
		step, err := ed.step(id)
		if err != nil {
			return err
		}
		for _, setting := range settings {
			v, err := setting.parse()
			if err != nil {
				return err
			}
			if err := ed.set(step.Path, setting.Key, v); err != nil {
				return err
			}
		}
		return ed.followStatus(step)
	})
}

func (s Setting) parse() (*markdown.Value, error) {
	value := strings.TrimSpace(s.Value)
	switch {
	case strings.TrimSpace(s.Key) == "":
		return nil, refuse(Usage, "usage", "write KEY=VALUE, such as status=blocked", "a key cannot be empty")
	case s.Key == "proof" && value != "":
		return nil, refuse(NotAllowed, "proof-written", "`flow done` runs the checks and writes it", "only flow writes a proof")
	case value == "":
		return nil, nil
	}
	v, err := markdown.ParseValue(value)
	structured := strings.ContainsAny(value[:1], `[{"'`)
	// A shell's own [ and { are followed by a space, and a command may start with a quoted program.
	if s.Key == "run" || s.Key == "check" && (err != nil || !structured || strings.HasPrefix(value, "[ ") && !strings.ContainsAny(value[2:3], `"'{`) || strings.HasPrefix(value, "{ ") && v.Get("run") == nil) {
		return text(value), nil
	}
	switch {
	case structured && err != nil:
		return nil, refuse(Usage, "bad-value", `write YAML or JSON, such as [a, b]; to mean it as text, put it in "double quotes"`, "the value of %s cannot be read: %v", s.Key, err)
	case structured:
		return v, nil
	case s.Key == "needs" || s.Key == "serves":
		ids := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == '，' })
		for i := range ids {
			ids[i] = strings.TrimSpace(ids[i])
		}
		return texts(ids), nil
	case err == nil && json.Valid([]byte(value)):
		return v, nil
	}
	return text(s.Value), nil
}

// followStatus voids the proof of a step that the draft takes out of done, and logs blocking and reopening.
func (ed *edit) followStatus(was *plan.Step) error {
	c := ed.draft.Files[was.Path]
	if c == nil {
		return nil
	}
	step := plan.Parse(was.Path, c.New).Step
	switch {
	case step.Status == was.Status || step.Status == plan.MarkedDone:
		return nil
	case step.Status == plan.MarkedBlocked:
		ed.logResult(step.ID, "Blocked.")
	case step.Status == plan.Todo:
		ed.logResult(step.ID, "Reopened.")
	}
	return ed.void(step)
}

// Tick ticks a step's acceptance boxes, which count from 1.
func (e *Engine) Tick(ctx context.Context, id string, boxes ...int) (*Draft, error) {
	return e.shortcut(ctx, "tick "+id+" "+strings.Trim(fmt.Sprint(boxes), "[]"), func(ed *edit) error {
		step, err := ed.step(id)
		if err != nil {
			return err
		}
		if step.Unreadable {
			return ed.cannotEdit(step.Path, "it has errors")
		}
		for _, n := range boxes {
			if n < 1 || n > len(step.Boxes) {
				return refuse(Usage, "no-box", "`flow show "+step.ID+"` numbers them", "%s has no box %d: it has %d", step.ID, n, len(step.Boxes))
			}
			if step.Boxes[n-1].Ticked {
				continue
			}
			if err := ed.splice(step.Path, func(doc *markdown.Document) ([]byte, error) { return doc.Tick(doc.Boxes()[n-1], true), nil }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Remove deletes a step and its links in WORKFLOW.md. The draft is invalid while another step names it.
func (e *Engine) Remove(ctx context.Context, id string) (*Draft, error) {
	return e.shortcut(ctx, "remove "+id, func(ed *edit) error {
		step, err := ed.step(id)
		if err != nil {
			return err
		}
		if f := ed.plan.File(step.Path); f.Irregular != "" {
			return ed.cannotEdit(step.Path, "it is "+f.Irregular)
		}
		ed.noteLeftovers(step)
		if err := ed.relink(pathOf(ed.plan, plan.WorkflowFile), step, (*markdown.Document).Unlink); err != nil {
			return err
		}
		return ed.put(step.Path, nil)
	})
}

func (ed *edit) noteLeftovers(step *plan.Step) {
	if entries, _ := os.ReadDir(filepath.Join(ed.dir, filepath.FromSlash(path.Dir(step.Path)))); len(entries) > 1 {
		ed.draft.Notes = append(ed.draft.Notes, path.Dir(step.Path)+" holds other files, which are not part of the plan and stay there")
	}
}
