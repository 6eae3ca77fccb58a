package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/flow/flow/flow/plan"
)

const mostLines = 8

// hover answers in plain text, so that nothing which a plan says becomes a link or an image.
func (s *server) hover(ctx context.Context, p *protocol.HoverParams) (any, error) {
	v, doc, err := s.viewOf(ctx, p.TextDocument.URI, renewed)
	if v == nil {
		return nil, err
	}
	var paragraphs []string
	found := v.symbolAt(doc, doc.offset(p.Position))
	switch {
	case found.step != nil:
		paragraphs = v.aboutStep(found.step)
	case found.item != nil:
		paragraphs = v.aboutItem(found.item)
	case found.role != nil:
		paragraphs = []string{found.role.Name + " · role", describeRole(*found.role), found.role.Prompt}
	case found.key != nil:
		paragraphs = []string{found.key.Help}
	default:
		return nil, nil
	}
	paragraphs = slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" })
	return &protocol.Hover{Range: new(doc.rangeOf(found.span)), Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: strings.Join(paragraphs, "\n\n")}}, nil
}

func (v *view) aboutStep(step *plan.Step) []string {
	head := fmt.Sprintf("%s · %s", step.ID, v.States.Of(step))
	if len(step.Boxes) > 0 {
		open := slices.DeleteFunc(slices.Clone(step.Boxes), func(b plan.Box) bool { return b.Ticked })
		head += fmt.Sprintf(" · %d/%d ticked", len(step.Boxes)-len(open), len(step.Boxes))
	}
	reasons := v.States.Why(step)
	return []string{head, step.Title, listed(len(reasons), func(i int) string {
		return strings.Repeat("  ", reasons[i].Depth) + "- " + fmt.Sprintf("%.300s", reasons[i].Text)
	})}
}

func (v *view) aboutItem(item *plan.Item) []string {
	for _, r := range v.States.Requirements() {
		if r.ID == item.ID {
			return []string{r.ID + " · " + r.State, r.Text, listed(len(r.Steps), func(i int) string {
				return fmt.Sprintf("- served by %s, %s", r.Steps[i], v.States.Of(v.Plan.Step(r.Steps[i])))
			})}
		}
	}
	return []string{item.ID, item.Text}
}

func listed(n int, line func(i int) string) string {
	var lines []string
	for i := range min(n, mostLines) {
		lines = append(lines, line(i))
	}
	if n > mostLines {
		lines = append(lines, fmt.Sprintf("- and %d more", n-mostLines))
	}
	return strings.Join(lines, "\n")
}

func describeRole(role plan.RoleConfig) string {
	return strings.TrimSpace(cmp.Or(role.Agent, role.Run) + " " + role.Model)
}
