package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// require adds a requirement to GOAL.md under the next free id, and has the edit's Step serve it, if there is one.
func (ed *edit) require(change Edit) error {
	wording := strings.Join(strings.Fields(plainText(change.Text)), " ")
	if wording == "" {
		return fault.New(fault.Usage, fault.BadValue, "say what must be true", "a requirement needs some text")
	}
	id := ed.nextRequirement()
	line := id + ": " + wording
	if change.Value == "must-not" {
		line = id + " (must not): " + wording
	}
	goal := PathOf(ed.plan, plan.GoalFile)
	if !ed.has(goal) {
		if err := ed.put(goal, []byte("# Goal\n")); err != nil {
			return err
		}
	}
	err := ed.splice(goal, func(doc *markdown.Document) ([]byte, error) { return withListItem(doc, line), nil })
	if err != nil || change.Step == "" {
		return err
	}
	step, err := ed.step(change.Step)
	if err != nil {
		return err
	}
	return ed.splice(step.Path, func(doc *markdown.Document) ([]byte, error) {
		return doc.Set("serves", &markdown.Value{Kind: markdown.List, Items: append(slices.Clone(doc.Front.Get("serves").AsList()), text(id))})
	})
}

// nextRequirement returns an id that no requirement has, archived or inherited ones included.
func (ed *edit) nextRequirement() string {
	_, ids := ed.plan.Archived()
	for _, item := range ed.plan.Items(plan.GoalFile) {
		ids = append(ids, item.ID)
	}
	highest := 0
	for _, id := range ids {
		whole, _, _ := strings.Cut(strings.TrimPrefix(id, "R"), ".")
		n, _ := strconv.Atoi(whole)
		highest = max(highest, n)
	}
	return "R" + strconv.Itoa(highest+1)
}

// withListItem adds a line after the last requirement that is an item of an outermost list, or else at the end.
func withListItem(doc *markdown.Document, line string) []byte {
	for _, item := range slices.Backward(plan.RequirementsIn(doc)) {
		marker := doc.Text[strings.LastIndexByte(doc.Text[:item.Head.Start], '\n')+1 : item.Head.Start]
		if marker == "- " || marker == "* " || marker == "+ " {
			end := len(strings.TrimRight(doc.Text[:item.Span.End], "\r\n"))
			return doc.Splice(markdown.Span{Start: end, End: end}, withLineEndsOf(doc.Text, "\n")+marker+line)
		}
	}
	return doc.Append("- " + line)
}
