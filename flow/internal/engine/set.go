package engine

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// A Setting gives a key of a step's front matter a value. Value is read as YAML if it starts with
// a bracket, a brace or a quote, or is a number, true, false or null; otherwise it is text, which for
// needs, serves and labels is split at commas. An empty Value removes the key.
type Setting struct{ Key, Value string }

// ParseSettings reads settings that are written as KEY=VALUE.
func ParseSettings(pairs []string) ([]Setting, error) {
	var settings []Setting
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fault.New(fault.Usage, fault.BadUsage, "write status=blocked to set a key, or status= to remove it", "%q is not KEY=VALUE", pair)
		}
		settings = append(settings, Setting{Key: key, Value: value})
	}
	return settings, nil
}

// Set changes keys of a step, known to flow or not, and no other byte of its file.
func (e *Engine) Set(ctx context.Context, id string, settings ...Setting) (*Draft, error) {
	if e.relay != "" {
		return relayed[Draft](ctx, e, "set", id, settings)
	}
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
		ed.noteUnusable(step)
		return ed.followStatus(step)
	})
}

// noteUnusable says so if the draft gives a step a value that has no effect. That is only a warning, and would go unseen.
func (ed *edit) noteUnusable(was *plan.Step) {
	c := ed.draft.Files[was.Path]
	if c == nil {
		return
	}
	f, had := plan.Parse(was.Path, c.New), ed.plan.File(was.Path).Problems
	for _, d := range f.Problems {
		if d.Severity == plan.Warning && d.Code == "bad-value" && !slices.ContainsFunc(had, func(old plan.Diagnostic) bool { return old.Message == d.Message }) {
			ed.draft.note("%s: %s", d.Wording.Message, d.Wording.Hint)
		}
	}
	if parent := f.Step.Parent.ID; parent != "" && parent != was.Parent.ID && ed.plan.Step(parent) == nil {
		ed.draft.note("%q is not a step, so parent has no effect: %s", parent, ed.plan.SuggestStep(parent, "name a step"))
	}
}

func (s Setting) parse() (*markdown.Value, error) {
	value := strings.TrimSpace(s.Value)
	switch {
	case strings.TrimSpace(s.Key) == "":
		return nil, fault.New(fault.Usage, fault.BadUsage, "write KEY=VALUE, such as status=blocked", "a key cannot be empty")
	case s.Key == "proof" && value != "":
		return nil, fault.New(fault.NotAllowed, fault.ProofWritten, "`{flow done ID}` runs the checks and writes it", "only flow writes a proof")
	case value == "":
		return nil, nil
	}
	if s.Key == "run" || s.Key == "check" && !listsChecks(value) {
		return text(value), nil
	}
	isList := s.Key == "needs" || s.Key == "serves" || s.Key == "labels"
	if strings.ContainsAny(value[:1], `[{"'`) || json.Valid([]byte(value)) && !isList {
		v, err := markdown.ParseValue(value)
		if err != nil {
			return nil, fault.New(fault.Usage, fault.BadValue, `write YAML or JSON, such as [a, b]; to mean it as text, put it in "double quotes"`, "the value of %s cannot be read: %v", s.Key, err)
		}
		return v, nil
	}
	if isList {
		ids := strings.FieldsFunc(value, func(c rune) bool { return c == ',' || c == '，' })
		for i := range ids {
			ids[i] = strings.TrimSpace(ids[i])
		}
		return texts(ids), nil
	}
	return text(s.Value), nil
}

// listsChecks tells YAML from a command that starts with a shell's own [ or {, which a space follows.
func listsChecks(value string) bool {
	v, err := markdown.ParseValue(value)
	switch {
	case err != nil:
		return false
	case strings.HasPrefix(value, "[ "):
		return strings.ContainsAny(value[2:3], `"'{`) && len(v.Items) > 0
	case strings.HasPrefix(value, "{ "):
		return v.Get("run") != nil
	}
	return strings.ContainsAny(value[:1], `[{"'`)
}

// followStatus voids the proof of a step that the draft takes out of done, and logs blocking and reopening.
func (ed *edit) followStatus(was *plan.Step) error {
	c := ed.draft.Files[was.Path]
	if c == nil {
		return nil
	}
	step := plan.Parse(was.Path, c.New).Step
	switch step.Status {
	case was.Status, plan.MarkedDone:
		return nil
	case plan.MarkedBlocked:
		ed.logResult(step.ID, "Blocked.")
	case plan.Todo:
		ed.logResult(step.ID, "Reopened.")
	}
	return ed.dropProof(step)
}
