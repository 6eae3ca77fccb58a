package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flow/flow/cmd/flow/internal/terminal"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// finish is the one place that turns a result and an error into text or JSON, and an exit code.
func (a *app) finish(result *view, err error, command string) int {
	failure, isOurs := errors.AsType[*flow.Error](err)
	if err != nil && !isOurs { // from parsing the command line
		message, suggestion, _ := strings.Cut(err.Error(), "\n\nDid you mean this?\n")
		hint := helpHint(command)
		if names := strings.Fields(suggestion); len(names) > 0 {
			hint = phrase.Of("did you mean %s?", strings.Join(names, " or "))
		}
		failure = flow.NewError(flow.Usage, "usage", hint, "%s", message)
	}
	// A run waits for a person whoever has started it.
	if failure != nil && !a.asGiven && command != "flow run" {
		failure = flow.ExplainCaller(failure, result.diagnostics(), a.getenv)
	}
	var writeErr error
	if a.json {
		writeErr = a.writeJSON(result, failure)
	} else {
		if result != nil {
			result.text(a.out)
		}
		if writeErr = a.out.Flush(); failure != nil {
			a.printFailure(failure)
		}
	}
	if writeErr != nil && !readerLeft(writeErr) {
		failure = flow.NewError(flow.IO, "io", "", "the output could not be written: %v", writeErr)
		a.printFailure(failure)
	}
	_ = a.log.Flush() // there is nowhere left to report it
	if failure != nil {
		return int(failure.Kind)
	}
	return 0
}

// diagnostics returns those of a check's report.
func (v *view) diagnostics() []plan.Diagnostic {
	if v != nil {
		if report, ok := v.data.(*flow.Report); ok {
			return report.Diagnostics
		}
	}
	return nil
}

// helpHint points to the help of a command, which is given by its path, such as "flow hook install".
func helpHint(command string) phrase.Text {
	switch names := strings.Fields(command); len(names) {
	case 1:
		return "see `{flow --help}`"
	case 2:
		return phrase.Of("see `{flow %s --help}`", names[1])
	default:
		return phrase.Of("see `{flow %s %s --help}`", names[1], names[2])
	}
}

func (a *app) printFailure(failure *flow.Error) {
	a.printDiagnostics(a.log, a.planDir, failure.Diagnostics)
	a.log.Line("%s %s", terminal.Red.Of("flow:"), failure.Message)
	if failure.Hint != "" {
		a.log.Line("    %s", failure.Hint)
	}
}

// printDiagnostics shows paths from where flow was started, so that an editor or a terminal can open them.
func (a *app) printDiagnostics(p *terminal.Printer, dir string, diagnostics []plan.Diagnostic) {
	from, err := filepath.Abs(cmp.Or(a.dir, "."))
	if err == nil {
		from, err = filepath.EvalSymlinks(from)
	}
	way, relErr := filepath.Rel(from, dir)
	for _, d := range diagnostics {
		file := d.File
		if err == nil && relErr == nil && way != "." && d.Code != "bad-path" {
			file = filepath.ToSlash(filepath.Join(way, file))
		}
		p.Diagnostic(d, file)
	}
}

// writeJSON writes one object on one line: the result's fields, and the error if there is one.
func (a *app) writeJSON(result *view, failure *flow.Error) error {
	if result == nil && failure == nil {
		return nil // help, which was printed already
	}
	var data any = struct{}{}
	if result != nil {
		data = result.data
	}
	object, err := marshal(data)
	if err == nil && failure != nil {
		object, err = withFailure(object, failure)
	}
	if err == nil {
		_, err = a.stdout.Write(object)
	}
	return err
}

// withFailure adds an error to a JSON object. The error's diagnostics take the place of the object's own.
func withFailure(object []byte, failure *flow.Error) ([]byte, error) {
	if len(failure.Diagnostics) == 0 { // a long result need not be read again
		added, err := marshal(map[string]any{"error": failure})
		if object = bytes.TrimSuffix(object, []byte("}\n")); err != nil || len(object) == 1 {
			return added, err
		}
		return append(append(object, ','), added[1:]...), nil
	}
	var own map[string]json.RawMessage
	if err := json.Unmarshal(object, &own); err != nil {
		return nil, err
	}
	fields := map[string]any{}
	for name, value := range own {
		fields[name] = value
	}
	fields["error"], fields["diagnostics"] = failure, failure.Diagnostics
	return marshal(fields)
}

func marshal(data any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(data); err != nil {
		return nil, err
	}
	return escapeControls(b.Bytes()), nil
}

// escapeControls escapes the control characters that JSON allows as they are, since a terminal should not get them.
func escapeControls(data []byte) []byte {
	unsafe := func(c rune) bool { return c != '\n' && terminal.Unsafe(c) }
	if !bytes.ContainsFunc(data, unsafe) {
		return data
	}
	var safe []byte
	for _, c := range string(data) {
		if unsafe(c) {
			safe = fmt.Appendf(safe, `\u%04x`, c)
		} else {
			safe = utf8.AppendRune(safe, c)
		}
	}
	return safe
}

// wantsJSON finds --json on a command line that could not be parsed.
func wantsJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

func printNotes(p *terminal.Printer, notes []string) {
	for _, note := range notes {
		p.Line("%s %s", terminal.Yellow.Of("note:"), note)
	}
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*flow.Error](err)
	return ok && failure.Code == code
}
