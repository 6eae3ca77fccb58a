package engine

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

// An Edit is one change to the graph or to a document. It says what is meant, so it can be made
// on any revision, and it changes no other byte. It follows a step that has been renamed since.
type Edit struct {
	// Op is what to do:
	//   - "add" creates Step, with a Title;
	//   - "remove" deletes Step, and the edges and loops that name it;
	//   - "rename" gives Step the id Value, as [Engine.Rename] does;
	//   - "connect" and "disconnect" give or take Step's need of From, with its Field and Is. Unless Field says otherwise,
	//     a gate reads "ok" of a command. A step that comes to need both branches of a gate becomes a merge;
	//   - "require" adds a requirement with this Text, which is a must-not if Value is "must-not". Step, if given, serves it;
	//   - "set" gives Step's Key a Value, as a [Setting] does;
	//   - "write" changes the text of the file at Path from Was to Text, and keeps what others have changed since;
	//   - "field" does the same to one of the [Sketch]'s Fields, named by Key, of the step at Path;
	//   - "choose" settles the [Clash] whose ID is Key, in an earlier "write" or "field" at Path, with the Value "mine", "theirs" or "both".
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
	case "require":
		return ed.require(change)
	case "rename":
		if err := ed.rename(change.Step, norm.NFC.String(change.Value)); err != nil {
			return err
		}
		return ed.appendEntries()
	case "remove", "connect", "disconnect", "set":
	default:
		return fault.New(fault.Usage, fault.BadUsage, "use add, remove, rename, connect, disconnect, require, set, write, field or choose", "%q is not a kind of edit", change.Op)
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
	if from.Run != "" && from.Each == nil && testsWholeOutput(step, need) {
		need.Field = "ok"
	}
	if need.Step = from.ID; slices.ContainsFunc(step.Needs, func(other plan.Need) bool { return sameNeed(need, other) }) {
		return nil
	}
	if err := ed.changeNeeds(step, func(items []*markdown.Value) []*markdown.Value { return append(items, needItem(need)) }); err != nil {
		return err
	}
	return ed.mergeIfJoined(step, from)
}

func needItem(need plan.Need) *markdown.Value {
	if need.Field == "" && need.Is == "" {
		return text(need.Step)
	}
	fields := []markdown.Field{{Key: "step", Value: text(need.Step)}, {Key: "field", Value: text(need.Field)}, {Key: "is", Value: text(string(need.Is))}}
	return &markdown.Value{Kind: markdown.Map, Fields: slices.DeleteFunc(fields, func(f markdown.Field) bool { return f.Value.Text == "" })}
}

// testsWholeOutput reports whether a gate asks if a whole output is true. That of a command is, even after a failure.
func testsWholeOutput(gate *plan.Step, need plan.Need) bool {
	return gate.Gate != "" && need.Field == "" && need.Is != gates.NonEmpty
}

// haveGatesReadOK gives the gates behind a step that has just got a command the edges that connecting them now would.
func (ed *edit) haveGatesReadOK(from *plan.Step) error {
	for _, gate := range ed.plan.Steps {
		i := slices.IndexFunc(gate.Needs, func(need plan.Need) bool { return need.Step == from.ID && testsWholeOutput(gate, need) })
		if i < 0 || gate.Unreadable {
			continue
		}
		if err := ed.changeNeeds(gate, func(items []*markdown.Value) []*markdown.Value {
			items[i] = needItem(plan.Need{Step: from.ID, Field: "ok", Is: gate.Needs[i].Is})
			return items
		}); err != nil {
			return err
		}
	}
	return nil
}

// mergeIfJoined makes a step a merge if its new need of from means that it could otherwise never run.
func (ed *edit) mergeIfJoined(step, from *plan.Step) error {
	neverRuns := func(p *plan.Plan) bool {
		return slices.ContainsFunc(p.Diagnostics, func(d plan.Diagnostic) bool { return d.Code == "never-runs" && d.File == step.Path })
	}
	if step.Kind != plan.Task || step.Gate != "" || len(step.Needs) == 0 || neverRuns(ed.plan) ||
		slices.ContainsFunc(step.Needs, func(need plan.Need) bool { return need.Step == from.ID }) {
		return nil
	}
	after, err := ed.onDraftedPlan()
	if err != nil || !neverRuns(after.plan) {
		return err
	}
	return ed.set(step.Path, "kind", text(string(plan.Merge)))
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
