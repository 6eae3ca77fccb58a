package setup

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/flow/flow/markdown"
)

// A setting is a key inside a top-level map of the policy, with its value as YAML.
type setting struct{ parent, key, value string }

func reviewerRole(agent string) setting {
	return setting{"roles", "reviewer", "{agent: " + agent + "}"}
}

func reviewBy() setting { return setting{"review", "by", "[reviewer]"} }

// in returns the value that the setting has in a file, or nil.
func (s setting) in(data []byte) *markdown.Value {
	return markdown.Parse(data).Front.Get(s.parent).Get(s.key)
}

func (s setting) holds(data []byte) bool {
	want, _ := markdown.ParseValue(s.value) // it is flow's own
	return sameValue(s.in(data), want)
}

func sameValue(a, b *markdown.Value) bool {
	var x, y any
	return json.Unmarshal(a.JSON(), &x) == nil && json.Unmarshal(b.JSON(), &y) == nil && reflect.DeepEqual(x, y)
}

// add puts in a setting that the file lacks.
func (s setting) add(data []byte) ([]byte, error) {
	doc := markdown.Parse(data)
	value, err := markdown.ParseValue(s.value)
	if err != nil {
		return nil, err
	}
	old := doc.Front.Get(s.parent)
	if old == nil || old.Kind == markdown.Null {
		old = &markdown.Value{Kind: markdown.Map}
	} else if old.Kind != markdown.Map {
		return nil, fmt.Errorf("%s is not a map", s.parent)
	}
	whole := &markdown.Value{Kind: markdown.Map, Fields: append(slices.Clone(old.Fields), markdown.Field{Key: s.key, Value: value})}
	plain, err := doc.Set(s.parent, whole)
	if err != nil || len(old.Fields) == 0 {
		return plain, err
	}
	first := old.Fields[0].KeySpan.Start
	indent, end := doc.Text[lineStart(doc.Text, first):first], linesOf(doc, s.parent).End
	line := s.key + ": " + s.value
	return gentlest(plain,
		doc.Splice(markdown.Span{Start: end, End: end}, indent+line+newlineOf(doc.Text)),
		doc.Splice(markdown.Span{Start: max(old.Span.End-1, 0), End: max(old.Span.End-1, 0)}, ", "+line),
		doc.Splice(markdown.Span{Start: first, End: first}, line+", "),
	), nil
}

// remove takes out a setting that the file has, and the map and the front matter if they hold nothing else.
func (s setting) remove(data []byte) ([]byte, error) {
	doc := markdown.Parse(data)
	old := doc.Front.Get(s.parent)
	i := slices.IndexFunc(old.Fields, func(f markdown.Field) bool { return f.Key == s.key })
	if len(old.Fields) == 1 {
		rest, err := doc.Delete(s.parent)
		if doc = markdown.Parse(rest); strings.Join(strings.Fields(doc.Text[:doc.Body]), "") == "------" {
			rest = doc.Splice(markdown.Span{End: doc.Body}, "")
		}
		return rest, err
	}
	plain, err := doc.Set(s.parent, &markdown.Value{Kind: markdown.Map, Fields: slices.Delete(slices.Clone(old.Fields), i, i+1)})
	if err != nil {
		return nil, err
	}
	start, end := old.Fields[i].KeySpan.Start, old.Fields[i].Value.Span.End
	return gentlest(plain,
		doc.Splice(markdown.Span{Start: lineStart(doc.Text, start), End: end + strings.IndexByte(doc.Text[end:], '\n') + 1}, ""),
		doc.Splice(markdown.Span{Start: start - len(", "), End: end}, ""),
		doc.Splice(markdown.Span{Start: start, End: end + len(", ")}, ""),
	), nil
}

// gentlest returns the first splice that reads as plain does. That has the whole map on one line, without its comments.
func gentlest(plain []byte, splices ...[]byte) []byte {
	want := markdown.Parse(plain)
	for _, data := range splices {
		if got := markdown.Parse(data); len(got.Problems) == len(want.Problems) && sameValue(got.Front, want.Front) && got.Text[got.Body:] == want.Text[want.Body:] {
			return data
		}
	}
	return plain
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func linesOf(doc *markdown.Document, key string) markdown.Span {
	return doc.Front.Fields[slices.IndexFunc(doc.Front.Fields, func(f markdown.Field) bool { return f.Key == key })].Lines
}

// A policyPart is the reviewer role, and the rule that only it or a person approves. It notes in the
// record which of the two it adds, so that it never removes what the user had.
type policyPart struct {
	agent string // "" if flow cannot start it
	added *addedPolicy
}

// newRules gives a plan that has no policy yet the strong settings. Release 0.1.0 wrote the heading alone.
const (
	rulesHeading = "# Working rules\n"
	newRules     = "---\nevidence: proven\nrun: {sandbox: true}\n---\n" + rulesHeading
)

func (p policyPart) add(data []byte) (_ []byte, err error) {
	if data == nil {
		data, p.added.Rules = []byte(newRules), p.agent == ""
	}
	if problems := markdown.Parse(data).Problems; len(problems) > 0 && problems[0].Kind != markdown.NotUTF8 {
		line, _ := markdown.Parse(data).Position(problems[0].Span.Start)
		return nil, fmt.Errorf("line %d: %s", line, problems[0].Message)
	}
	if p.agent == "" {
		return data, nil
	}
	by := reviewBy()
	// One more name in the list would let it approve in the others' stead, or shift their majority.
	if by.in(data) != nil && !slices.Contains(panel(data), "reviewer") {
		return data, fmt.Errorf("its own review.by %w; no reviewer role is added, since it would never be asked", errKept)
	}
	if role := reviewerRole(p.agent); role.in(data) == nil {
		if data, err = role.add(data); err != nil {
			return nil, err
		}
		p.added.Reviewer = p.agent
	}
	if by.in(data) == nil {
		p.added.By = true
		return by.add(data)
	}
	return data, nil
}

// panel returns the names in review.by, which is one or a list of them.
func panel(data []byte) (names []string) {
	by := reviewBy().in(data)
	if by == nil {
		return nil
	} else if by.Kind != markdown.List {
		return []string{by.Text}
	}
	for _, item := range by.Items {
		names = append(names, item.Text)
	}
	return names
}

// otherReviewers returns the agents that the panel's roles use, if each uses one and none uses this one.
func otherReviewers(data []byte, agent string) (others []string) {
	roles := markdown.Parse(data).Front.Get("roles")
	for _, name := range panel(data) {
		uses := roles.Get(name).Get("agent")
		if uses == nil || uses.Text == agent {
			return nil
		}
		others = with(others, uses.Text, true)
	}
	return others
}

func (p policyPart) remove(data []byte) ([]byte, error) {
	rest, err := p.withoutReviewer(data)
	if err == nil && (len(rest) < len(data) || p.added.Rules) && (digest(rest) == digest([]byte(newRules)) || digest(rest) == digest([]byte(rulesHeading))) {
		return nil, nil
	}
	return rest, err
}

func (p policyPart) withoutReviewer(data []byte) (rest []byte, err error) {
	role, by, rest := reviewerRole(p.added.Reviewer), reviewBy(), data
	if p.added.Reviewer != "" && role.in(data) != nil && !role.holds(data) {
		return data, fmt.Errorf("its reviewer role %w", errKept)
	}
	if p.added.By && by.holds(rest) {
		if rest, err = by.remove(rest); err != nil {
			return nil, err
		}
	}
	if p.added.Reviewer != "" && role.holds(rest) {
		if slices.Contains(panel(rest), "reviewer") {
			return rest, fmt.Errorf("its review.by, which needs the reviewer role, %w", errKept)
		}
		if rest, err = role.remove(rest); err != nil {
			return nil, err
		}
	}
	return rest, nil
}

// handOver makes another agent the reviewer, if the role is still as flow wrote it.
func (p policyPart) handOver(data []byte) ([]byte, error) {
	role := reviewerRole(p.added.Reviewer)
	if !role.holds(data) {
		return data, nil
	}
	doc := markdown.Parse(data)
	p.added.Reviewer = p.agent
	return doc.Replace(doc.Front.Get(role.parent).Get(role.key).Get("agent"), p.agent)
}
