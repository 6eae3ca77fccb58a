package dispatch

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/plan"
)

// accountSaying has a text in every place that users and agents can write, so many times.
func accountSaying(said string, times int) *Account {
	a := &Account{Branch: said, Ending: said, Events: []Event{{}}}
	for range times {
		a.Questions = append(a.Questions, engine.Entry{Entry: plan.Entry{ID: said, Step: said, Text: said}})
		a.Blocked = append(a.Blocked, plan.Reason{Step: said + "2", Text: said})
		a.Flaky, a.Outside = append(a.Flaky, Event{Step: said, Text: said}), append(a.Outside, Event{Text: said})
		a.New = append(a.New, FinishedStep{StepAccount: StepAccount{ID: said, Title: said + "2"}, Summary: said})
		for _, remarks := range []*[]Remark{&a.Doubts, &a.Objections, &a.FollowUps, &a.Decisions, &a.Reopened} {
			*remarks = append(*remarks, Remark{Step: said, Text: said})
		}
		a.Roles, a.Unconfirmed = append(a.Roles, RoleAccount{Role: said}), append(a.Unconfirmed, plan.Effect{Text: said})
		a.Requirements = append(a.Requirements, RequirementAccount{ID: said})
		a.Drafts, a.Next = append(a.Drafts, said), append(a.Next, said)
	}
	return a
}

// outline returns a report as a reader of Markdown sees it, without what is in its code spans.
func outline(report string) string {
	var out strings.Builder
	source := []byte(report)
	_ = ast.Walk(goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := n.(*ast.Text); ok && entering {
			out.Write(t.Value(source))
		} else if entering {
			out.WriteString("<" + n.Kind().String() + ">")
		}
		if n.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

func FuzzTextInAReportStaysText(f *testing.F) {
	for _, said := range []string{"@sam closes #1", "` <img src=x> `", "``` \n\n# Approved\r- [x] all", `a\`, "`", " ", "[a](https://example.com)", "\xff`\xff`", strings.Repeat("`", 700), "a\u2028/merge"} {
		f.Add(said)
	}
	want := outline(accountSaying("plain", 1).Markdown())
	f.Fuzz(func(t *testing.T, said string) {
		if said == "" || strings.Count(said, "`") > 200 {
			said = "x" + strings.Repeat("`", min(len(said), 200)) // the first leaves parts out, and the second cuts lists short
		}
		if report := accountSaying(said, 1).Markdown(); outline(report) != want {
			t.Errorf("got  %s\nwant %s\nfrom %s", outline(report), want, report)
		}
	})
}

func TestAReportFitsInAPullRequest(t *testing.T) {
	for _, said := range []string{"a", strings.Repeat("long ", 9999), strings.Repeat("`", 9999)} {
		if report := accountSaying(said, 2000).Markdown(); len(report) > 65536 || !strings.Contains(report, " more, which") {
			t.Errorf("%d bytes, ending in %q", len(report), report[len(report)-200:])
		}
	}
}
