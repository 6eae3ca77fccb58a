// Package draw renders a plan's graph, coloured by state. Text from the plan is always escaped.
package draw

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/gates"
)

type node struct {
	lines []string // the label
	state plan.State
	gate  bool
}

type edge struct {
	from, to int
	label    string
	loop     bool
}

// A paint is the fill and the outline for a state. Labels name the state too, so colour is never the only sign.
type paint struct {
	state        plan.State
	fill, stroke string
}

func palette() []paint {
	return []paint{
		{plan.Waiting, "#ffffff", "#8c959f"}, {plan.Ready, "#ddf4ff", "#0969da"}, {plan.Doing, "#fbefff", "#8250df"}, {plan.Blocked, "#ffebe9", "#cf222e"},
		{plan.Done, "#dafbe1", "#1a7f37"}, {plan.Outdated, "#fff8c5", "#9a6700"}, {plan.Skipped, "#f6f8fa", "#d0d7de"}, {plan.Dropped, "#eaeef2", "#afb8c1"},
	}
}

const ink = "#1f2328"

func paintOf(state plan.State) paint {
	for _, p := range palette() {
		if p.state == state {
			return p
		}
	}
	return palette()[0]
}

func graphOf(p *plan.Plan, states *plan.States) (nodes []node, edges []edge) {
	index := make(map[string]int, len(p.Steps))
	for i, s := range p.Steps {
		index[s.ID] = i
	}
	for i, s := range p.Steps {
		n := node{lines: []string{label(s.Title)}, state: states.Of(s), gate: s.Gate != ""}
		caption := string(n.state)
		if n.state == plan.Done && !n.gate {
			caption += ", " + string(s.Grade())
		}
		if value := states.Value(s); value != nil {
			caption = fmt.Sprint(*value)
		}
		if n.gate {
			caption = strings.ToUpper(string(s.Gate)) + " · " + caption
		}
		if s.Title != s.ID {
			caption = label(s.ID) + " · " + caption
		}
		n.lines = append(n.lines, caption)
		nodes = append(nodes, n)
		for _, need := range slices.Concat(s.Needs, inheritedNeeds(p, s)) {
			if from, known := index[need.Step]; known {
				edges = append(edges, edge{from: from, to: i, label: label(edgeLabel(need, p.Steps[from], s))})
			}
		}
		if parent := s.PartOf(); parent != nil {
			edges = append(edges, edge{from: i, to: index[parent.ID], label: "part of"})
		}
		if s.Loop != nil {
			if to, known := index[s.Loop.To]; known {
				edges = append(edges, edge{from: i, to: to, label: fmt.Sprintf("loop %d/%d", s.Round, s.Loop.Max), loop: true})
			}
		}
	}
	return nodes, edges
}

// inheritedNeeds returns what a part waits for because its parents do, unless it comes after another part that shows as much.
func inheritedNeeds(p *plan.Plan, s *plan.Step) (needs []plan.Need) {
	if s.PartOf() == nil || len(s.Parts()) > 0 {
		return nil
	}
	waits := p.WaitsFor(s)
	for _, above := range s.Ancestors() {
		if slices.ContainsFunc(waits, func(first *plan.Step) bool { return slices.Contains(first.Ancestors(), above) }) {
			break
		}
		for _, need := range above.Needs {
			if slices.Contains(waits, p.Step(need.Step)) && !slices.ContainsFunc(s.Needs, func(own plan.Need) bool { return own.Step == need.Step }) {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

func edgeLabel(need plan.Need, from, to *plan.Step) string {
	switch {
	case from.Gate != "" && to.Gate == "":
		return fmt.Sprint(need.Is != gates.Falsy)
	case need.Is == "" || need.Is == gates.Truthy:
		return need.Field
	}
	return strings.TrimSpace(need.Field + " " + string(need.Is))
}

func label(text string) string {
	const most = 48
	runes := []rune(strings.Map(func(c rune) rune {
		if !unicode.IsGraphic(c) {
			return ' '
		}
		return c
	}, text))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

// Mermaid returns a Mermaid flowchart.
func Mermaid(p *plan.Plan, states *plan.States) string {
	escape := func(text string) string {
		var b strings.Builder
		for _, c := range text {
			if strings.ContainsRune("\"#&<>`|\\%$:*", c) {
				fmt.Fprintf(&b, "#%d;", c)
			} else {
				b.WriteRune(c)
			}
		}
		return b.String()
	}
	nodes, edges := graphOf(p, states)
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	used := map[plan.State]bool{}
	for i, n := range nodes {
		shape := `["%s<br>%s"]`
		if n.gate {
			shape = `{{"%s<br>%s"}}`
		}
		fmt.Fprintf(&b, "  n%d"+shape+":::%s\n", i, escape(n.lines[0]), escape(n.lines[1]), n.state)
		used[n.state] = true
	}
	for _, e := range edges {
		arrow := "-->"
		if e.loop {
			arrow = "-.->"
		}
		if e.label != "" {
			arrow += `|"` + escape(e.label) + `"|`
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", e.from, arrow, e.to)
	}
	for _, p := range palette() {
		if used[p.state] {
			fmt.Fprintf(&b, "  classDef %s fill:%s,stroke:%s,color:%s\n", p.state, p.fill, p.stroke, ink)
		}
	}
	return b.String()
}

// Dot returns a Graphviz graph.
func Dot(p *plan.Plan, states *plan.States) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
	nodes, edges := graphOf(p, states)
	var b strings.Builder
	b.WriteString("digraph plan {\n  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"];\n  edge [fontname=\"sans-serif\"];\n")
	for i, n := range nodes {
		shape := ""
		if n.gate {
			shape = ", shape=hexagon, style=filled"
		}
		paint := paintOf(n.state)
		fmt.Fprintf(&b, "  n%d [label=\"%s\\n%s\", fillcolor=%q, color=%q%s];\n", i, escape(n.lines[0]), escape(n.lines[1]), paint.fill, paint.stroke, shape)
	}
	for _, e := range edges {
		attributes := ""
		if e.loop {
			attributes = fmt.Sprintf(" [label=\"%s\", style=dashed, constraint=false]", escape(e.label))
		} else if e.label != "" {
			attributes = fmt.Sprintf(" [label=\"%s\"]", escape(e.label))
		}
		fmt.Fprintf(&b, "  n%d -> n%d%s;\n", e.from, e.to, attributes)
	}
	return b.String() + "}\n"
}
