package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/gates"
	"github.com/flow/flow/markdown"
)

var arrayIndex = pattern(`\[(\d+)\]`)

func (c *deepSeekReader) edge(edge *markdown.Value) {
	t := c.tree
	source, target := t.required(edge, "edge", "source"), t.required(edge, "edge", "target")
	from, to := c.steps[source], c.steps[target]
	need := Need{Step: source, at: t.at(edge), from: from}
	switch {
	case c.added[target] || c.added[source] && edge.Get("flow") == nil:
		return
	case to == nil || from == nil && !c.added[source]:
		c.note(unknownDependency, need.at, "the edge from %s to %s names a node that is not there, so it is left out", words.Summary(source), words.Summary(target))
		return
	case c.added[source]:
		need = t.need(edge.Get("flow"))
		need.from = c.steps[need.Step]
		to.Needs = append(to.Needs, need)
		return
	}
	if data := c.data[to]; to.gate != "" {
		need.Is = t.predicate(cmp.Or(data.Get("inputPredicates").Get(source), data.Get("predicate")))
		if from.gate == "" {
			need.Field = t.field(cmp.Or(data.Get("inputValuePaths").Get(source), data.Get("valuePath")))
		}
	}
	if from.gate == gates.If {
		c.branch(&need, to, edge)
	}
	to.Needs = append(to.Needs, need)
}

func (c *deepSeekReader) branch(need *Need, to *Step, edge *markdown.Value) {
	taken := need.Is != gates.Falsy
	switch handle := handleOf(edge); handle {
	case "true", "yes", "是":
	case "false", "no", "否":
		taken = !taken
	default:
		c.fail(edge, `give it "sourceHandle": "true" or "false"`, "the edge from the gate %s to %s does not say which branch it is", need.Step, to.ID)
	}
	if need.Is = ""; !taken {
		need.Is = gates.Falsy
	}
	if to.gate != "" {
		c.note(guessed, need.at, "%s reads a branch of %s; when that is not taken, flow reads false where DeepSeek Flow waits", to.ID, need.Step)
	}
}

func handleOf(edge *markdown.Value) string {
	return compact(cmp.Or(scalar(edge.Get("sourceHandle")), scalar(edge.Get("branch")), scalar(edge.Get("logic"))))
}

// compact drops the separators and the letter case in which two spellings of a name differ.
func compact(name string) string {
	return strings.ToLower(strings.NewReplacer(" ", "", "_", "", "-", "", "/", "", "门", "").Replace(name))
}

// field turns a path such as $.tests[0].ok into tests.0.ok.
func (t *tree) field(v *markdown.Value) string {
	text := strings.TrimSpace(scalar(v))
	if text != "" && text != "$" && !strings.HasPrefix(text, "$.") {
		t.fail(v, "write it as $.passed", "%q is not a value path", words.Summary(text))
	}
	return strings.Trim(strings.ReplaceAll(arrayIndex().ReplaceAllString(strings.TrimPrefix(text, "$"), ".$1"), "..", "."), ".")
}

func (t *tree) gate(of *markdown.Value, key string) gates.Gate {
	name := t.text(of, key)
	gate := gateNamed(compact(name))
	if gate == "" && strings.TrimSpace(name) != "" {
		t.fail(of.Get(key), "use ifElse, not, and, or, nand, nor, xor or xnor", "%q is not a gate", words.Summary(name))
	}
	return gate
}

func gateNamed(name string) gates.Gate {
	for gate, names := range map[gates.Gate]string{
		gates.If: "branch boolean yesno truefalse 是否 判断", gates.Not: "negate 非", gates.And: "all 与", gates.Or: "any 或",
		gates.Nand: "notand andnot 与非", gates.Nor: "notor ornot 或非", gates.Xor: "exclusiveor 异或", gates.Xnor: "equivalence exclusiveornot 同或 异或非",
	} {
		if slices.Contains(strings.Fields(names), name) {
			return gate
		}
	}
	gate, _ := gates.Parse(name)
	return gate
}

// gateByEdges reads older files, which name a gate only on the edges that leave it.
func gateByEdges(id string, edges []*markdown.Value) gates.Gate {
	for _, edge := range edges {
		if scalar(edge.Get("source")) == id && handleOf(edge) != "" {
			return cmp.Or(gateNamed(handleOf(edge)), gates.If)
		}
	}
	return gates.If
}
