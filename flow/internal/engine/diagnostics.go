package engine

import (
	"fmt"
	"slices"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// quoteSource returns the diagnostics in order, the first thousand with the line that each is about.
func quoteSource(diagnostics []plan.Diagnostic, read func(path string) ([]byte, error)) []plan.Diagnostic {
	const longest, most = 2000, 1000
	quoted := append([]plan.Diagnostic{}, diagnostics...)
	plan.Sort(quoted)
	var doc *markdown.Document
	for i := range min(len(quoted), most) {
		d := &quoted[i]
		if i == 0 || d.File != quoted[i-1].File {
			doc = nil
		}
		if d.Source != "" || wholeFile(d.Pos) && d.Code != "bad-front-matter" || d.Width == 0 && (d.Code == "unconfirmed" || d.Code == "loosened") {
			continue // about the whole file, or a line that is gone
		}
		if doc == nil {
			data, _ := read(d.File)
			doc = markdown.Parse(data)
		}
		d.Source = fmt.Sprintf("%.*s", longest, doc.Line(d.Line))
	}
	return quoted
}

// planErrors fails if the plan has errors. It is for commands that still give an answer then, which may be incomplete.
func (tx *planTx) planErrors() error {
	var found []plan.Diagnostic
	for _, d := range tx.plan.Diagnostics {
		if d.Blocks(plan.Working) {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil
	}
	return fault.With(fault.New(fault.Invalid, fault.InvalidPlan, "fix them; `{flow check}` shows the warnings too", "the plan has %s", phrase.Count(len(found), "error")), quoteSource(found, tx.read))
}

func (tx *planTx) errorsIn(file string) []plan.Diagnostic {
	return quoteSource(slices.DeleteFunc(slices.Clone(tx.plan.Diagnostics), func(d plan.Diagnostic) bool { return d.File != file || d.Severity != plan.Error }), tx.read)
}

func warning(code, file string, at plan.Pos, hint phrase.Text, template string, values ...any) plan.Diagnostic {
	if at.Line == 0 {
		at = plan.Pos{Line: 1, Column: 1}
	}
	message := phrase.Of(template, values...)
	return plan.Diagnostic{Severity: plan.Warning, Code: code, File: file, Pos: at,
		Message: message.String(), Hint: hint.String(), Wording: phrase.Wording{Message: message, Hint: hint}}
}

func failure(code, file string, at plan.Pos, hint phrase.Text, template string, values ...any) plan.Diagnostic {
	d := warning(code, file, at, hint, template, values...)
	d.Severity = plan.Error
	return d
}
