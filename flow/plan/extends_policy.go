package plan

import (
	"slices"

	"github.com/flow/flow/markdown"
)

// inheritPolicy lays each plan's front matter over that of the plan that it extends, and reads the result as one policy.
// So a new key of the policy is inherited with no code here.
func (p *Plan) inheritPolicy() {
	own := p.Document(RulesFile)
	files := append(p.Inherited(RulesFile), own)
	var front *markdown.Value
	for _, f := range files {
		front = layOver(front, withoutSpans(markdown.Parse([]byte(f.Front)).Front), "")
	}
	r := &reader{file: &File{Path: own.Path}, doc: markdown.Parse(nil)}
	r.doc.Front = front
	r.policy()
	p.policy = r.file.Policy

	// Alone, a file can seem to lack a role or a panel that it inherits. Together, the files can have a fault that none has alone.
	inRules := func(d Diagnostic) bool { return roleByName(d.File) == RulesFile }
	among := func(d Diagnostic, all []Diagnostic) bool {
		return slices.ContainsFunc(all, func(other Diagnostic) bool { return inRules(other) && other.Message == d.Message })
	}
	p.problems = slices.DeleteFunc(p.problems, func(d Diagnostic) bool {
		return inRules(d) && (d.Code == "unknown-role" || d.Code == "bad-value") && !among(d, r.problems)
	})
	for _, d := range r.problems {
		if d.Severity == Error && !among(d, p.problems) {
			p.problems = append(p.problems, d)
		}
	}
	p.policy.Unreadable = slices.ContainsFunc(p.problems, func(d Diagnostic) bool { return inRules(d) && d.Severity == Error })
}

// layOver returns the value of a key that a plan inherits as below, and sets itself as above. Maps are joined key by key,
// except that a role is replaced whole. An empty value says nothing, and what is protected stays so.
func layOver(below, above *markdown.Value, key string) *markdown.Value {
	switch {
	case above == nil || above.Kind == markdown.Null || above.Kind == markdown.List && len(above.Items) == 0:
		return below
	case below == nil:
		return above
	case key == "protect":
		return &markdown.Value{Kind: markdown.List, Items: slices.Concat(below.AsList(), above.AsList())}
	case below.Kind != markdown.Map || above.Kind != markdown.Map:
		return above
	}
	joined := &markdown.Value{Kind: markdown.Map, Fields: slices.Clone(below.Fields)}
	for _, field := range above.Fields {
		i := slices.IndexFunc(joined.Fields, func(f markdown.Field) bool { return f.Key == field.Key })
		switch {
		case i < 0:
			joined.Fields = append(joined.Fields, field)
		case key == "roles":
			joined.Fields[i] = field
		default:
			joined.Fields[i].Value = layOver(joined.Fields[i].Value, field.Value, field.Key)
		}
	}
	return joined
}

// withoutSpans copies a value, so that it can be read apart from its file.
func withoutSpans(v *markdown.Value) *markdown.Value {
	if v == nil {
		return nil
	}
	return &markdown.Value{Kind: v.Kind, Text: v.Text, Items: mapSlice(v.Items, withoutSpans),
		Fields: mapSlice(v.Fields, func(f markdown.Field) markdown.Field {
			return markdown.Field{Key: f.Key, Value: withoutSpans(f.Value)}
		})}
}
