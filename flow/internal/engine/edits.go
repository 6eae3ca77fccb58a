package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

// An Edit is one change to the graph or to a document. It says what is meant, so it can be made
// on any revision, and it changes no other byte.
type Edit struct {
	// Op is what to do:
	//   - "add" creates Step, with a Title;
	//   - "remove" deletes Step, and the edges and loops that name it;
	//   - "connect" and "disconnect" give or take Step's need of From, with its Field and Is;
	//   - "set" gives Step's Key a Value, as a [Setting] does;
	//   - "write" changes the text of the file at Path from Was to Text, and keeps what others have changed since;
	//   - "choose" settles the [Clash] whose ID is Key, in an earlier "write" to Path, with the Value "mine", "theirs" or "both".
	Op    string          `json:"op"`
	Step  string          `json:"step,omitempty"`
	Title string          `json:"title,omitempty"`
	From  string          `json:"from,omitempty"`
	Field string          `json:"field,omitempty"`
	Is    gates.Predicate `json:"is,omitempty"`
	Key   string          `json:"key,omitempty"`
	Value string          `json:"value,omitempty"`
	Path  string          `json:"path,omitempty"`
	Was   string          `json:"was,omitempty"`
	Text  string          `json:"text,omitempty"`
}

// applyEdit makes all of an edit, or none of it. A write that clashes is made with its own text, and is still refused.
func (ed *edit) applyEdit(change Edit, chosen choices) (clashes []Clash, err error) {
	drafted, err := ed.onDraftedPlan()
	if err != nil {
		return nil, err
	}
	before := maps.Clone(ed.draft.Files)
	if change.Op == "write" {
		clashes, err = drafted.rewrite(pathAsInPlan(drafted.plan, change.Path), change.Was, change.Text, chosen)
	} else {
		err = drafted.editGraph(change)
	}
	if err != nil && clashes == nil {
		ed.draft.Files = before
	}
	return clashes, err
}

// onDraftedPlan returns the same edit, but reading the plan as the draft has changed it so far.
func (ed *edit) onDraftedPlan() (_ *edit, err error) {
	tx := *ed.planTx
	if tx.plan = ed.base.plan; len(ed.draft.Files) > 0 {
		overlay := source.Overlay{Base: ed.base.source, Changed: map[string]*plan.File{}}
		for file, c := range ed.draft.Files {
			overlay.Changed[file] = parseOrNil(file, c.New)
		}
		tx.plan, err = plan.Load(overlay)
	}
	return &edit{planTx: &tx, draft: ed.draft, base: ed.base}, err
}

func (ed *edit) editGraph(change Edit) error {
	switch change.Op {
	case "add":
		return ed.add(ed.stepsFolder(), change.Step, NewStep{Title: change.Title})
	case "choose":
		return checkChoice(change)
	case "remove", "connect", "disconnect", "set":
	default:
		return fault.New(fault.Usage, fault.BadUsage, "use add, remove, connect, disconnect, set, write or choose", "%q is not a kind of edit", change.Op)
	}
	step, err := ed.step(change.Step)
	if err != nil {
		return err
	}
	need := plan.Need{Step: change.From, Field: change.Field, Is: change.Is}
	switch change.Op {
	case "remove":
		return ed.removeWithEdges(step)
	case "connect":
		return ed.connect(step, need)
	case "disconnect":
		return ed.disconnect(step, func(other plan.Need) bool { return sameNeed(need, other) })
	}
	v, err := Setting{change.Key, change.Value}.parse()
	if err != nil {
		return err
	}
	if err := ed.set(step.Path, change.Key, v); err != nil {
		return err
	}
	return ed.followStatus(step)
}

func sameNeed(a, b plan.Need) bool {
	truthy := func(n plan.Need) bool { return n.Is == "" || n.Is == gates.Truthy }
	return a.Step == b.Step && a.Field == b.Field && (a.Is == b.Is || truthy(a) && truthy(b))
}

func (ed *edit) connect(step *plan.Step, need plan.Need) error {
	from, err := ed.step(need.Step)
	if err != nil {
		return err
	}
	if need.Step = from.ID; slices.ContainsFunc(step.Needs, func(other plan.Need) bool { return sameNeed(need, other) }) {
		return nil
	}
	item := text(need.Step)
	if need.Field != "" || need.Is != "" {
		fields := []markdown.Field{{Key: "step", Value: item}, {Key: "field", Value: text(need.Field)}, {Key: "is", Value: text(string(need.Is))}}
		item = &markdown.Value{Kind: markdown.Map, Fields: slices.DeleteFunc(fields, func(f markdown.Field) bool { return f.Value.Text == "" })}
	}
	return ed.changeNeeds(step, func(items []*markdown.Value) []*markdown.Value { return append(items, item) })
}

func (ed *edit) disconnect(step *plan.Step, unwanted func(plan.Need) bool) error {
	if !slices.ContainsFunc(step.Needs, unwanted) {
		return nil
	}
	return ed.changeNeeds(step, func(items []*markdown.Value) (kept []*markdown.Value) {
		for i, item := range items {
			if !unwanted(step.Needs[i]) {
				kept = append(kept, item)
			}
		}
		return kept
	})
}

// changeNeeds calls fn with the step's needs. They include one that a numbered list implies,
// because the list implies nothing once the key is written.
func (ed *edit) changeNeeds(step *plan.Step, fn func([]*markdown.Value) []*markdown.Value) error {
	data, err := ed.read(step.Path)
	if err != nil {
		return err
	}
	var items []*markdown.Value
	switch v := markdown.Parse(data).Front.Get("needs"); {
	case len(step.Needs) == 1 && step.Needs[0].Implied:
		items = append(items, text(step.Needs[0].Step))
	case v == nil || v.Kind == markdown.Null:
	case v.Kind == markdown.List:
		items = slices.Clone(v.Items)
	default:
		items = append(items, v)
	}
	// Needs of archived steps are no edges, and stay as they are.
	var archived []*markdown.Value
	items = slices.DeleteFunc(items, func(item *markdown.Value) bool {
		is := slices.ContainsFunc(step.ArchivedNeeds, func(need plan.Need) bool { return need.Step == item.Text })
		if is {
			archived = append(archived, item)
		}
		return is
	})
	if step.Unreadable || len(items) != len(step.Needs) {
		return ed.cannotEdit(step.Path, "it has errors")
	}
	items = slices.Concat(archived, fn(items))
	// If the draft adds an edge and removes it again, the key is removed too.
	if was := ed.base.plan.Step(step.ID); len(items) == 0 && was != nil && !was.NeedsGiven && len(was.Needs) == 0 {
		return ed.unsetNeeds(step.Path)
	}
	return ed.set(step.Path, "needs", &markdown.Value{Kind: markdown.List, Items: items})
}

// unsetNeeds removes the key, and the front matter too if it was added only for this key.
func (ed *edit) unsetNeeds(file string) error {
	if err := ed.set(file, "needs", nil); err != nil {
		return err
	}
	if c := ed.draft.Files[file]; c != nil && c.Old != nil {
		doc := markdown.Parse(c.New)
		if doc.Text[doc.Body:] == markdown.Decode(c.Old) && strings.Trim(doc.Text[:doc.Body], "-\r\n") == "" {
			return ed.put(file, c.Old)
		}
	}
	return nil
}

// removeWithEdges removes a step and the edges that name it. A numbered list needs no repair, since its edges are implied.
func (ed *edit) removeWithEdges(step *plan.Step) error {
	for _, other := range ed.plan.Steps {
		if other == step {
			continue
		}
		if err := ed.disconnect(other, func(n plan.Need) bool { return n.Step == step.ID && !n.Implied }); err != nil {
			return err
		}
		if other.Loop != nil && other.Loop.To == step.ID {
			if err := ed.set(other.Path, "loop", nil); err != nil {
				return err
			}
		}
	}
	return ed.remove(step.ID)
}
