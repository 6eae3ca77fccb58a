package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// Options say where a graph goes, and what it may bring.
type Options struct {
	// Into is what the folder holds already, which need not be a plan yet.
	Into *plan.Plan
	// StepsFolder is how that folder spells steps/.
	StepsFolder string
	Prefix      string
	// Commands lets the source's commands become checks, run steps and roles.
	Commands bool
	// Read returns a file of Into.
	Read func(path string) ([]byte, error)
	// Record says how the source was read, for the next update. With Update, it is what the last import left.
	Record Record
	Update bool
}

// Files resolves the graph, and returns the plan files that are new or change. It leaves in the graph only the
// steps and requirements that they bring. Call it once.
func (g *Graph) Files(opts Options) (map[string][]byte, error) {
	if err := g.resolve(opts); err != nil {
		return nil, err
	}
	files := g.carryDocuments(opts)
	workflow, whole := g.documents[string(plan.WorkflowFile)]
	intact := g.intact(opts.Into)
	if whole && !intact {
		g.note(notCarried, Place{File: g.Sources[0]}, "the prose of WORKFLOW.md is left out, since its links would not fit")
	}
	for _, s := range g.Steps {
		if !whole || !intact {
			s.path = path.Join(opts.StepsFolder, s.ID, string(plan.StepFile))
		}
		g.settleKeys(s, opts, files, intact)
		front, err := s.frontMatter()
		if err != nil {
			return nil, fail(s.at, "shorten or remove that field in the source", "%s cannot be written: %v", s.ID, err)
		}
		files[s.path] = append(front, harmless(s.body)...)
	}
	if err := g.leaveEdited(opts, files); err != nil {
		return nil, err
	}
	if whole && intact {
		files[string(plan.WorkflowFile)] = []byte(workflow)
		return files, nil
	}
	if err := g.writeGoal(opts, files); err != nil {
		return nil, err
	}
	if len(g.Steps)+len(g.Requirements) == 0 { // no guess has had any effect
		g.Notes = only(g.Notes, func(n Note) bool { return n.Code == keptHere || n.Count > 0 })
	}
	return files, opts.rewrite(files, plan.WorkflowFile, func(old []byte) []byte {
		return g.withRecord(appendTo(old, g.workflow(opts, files)))
	})
}

// rewrite puts a document of the plan among the files, if change makes it differ. One that is missing starts empty.
func (opts Options) rewrite(files map[string][]byte, role plan.Role, change func(old []byte) []byte) (err error) {
	name, old := string(role), []byte(nil)
	if f := opts.Into.Document(role); f != nil {
		name = f.Path
		old, err = opts.Read(name)
	}
	if data := change(old); err == nil && !bytes.Equal(data, old) {
		files[name] = data
	}
	return err
}

func appendTo(file []byte, text string) []byte {
	if strings.TrimSpace(text) == "" {
		return file
	}
	return markdown.Parse(file).Append(text)
}

// settleKeys takes from a step what would run unasked, or claim what nothing here has proved.
func (g *Graph) settleKeys(s *Step, opts Options, files map[string][]byte, intact bool) {
	checked := !absent(s.key("check")) || !absent(s.key("run"))
	drop := func(key string) {
		s.keys = slices.DeleteFunc(s.keys, func(f markdown.Field) bool { return f.Key == key })
	}
	if s.key("proof") != nil && (!intact || checked && !opts.Commands) {
		drop("proof")
		g.note(notCarried, s.at, "the proof of %s is left out: it vouches for that step as it was, commands included, in its own plan", s.ID)
	}
	if checked && opts.Commands && s.Status == plan.MarkedDone && s.key("proof") == nil {
		s.Status = plan.Todo
		g.note(statusChanged, s.at, "%s has a command and no proof, so it is todo until `flow done` has run it", s.ID)
	}
	for i, f := range s.keys {
		if (f.Key == "check" || f.Key == "run") && !absent(f.Value) && !opts.Commands {
			s.keys[i].Key = "x-" + f.Key
			g.note(commandInert, s.at, "the %s of %s is kept as x-%[1]s, which never runs; with --commands it would run: %[3]s", f.Key, s.ID, words.Summary(cmp.Or(scalar(f.Value), string(f.Value.JSON()))))
		}
	}
	if s.key("serves") != nil && files[string(plan.GoalFile)] == nil && !g.sameGoal(opts.Into) {
		g.note(notCarried, s.at, "%s served %s, of a goal that is not this plan's", s.ID, s.key("serves").JSON())
		drop("serves")
	}
}

func (s *Step) frontMatter() (front []byte, err error) {
	needs := &markdown.Value{Kind: markdown.List, Items: mapped(s.Needs, func(need Need) *markdown.Value { return need.value(false) })}
	var fields []markdown.Field
	add := func(key string, v *markdown.Value) { fields = append(fields, markdown.Field{Key: key, Value: v}) }
	if s.gate != "" {
		add("gate", str(string(s.gate)))
	}
	if s.kind != "" && s.kind != plan.Task {
		add("kind", str(string(s.kind)))
	}
	// Always given, so that no numbered list in WORKFLOW.md can add an edge.
	add("needs", needs)
	if s.parent != nil {
		add("parent", str(s.parent.ID))
	}
	var serves []string
	for _, q := range s.serves {
		if !slices.Contains(serves, q.ID) {
			serves = append(serves, q.ID)
		}
	}
	if serves != nil {
		add("serves", list(serves))
	}
	if s.priority != "" {
		add("priority", str(string(s.priority)))
	}
	if s.labels != nil {
		add("labels", list(s.labels))
	}
	if s.each != nil {
		add("each", s.each.value(true))
	}
	if s.loop != nil {
		add("loop", &markdown.Value{Kind: markdown.Map, Fields: []markdown.Field{
			{Key: "to", Value: str(s.loop.To)}, {Key: "max", Value: &markdown.Value{Kind: markdown.Number, Text: strconv.Itoa(s.loop.Max)}},
		}})
	}
	if status := cmp.Or(s.Status, plan.Todo); s.gate == "" || status != plan.Todo {
		add("status", str(string(status)))
	}
	for _, f := range append(fields, s.keys...) {
		if front, err = markdown.Parse(front).Set(f.Key, f.Value); err != nil {
			return nil, err
		}
	}
	return front, nil
}

func list(texts []string) *markdown.Value {
	return &markdown.Value{Kind: markdown.List, Items: mapped(texts, str)}
}

func (n Need) value(asMap bool) *markdown.Value {
	v := &markdown.Value{Kind: markdown.Map}
	for _, f := range [][2]string{{"step", n.Step}, {"field", n.Field}, {"is", string(n.Is)}} {
		if f[1] != "" {
			v.Fields = append(v.Fields, markdown.Field{Key: f[0], Value: str(f[1])})
		}
	}
	if len(v.Fields) == 1 && !asMap {
		return str(n.Step)
	}
	return v
}

// workflow is the source's prose, with a link in the place of each task.
// An update adds only the links to its new steps.
func (g *Graph) workflow(opts Options, files map[string][]byte) string {
	pieces, after := []string{"# " + cmp.Or(g.title, "Imported plan")}, g.after
	if opts.Into.Exists() {
		pieces[0] = "#" + pieces[0]
	}
	if g.again {
		pieces, after = nil, ""
	}
	var list strings.Builder
	for _, s := range only(g.Steps, func(s *Step) bool { return !s.Updated }) {
		if strings.TrimSpace(s.before) != "" && !g.again {
			pieces = append(pieces, list.String(), s.before)
			list.Reset()
		}
		fmt.Fprintf(&list, "- [%s](%s)", markdown.Escape(s.ID), linkTo(s.path))
		if s.title != "" && s.title != s.ID {
			list.WriteString(" " + s.title)
		}
		list.WriteString("\n")
	}
	text, links := withoutStepLinks(blocks(append(pieces, list.String(), after)...), files)
	if links > 0 {
		g.note(notCarried, Place{File: g.Sources[0]}, "the prose has %s that flow would take for steps, which became plain text", words.Plural(links, "link"))
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return preface(opts.Into) + text
}

// preface keeps a plan's title, and keeps its steps ahead of the new ones, as linked steps come first.
func preface(into *plan.Plan) string {
	var out strings.Builder
	linked := map[string]bool{}
	if workflow := into.Document(plan.WorkflowFile); workflow != nil {
		for _, link := range workflow.Links {
			linked[fold(link.Path)] = true
		}
	} else if into.Exists() {
		out.WriteString("# " + inline(cmp.Or(into.Title(), "Plan")) + "\n\n")
	}
	end := ""
	for _, s := range into.Steps {
		if !linked[fold(s.Path)] && into.Exists() {
			fmt.Fprintf(&out, "- [%s](%s)\n", markdown.Escape(s.ID), linkTo(s.Path))
			end = "\n"
		}
	}
	return out.String() + end
}

func linkTo(file string) string {
	var out strings.Builder
	for _, c := range []byte(file) {
		if strings.IndexByte(" ()[]%#&`", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
