package plan

import (
	"cmp"
	"slices"

	"github.com/flow/flow/flow/phrase"
)

// A Pos is a place in a file. Line and Column count from 1, in characters.
type Pos struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	Width  int `json:"width,omitempty"`
}

// Severity says whether a diagnostic makes the plan invalid.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Diagnostic is one problem, with its place and the way out.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	File     string   `json:"file"`
	Pos
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Meant is what was probably meant, in place of the key or value at Pos.
	Meant string `json:"meant,omitempty"`
	// Source is the text of the line. It is left to whoever holds the file's bytes.
	Source string `json:"source,omitempty"`
	// Wording is what Message and Hint were made from.
	Wording phrase.Wording `json:"wording,omitzero"`
}

// A Use is something that is done with a plan, and that an error can get in the way of.
type Use int

// The uses. Each can do with more errors than the one before it.
const (
	Working   Use = iota // reporting states, and choosing or doing steps
	Verifying            // running the checks of finished steps again
	Drawing              // showing a step as its file has it now
)

// Blocks reports whether d makes the plan unfit for a use. Every error fails `flow check`, but some leave the graph usable.
func (d Diagnostic) Blocks(use Use) bool {
	switch d.Code {
	case "unclaimed-words": // no step is affected
		return false
	case "unproven-done": // the step's check can still be run
		return use < Verifying
	case "cycle": // it is easiest to fix when it can be seen
		return use < Drawing
	}
	return d.Severity == Error
}

// Sort orders diagnostics by file, line and column.
func Sort(diagnostics []Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}

// Errors counts the diagnostics that are errors.
func Errors(diagnostics []Diagnostic) int {
	n := 0
	for _, d := range diagnostics {
		if d.Severity == Error {
			n++
		}
	}
	return n
}

// A problemList gathers diagnostics.
type problemList []Diagnostic

func (r *problemList) add(severity Severity, code, file string, at Pos, hint phrase.Text, template string, values ...any) {
	if at.Line == 0 {
		at = Pos{Line: 1, Column: 1}
	}
	message := phrase.Of(template, values...)
	*r = append(*r, Diagnostic{Severity: severity, Code: code, File: file, Pos: at,
		Message: message.String(), Hint: hint.String(), Wording: phrase.Wording{Message: message, Hint: hint}})
}
