package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
)

type object = map[string]any

type deepSeekFile struct {
	ID      string          `json:"id"`
	Version int             `json:"version"`
	Name    string          `json:"name"`
	Nodes   []*deepSeekNode `json:"nodes"`
	Edges   []*deepSeekEdge `json:"edges"`
	Inputs  []string        `json:"inputs"`
	Outputs []string        `json:"outputs"`
	Flow    object          `json:"flow"`
}

type deepSeekNode struct {
	ID       string `json:"id"`
	Kind     string `json:"kind"`
	Position object `json:"position"`
	Data     object `json:"data"`
}

type deepSeekEdge struct {
	ID       string `json:"id"`
	Source   string `json:"source"`
	Target   string `json:"target"`
	Handle   string `json:"sourceHandle,omitempty"`
	Feedback object `json:"feedback,omitempty"`
	// Flow is the need that an edge from an added node stands for.
	Flow *Need `json:"flow,omitempty"`
}

// A deepSeekWriter writes a plan within DeepSeek Flow's rules: one edge between two nodes, one edge from each
// branch of an if and from a not, and a way from an input to every node. It adds nodes where it must.
type deepSeekWriter struct {
	deepSeekFile
	names  namer
	gates  map[string]gates.Gate
	users  map[outlet]int
	linked map[[2]string]bool
	relays map[outlet]string
	notes  []string
}

// An outlet is one branch of a gate, or with no branch the gate itself.
type outlet struct{ gate, branch string }

// ExportDeepSeek returns a plan as DeepSeek Flow's flow.json, and what that tool will read differently.
// What it has no field for goes under "flow" keys, which Read takes back.
func ExportDeepSeek(p *plan.Plan, read func(path string) ([]byte, error)) (file any, notes []string, err error) {
	own, err := ExportOwn(p, read)
	if err != nil {
		return nil, nil, err
	}
	d := &deepSeekWriter{names: namer{}, gates: map[string]gates.Gate{}, users: map[outlet]int{}, linked: map[[2]string]bool{}, relays: map[outlet]string{}}
	d.deepSeekFile = deepSeekFile{ID: slug(cmp.Or(own.Title, "plan")), Version: 1, Name: own.Title, Flow: object{"documents": own.Documents}}
	for _, s := range own.Steps {
		d.names[fold(s.ID)], d.gates[s.ID] = 1, s.Gate
		d.Nodes = append(d.Nodes, nodeOf(s))
		for _, need := range s.Needs {
			d.users[outlet{need.Step, ""}]++
			d.users[outlet{need.Step, branchOf(need)}]++
		}
	}
	for i, s := range own.Steps {
		for _, need := range s.Needs {
			d.need(d.Nodes[i], need)
		}
	}
	d.frame()
	d.layOut()
	for _, s := range own.Steps {
		if s.Loop != nil {
			d.link(s.ID, s.Loop.To, "").Feedback = object{"maxIterations": s.Loop.Max, "exitCondition": exitCondition(s.ID)}
		}
	}
	if slices.ContainsFunc(p.Steps, func(s *plan.Step) bool { return s.Checked() || s.Status != plan.Todo }) {
		d.notes = append(d.notes, "DeepSeek Flow has no statuses or checks; they are kept under data.flow, which it ignores")
	}
	return d.deepSeekFile, d.notes, nil
}

func exitCondition(id string) string { return "a gate skips " + id }

func branchOf(need Need) string { return fmt.Sprint(need.Is != gates.Falsy) }

func nodeOf(s ownStep) *deepSeekNode {
	node := &deepSeekNode{ID: s.ID, Kind: string(s.Kind), Data: object{"label": s.Title, "flow": struct {
		Path   string          `json:"path"`
		Kind   plan.Kind       `json:"kind"`
		Status plan.Status     `json:"status"`
		Each   *Need           `json:"each,omitempty"`
		Keys   json.RawMessage `json:"keys,omitempty"`
	}{s.Path, s.Kind, s.Status, s.Each, s.Keys}}}
	text := "instructions"
	switch {
	case s.Gate == gates.If:
		node.Kind, node.Data["gateType"] = "condition", "ifElse"
	case s.Gate != "":
		node.Kind, node.Data["gateType"] = "condition", s.Gate
	case s.Kind == plan.Task && s.Each != nil:
		node.Kind, text = "mapAgent", "prompt"
	case s.Kind == plan.Task:
		node.Kind, text = "agent", "prompt"
	}
	node.Data[text] = s.Text
	return node
}

func (d *deepSeekWriter) add(id, kind string) *deepSeekNode {
	id = d.names.free(id)
	node := &deepSeekNode{ID: id, Kind: kind, Data: object{"label": id, "flow": object{"added": true}}}
	d.Nodes = append(d.Nodes, node)
	return node
}

func (d *deepSeekWriter) link(source, target, handle string) *deepSeekEdge {
	edge := &deepSeekEdge{ID: fmt.Sprint("e", len(d.Edges)+1), Source: source, Target: target, Handle: handle}
	d.Edges, d.linked[[2]string{source, target}] = append(d.Edges, edge), true
	return edge
}

func (d *deepSeekWriter) need(to *deepSeekNode, need Need) {
	source, gate, toGate := need.Step, d.gates[need.Step], to.Kind == "condition"
	handle, direct := string(gate), gate == "" || toGate || cmp.Or(need.Is, gates.Truthy) == gates.Truthy
	switch gate {
	case gates.If:
		handle = branchOf(need)
		direct = !toGate && need.Is != gates.NonEmpty && d.users[outlet{source, handle}] == 1
	case gates.Not:
		direct = direct && d.users[outlet{source, ""}] == 1
	}
	if gate != "" && (!direct || d.linked[[2]string{source, to.ID}]) {
		source, handle = d.relay(source, branchOf(need)), ""
		if toGate || need.Is == gates.NonEmpty {
			d.notes = append(d.notes, fmt.Sprintf("DeepSeek Flow cannot pass the value of %s to %s as flow does, so it reads the added node %s", need.Step, to.ID, source))
		}
	}
	if d.linked[[2]string{source, to.ID}] {
		again := d.add(source+"-again", "merge").ID
		d.link(source, again, "")
		source = again
	}
	if edge := d.link(source, to.ID, handle); source != need.Step {
		edge.Flow = &need
	}
	if !toGate {
		return
	}
	if need.Is != "" && (gate == "" || source == need.Step) {
		to.setFor("inputPredicates", source, string(need.Is))
	}
	if need.Field != "" {
		to.setFor("inputValuePaths", source, "$."+need.Field)
		d.notes = append(d.notes, fmt.Sprintf("%s reads the field %s of %s; Agent Flow does too, but DeepSeek Flow reads the whole result", to.ID, need.Field, need.Step))
	}
}

func (n *deepSeekNode) setFor(key, source, value string) {
	values, ok := n.Data[key].(object)
	if !ok {
		values = object{}
		n.Data[key] = values
	}
	values[source] = value
}

// relay returns a node that is reached when a gate has the given value, and that any number of edges may leave.
func (d *deepSeekWriter) relay(gate, branch string) string {
	fork := outlet{gate, ""}
	if d.gates[gate] == gates.If {
		d.relays[fork] = gate
	} else if d.relays[fork] == "" {
		node := d.add(gate+"-value", "condition")
		node.Data["gateType"], d.relays[fork] = "ifElse", node.ID
		d.link(gate, node.ID, string(d.gates[gate]))
	}
	out := outlet{gate, branch}
	if d.relays[out] == "" {
		d.relays[out] = d.add(gate+"-"+branch, "merge").ID
		d.link(d.relays[fork], d.relays[out], branch)
	}
	return d.relays[out]
}

// frame gives the graph the input and the output that DeepSeek Flow insists on.
func (d *deepSeekWriter) frame() {
	fed, feeds := map[string]bool{}, map[string]bool{}
	for _, edge := range d.Edges {
		fed[edge.Target], feeds[edge.Source] = true, true
	}
	var first, last []string
	for _, node := range d.Nodes {
		if node.Kind == "input" {
			d.Inputs = append(d.Inputs, node.ID)
		} else if !fed[node.ID] {
			first = append(first, node.ID)
		}
		if node.Kind == "output" {
			d.Outputs = append(d.Outputs, node.ID)
		} else if !feeds[node.ID] && node.Kind != "condition" {
			last = append(last, node.ID)
		}
	}
	if len(first) > 0 || len(d.Inputs) == 0 {
		start := d.add("start", "input").ID
		d.Inputs = append(d.Inputs, start)
		for _, id := range first {
			d.link(start, id, "")
		}
	}
	if len(d.Outputs) == 0 {
		d.Outputs = []string{d.add("end", "output").ID}
		if len(last) == 0 {
			last = d.Inputs
		}
		for _, id := range last {
			d.link(id, d.Outputs[0], "")
		}
	}
}

// layOut puts each node one column to the right of all that feed it.
func (d *deepSeekWriter) layOut() {
	g, steps := &Graph{}, map[string]*Step{}
	for _, node := range d.Nodes {
		steps[node.ID] = &Step{ID: node.ID}
		g.Steps = append(g.Steps, steps[node.ID])
	}
	for _, edge := range d.Edges {
		steps[edge.Target].Needs = append(steps[edge.Target].Needs, Need{from: steps[edge.Source]})
	}
	column, rows := map[string]int{}, map[int]int{}
	for _, s := range g.sorted() {
		for _, need := range s.Needs {
			column[s.ID] = max(column[s.ID], column[need.from.ID]+1)
		}
	}
	for _, node := range d.Nodes {
		x := column[node.ID]
		node.Position = object{"x": 40 + 250*x, "y": 90 + 160*rows[x]}
		rows[x]++
	}
}
