package lsp

import (
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// published is what the editor was last told of a plan's files.
type published map[uri.URI]*findings

// findings are one file's diagnostics, and what tells whether its text is still the same.
type findings struct {
	file        string
	diagnostics []plan.Diagnostic
	doc         *document
	digest      [32]byte
}

// publish tells the editor what differs from before.
func (s *server) publish(v *view, before published) published {
	now := v.findings()
	for uri, was := range before {
		if now[uri] == nil && len(was.diagnostics) > 0 {
			s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}})
		}
	}
	for uri, f := range now {
		if was := before[uri]; was != nil && was.doc == f.doc && was.digest == f.digest && slices.Equal(was.diagnostics, f.diagnostics) {
			continue
		}
		params := &protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}}
		if f.doc != nil {
			params.Version = protocol.NewOptional(f.doc.version)
		}
		text := v.text(f.file)
		for _, d := range f.diagnostics {
			params.Diagnostics = append(params.Diagnostics, diagnostic(text, d))
		}
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
	}
	return now
}

func (v *view) findings() published {
	all := published{}
	about := func(file string, diagnostics ...plan.Diagnostic) {
		uri := v.uri(file)
		if all[uri] == nil {
			if all[uri] = (&findings{file: file, doc: v.open[file]}); v.has(file) {
				all[uri].digest = v.Plan.File(file).Digest
			}
		}
		all[uri].diagnostics = append(all[uri].diagnostics, diagnostics...)
	}
	for file := range v.open {
		// Silence would pass for a plan with nothing wrong.
		if cause, failed := errors.AsType[*flow.Error](v.err); failed {
			about(file, plan.Diagnostic{Severity: plan.Error, Code: cause.Code, Message: "the plan cannot be checked: " + cause.Message, Hint: cause.Hint})
		} else if v.has(file) {
			about(file)
		}
	}
	if v.err == nil && v.Plan.Exists() {
		for _, d := range v.Diagnostics {
			about(d.File, d)
		}
	}
	return all
}

func diagnostic(t *text, d plan.Diagnostic) protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityWarning
	if d.Severity == plan.Error {
		severity = protocol.DiagnosticSeverityError
	}
	return protocol.Diagnostic{Range: t.rangeAt(d.Pos), Severity: severity, Code: protocol.String(d.Code), Source: protocol.NewOptional("flow"),
		Message: protocol.String(strings.TrimSpace(d.Message + "\n" + d.Hint))}
}
