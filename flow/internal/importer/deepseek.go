package importer

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

var structureBlock = pattern(`(?s)<!-- (?:deepseek|agent)-flow:structure:start -->.*?<!-- (?:deepseek|agent)-flow:structure:end -->`)

// A deepSeekReader reads a DeepSeek Flow graph. Agent Flow's files have the same form.
type deepSeekReader struct {
	*reader
	*tree
	root  *markdown.Value
	steps map[string]*Step
	data  map[*Step]*markdown.Value
	// added are the nodes that an export put in only to satisfy DeepSeek Flow.
	added map[string]bool
}

func (r *reader) deepSeek(t *tree, root *markdown.Value) {
	c := &deepSeekReader{reader: r, tree: t, root: root, steps: map[string]*Step{}, data: map[*Step]*markdown.Value{}, added: map[string]bool{}}
	r.Format, r.title = "deepseek", inline(cmp.Or(t.text(root, "name"), t.text(root, "id")))
	r.ownDocuments(t, root.Get("flow").Get("documents"))
	edges := t.objects(root, "edges")
	var left []markdown.Field
	for _, node := range t.objects(root, "nodes") {
		c.node(node, edges)
		left = append(left, others(node, "id", "kind", "data", "gateType")...)
	}
	r.noteLeft(t.at(root.Get("nodes")), "its nodes", left)
	left = nil
	var feedback []*markdown.Value
	for _, edge := range edges {
		if edge.Get("feedback") != nil {
			feedback = append(feedback, edge)
		} else {
			c.edge(edge)
		}
		left = append(left, others(edge, "id", "source", "target", "sourceHandle", "branch", "logic", "feedback", "flow")...)
	}
	r.noteLeft(t.at(root.Get("edges")), "its edges", left)
	r.noteLeft(t.at(root), "the flow", others(root, "id", "version", "name", "description", "nodes", "edges", "inputs", "outputs", "docs", "workflowDoc", "workflowContent", "flow"))
	if t.err != nil || len(r.Steps) == 0 {
		return
	}
	c.prose()
	c.loops(feedback)
	c.joins()
}

// exported reports whether flow wrote this node, so that nothing about it has to be guessed.
func (c *deepSeekReader) exported(s *Step) bool { return c.data[s].Get("flow") != nil }

func (c *deepSeekReader) node(node *markdown.Value, edges []*markdown.Value) {
	t, data := c.tree, node.Get("data")
	s := &Step{ID: t.required(node, "node", "id"), at: t.at(node), Status: plan.Todo}
	if c.steps[s.ID] != nil {
		t.fail(node, "give each node an id of its own, or its edges could mean either", "there are two nodes with the id %q", words.Summary(s.ID))
	}
	if scalar(data.Get("flow").Get("added")) == "true" {
		c.added[s.ID] = true
		return
	}
	c.steps[s.ID], c.data[s], c.Steps = s, data, append(c.Steps, s)
	s.title = inline(cmp.Or(t.text(data, "label"), s.ID))
	if c.exported(s) {
		c.ownDetails(t, s, data.Get("flow"))
		s.kind = plan.Kind(t.text(data.Get("flow"), "kind"))
	}
	s.keep(others(data, "label", "prompt", "instructions", "workspace", "gateType", "predicate", "inputPredicates", "valuePath", "inputValuePaths", "flow"))
	switch kind := t.required(node, "node", "kind"); kind {
	case "input", "output", "merge":
		s.kind = plan.Kind(kind)
	case "condition":
		s.gate = cmp.Or(t.gate(data, "gateType"), t.gate(node, "gateType"))
		if s.gate == "" {
			s.gate = gateByEdges(s.ID, edges)
		}
	case "mapAgent":
		s.kind, s.each = plan.Task, cmp.Or(s.each, &Need{})
	case "agent":
		s.kind, s.each = plan.Task, nil
	default:
		c.note(guessed, s.at, "%s has the kind %q, which flow does not know, so it is a task", s.ID, words.Summary(kind))
	}
	name := t.text(c.root.Get("docs"), s.ID)
	if workspace := t.text(data, "workspace"); name == "" && workspace != "" && c.exists(path.Join(workspace, string(plan.StepFile))) {
		name = path.Join(workspace, string(plan.StepFile))
	}
	text, found := c.document(name)
	if prompt, instructions := t.text(data, "prompt"), t.text(data, "instructions"); !found && prompt != instructions && prompt != "" && instructions != "" {
		text = blocks(prompt, instructions)
	} else if !found {
		text = cmp.Or(prompt, instructions)
	}
	if strings.TrimSpace(text) == "{{input}}" { // the default, which says nothing
		text = ""
	} else if strings.Contains(text, "{{") && !c.exported(s) {
		c.note(notCarried, s.at, "the text of %s has a {{placeholder}}, which flow does not fill in", s.ID)
	}
	if s.body = text; !c.exported(s) && !strings.HasPrefix(strings.TrimSpace(text), "# ") {
		s.body = blocks("# "+s.title, text)
	} else if !c.exported(s) {
		s.body = blocks(text)
	}
}

// document returns a Markdown file that the flow names. As in DeepSeek Flow, it wins over the text in the JSON.
func (c *deepSeekReader) document(name string) (text string, found bool) {
	if name == "" {
		return "", false
	}
	file := path.Join(path.Dir(c.tree.file), strings.ReplaceAll(name, `\`, "/"))
	if !fs.ValidPath(file) || path.IsAbs(name) || !strings.EqualFold(path.Ext(file), ".md") || !c.exists(file) {
		c.note(notCarried, Place{File: c.tree.file}, "%s is not a Markdown file in the flow's folder, so only the text in the JSON is used", words.Summary(name))
		return "", false
	}
	text, err := c.reader.text(file)
	c.stop(err)
	return text, true
}

func (c *deepSeekReader) prose() {
	t := c.tree
	name := t.text(c.root, "workflowDoc")
	if name == "" && path.Base(t.file) == "flow.json" && c.root.Get("flow") == nil && c.exists(string(plan.WorkflowFile)) {
		name = string(plan.WorkflowFile)
	}
	text, found := c.document(name)
	if !found {
		text = t.text(c.root, "workflowContent")
	}
	if first, rest, _ := strings.Cut(strings.TrimSpace(text)+"\n", "\n"); strings.HasPrefix(first, "# ") {
		text = rest
	}
	// The generated list of steps gives way to flow's own.
	before, after, _ := strings.Cut(structureBlock().ReplaceAllString(text, "\x00"), "\x00")
	if description := t.text(c.root, "description"); !strings.Contains(text, description) {
		before = blocks(description, before)
	}
	c.Steps[0].before, c.after = before, strings.ReplaceAll(after, "\x00", "")
}
