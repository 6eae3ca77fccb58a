package hooks

import (
	"errors"
	"io"
	"runtime"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser and syntax.Walk recurse with no limit of their own, so these keep a script from overflowing the stack.
const (
	maxScript = 256 << 10 // bytes that are read
	maxFrames = 2000      // of the parser's stack, which is about 200 levels of nesting
)

// A word is one argument of a shell command, without its quoting.
type word struct {
	text string
	// pattern is set by an unquoted wildcard, and unknown by an expansion whose value only the shell knows.
	pattern, unknown bool
}

// parseShell returns a script's statements. After a syntax error it returns those before it, which bash would run.
func parseShell(script string) []*syntax.Stmt {
	parse := func(script string) (*syntax.File, error) {
		return syntax.NewParser().Parse(depthLimitedReader{strings.NewReader(script)}, "")
	}
	script = script[:min(len(script), maxScript)]
	file, err := parse(script)
	// To bash, the end of the script also ends a here-document.
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		if delimiter, err := strconv.Unquote(strings.TrimPrefix(e.Text, "unclosed here-document ")); err == nil {
			file, _ = parse(script + "\n" + delimiter)
		}
	}
	return file.Stmts
}

// depthLimitedReader fails when the parser, which reads a little at a time, is too deep in its recursion.
type depthLimitedReader struct{ io.Reader }

func (r depthLimitedReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("the script is nested too deeply")
	}
	return r.Reader.Read(p)
}

// readWord removes a word's quoting. An expansion stays one, since the text may be a script for another shell.
func readWord(w *syntax.Word) word {
	var r wordReader
	r.read(w.Parts, false)
	text := r.text.String()
	if rest, ok := strings.CutPrefix(text, "${PWD}/"); ok && r.expansions == 1 {
		return word{text: "./" + rest, pattern: r.pattern}
	}
	return word{text, r.pattern, r.expansions > 0}
}

type wordReader struct {
	text       strings.Builder
	pattern    bool
	expansions int
}

func (r *wordReader) read(parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			r.readLiteral(part.Value, quoted)
		case *syntax.SglQuoted:
			r.text.WriteString(part.Value)
		case *syntax.DblQuoted:
			r.read(part.Parts, true)
		default:
			r.expansions++
			if isWorkingFolder(part) {
				r.text.WriteString("${PWD}")
			} else {
				r.text.WriteString("${unknown}")
			}
		}
	}
}

// readLiteral removes backslashes, which the parser leaves in.
func (r *wordReader) readLiteral(text string, quoted bool) {
	if !quoted && r.text.Len() == 0 && strings.HasPrefix(text, "~") {
		r.expansions++
	}
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		} else if !quoted && strings.IndexByte("*?[", text[i]) >= 0 {
			r.pattern = true
		}
		r.text.WriteByte(text[i])
	}
}

// isWorkingFolder reports whether an expansion is $PWD, ${PWD} or $(pwd).
func isWorkingFolder(part syntax.WordPart) bool {
	size := int(part.End().Offset() - part.Pos().Offset())
	switch part := part.(type) {
	case *syntax.ParamExp:
		return part.Param != nil && part.Param.Value == "PWD" && size <= len("${PWD}")
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 {
			call, ok := part.Stmts[0].Cmd.(*syntax.CallExpr)
			return ok && len(call.Args) == 1 && call.Args[0].Lit() == "pwd"
		}
	}
	return false
}

// redirections returns the files that a statement's output goes to, and the text that it is given as input.
func redirections(stmt *syntax.Stmt) (outputs []word, input string) {
	for _, r := range stmt.Redirs {
		switch r.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll, syntax.RdrClob, syntax.RdrInOut, syntax.DplOut:
			outputs = append(outputs, readWord(r.Word))
		case syntax.WordHdoc:
			input += readWord(r.Word).text
		case syntax.Hdoc, syntax.DashHdoc:
			input += hereDocument(r)
		}
	}
	return outputs, input
}

func hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit() // a quoted delimiter turns off backslashes and expansions
	}
	var body wordReader
	body.read(r.Hdoc.Parts, true)
	return body.text.String()
}
