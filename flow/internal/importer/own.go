package importer

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
	"github.com/flow/flow/revision"
)

const (
	ownFormat  = "flow"
	ownVersion = 1
	mostRounds = 1000
)

// graphKeys are the keys of a step that an export gives fields of their own.
func graphKeys() []string { return []string{"needs", "status", "kind", "gate", "loop", "each"} }

// An OwnPlan is a plan in flow's own format.
type OwnPlan struct {
	Format    string            `json:"format"`
	Version   int               `json:"version"`
	Title     string            `json:"title"`
	Steps     []ownStep         `json:"steps"`
	Documents map[string]string `json:"documents"`
}

type ownStep struct {
	ID     string          `json:"id"`
	Path   string          `json:"path"`
	Title  string          `json:"title"`
	Kind   plan.Kind       `json:"kind"`
	Gate   gates.Gate      `json:"gate,omitempty"`
	Status plan.Status     `json:"status"`
	Needs  []Need          `json:"needs"`
	Loop   *plan.Loop      `json:"loop,omitempty"`
	Each   *Need           `json:"each,omitempty"`
	Keys   json.RawMessage `json:"keys,omitempty"`
	Text   string          `json:"text"`
}

// ExportOwn returns a plan in flow's own format, ready to be marshalled as JSON.
func ExportOwn(p *plan.Plan, read func(path string) ([]byte, error)) (*OwnPlan, error) {
	out := &OwnPlan{Format: ownFormat, Version: ownVersion, Title: p.Title(), Steps: []ownStep{}, Documents: map[string]string{}}
	for _, f := range p.Files {
		if f.Step != nil {
			continue
		}
		data, err := read(f.Path)
		if err != nil {
			return nil, err
		}
		name := string(plan.RoleOf(f.Path))
		if plan.RoleOf(f.Path) == plan.ArchiveFile || f.Archive != nil {
			name = f.Path // there may be several
		}
		out.Documents[name] = words.LineFeeds(markdown.Decode(data))
	}
	for _, s := range p.Steps {
		data, err := read(s.Path)
		if err != nil {
			return nil, err
		}
		doc := markdown.Parse(data)
		step := ownStep{ID: s.ID, Path: s.Path, Title: s.Title, Kind: s.Kind, Gate: s.Gate, Status: s.Status, Needs: []Need{}, Loop: s.Loop, Text: words.LineFeeds(doc.Text[doc.Body:])}
		for _, need := range s.Needs {
			step.Needs = append(step.Needs, Need{Step: need.Step, Field: need.Field, Is: need.Is})
		}
		if s.Each != nil {
			step.Each = &Need{Step: s.Each.Step, Field: s.Each.Field}
		}
		if keys := otherKeys(doc.Front); len(keys) > 0 {
			step.Keys = (&markdown.Value{Kind: markdown.Map, Fields: keys}).JSON()
		}
		out.Steps = append(out.Steps, step)
	}
	return out, nil
}

func otherKeys(v *markdown.Value) []markdown.Field {
	if v == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.Fields), func(f markdown.Field) bool { return slices.Contains(graphKeys(), f.Key) })
}

func (r *reader) own(t *tree, root *markdown.Value) {
	r.Format, r.title = ownFormat, inline(t.text(root, "title"))
	if version := t.required(root, "export", "version"); version != strconv.Itoa(ownVersion) {
		t.fail(root.Get("version"), "use the version of flow that wrote it, or a later one", "this export has version %s, and this flow reads version %d", words.Summary(version), ownVersion)
		return
	}
	r.ownDocuments(t, root.Get("documents"))
	r.noteLeft(t.at(root), "the export", others(root, "format", "version", "title", "steps", "documents"))
	var left []markdown.Field
	for _, v := range t.objects(root, "steps") {
		s := &Step{ID: t.required(v, "step", "id"), at: t.at(v), title: inline(t.text(v, "title")), kind: plan.Kind(t.text(v, "kind")), gate: t.gate(v, "gate")}
		if s.body = t.text(v, "text"); v.Get("text") == nil {
			s.body = "# " + cmp.Or(s.title, inline(s.ID)) + "\n"
		}
		r.ownDetails(t, s, v)
		for _, need := range t.objects(v, "needs") {
			s.Needs = append(s.Needs, t.need(need))
		}
		if loop := v.Get("loop"); !absent(loop) {
			s.loop = &plan.Loop{To: t.required(loop, "loop", "to"), Max: t.rounds(loop, "max")}
		}
		left = append(left, others(v, append(graphKeys(), "id", "path", "title", "keys", "text")...)...)
		r.Steps = append(r.Steps, s)
	}
	r.noteLeft(t.at(root), "its steps", left)
}

// ownDetails reads what both kinds of export say of a step besides its text and edges.
func (r *reader) ownDetails(t *tree, s *Step, v *markdown.Value) {
	r.setStatus(s, t.text(v, "status"), s.at)
	s.keys = otherKeys(v.Get("keys"))
	if file := t.text(v, "path"); revision.CheckPath(file) == nil && plan.RoleOf(file) == plan.StepFile {
		s.path = file
	}
	if each := v.Get("each"); !absent(each) {
		s.each = new(t.need(each))
	}
}

func (r *reader) ownDocuments(t *tree, documents *markdown.Value) {
	if absent(documents) {
		return
	}
	r.documents = map[string]string{}
	for _, f := range documents.Fields {
		role := plan.RoleOf(f.Key)
		if role == "" || role == plan.StepFile || role != plan.ArchiveFile && role != plan.StepsArchive && f.Key != string(role) {
			t.fail(f.Value, "the documents are WORKFLOW.md, GOAL.md, STANDARDS.md, IMPLEMENTATION.md, PROGRESS.md and VOICE.md", "%q is not a document of a plan", words.Summary(f.Key))
		}
		r.documents[f.Key] = t.text(documents, f.Key)
	}
}

func (t *tree) need(v *markdown.Value) Need {
	return Need{Step: t.required(v, "edge", "step"), Field: t.text(v, "field"), Is: t.predicate(v.Get("is")), at: t.at(v)}
}

func (t *tree) predicate(v *markdown.Value) gates.Predicate {
	if absent(v) {
		return ""
	}
	is, ok := gates.ParsePredicate(strings.TrimSpace(scalar(v)))
	if !ok {
		t.fail(v, "use truthy, falsy or nonEmpty; for any other condition, have a step output a Boolean", "%s is not a predicate", words.Summary(string(v.JSON())))
	}
	if is == gates.Truthy {
		return ""
	}
	return is
}

func (t *tree) rounds(of *markdown.Value, key string) int {
	n, err := strconv.Atoi(t.text(of, key))
	if err != nil || n < 1 || n > mostRounds {
		t.fail(cmp.Or(of.Get(key), of), "give the most times that the work may be repeated", "%q must be a whole number from 1 to %d", key, mostRounds)
	}
	return n
}
