package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/flow/flow/markdown"
)

// An editor drives `flow lsp`. It shares no code with the server, and counts in UTF-16.
type editor struct {
	*rig
	server   *exec.Cmd
	in       io.WriteCloser
	messages chan lspMessage
	serial   int
	buffers  map[string]string
	shown    map[string][]lspDiagnostic // by URI
	versions map[string]int             // of what is shown
	notes    []string
}

type (
	lspObject   = map[string]any
	lspPosition struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	lspRange struct {
		Start lspPosition `json:"start"`
		End   lspPosition `json:"end"`
	}
	lspDiagnostic struct {
		Range         lspRange
		Severity      int
		Code, Message string
	}
	lspTextEdit struct {
		Range   lspRange
		NewText string
	}
	lspEdit struct {
		Changes         map[string][]lspTextEdit
		DocumentChanges []struct {
			Kind, URI, OldURI, NewURI string
			TextDocument              struct{ URI string }
			Edits                     []lspTextEdit
		}
	}
	lspMessage struct {
		ID     *int
		Method string
		Result json.RawMessage
		Error  *struct {
			Code    int
			Message string
		}
		Params struct {
			URI, Message string
			Version      int
			Diagnostics  []lspDiagnostic
		}
	}
)

func (r *rig) startServer() *editor {
	e := &editor{rig: r, server: r.command("flow", "lsp", "--stdio"), messages: make(chan lspMessage, 1<<14),
		buffers: map[string]string{}, shown: map[string][]lspDiagnostic{}, versions: map[string]int{}}
	e.in, _ = e.server.StdinPipe()
	e.server.Stderr = r.t.Output()
	out, err := e.server.StdoutPipe()
	r.check(err)
	r.check(e.server.Start())
	r.t.Cleanup(func() { _, _ = e.in.Close(), e.server.Wait() })
	go func() {
		defer close(e.messages)
		for reader := textproto.NewReader(bufio.NewReader(out)); ; {
			header, err := reader.ReadMIMEHeader()
			length, _ := strconv.Atoi(header.Get("Content-Length"))
			body, _ := io.ReadAll(io.LimitReader(reader.R, int64(length)))
			var m lspMessage
			if err != nil || json.Unmarshal(body, &m) != nil {
				return
			}
			e.messages <- m
		}
	}()
	return e
}

func (r *rig) editor() *editor {
	e := r.startServer()
	e.call("initialize", json.RawMessage(`{"clientInfo": {"name": "helix"}, "capabilities": {"workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create", "rename", "delete"]}}}}`), nil)
	e.notify("initialized", lspObject{})
	return e
}

func (e *editor) frame(body string) {
	fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (e *editor) send(message lspObject) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	e.check(err)
	e.frame(string(body))
}

func (e *editor) notify(method string, params any) {
	e.send(lspObject{"method": method, "params": params})
}

func (e *editor) receive(waitingFor func() string) lspMessage {
	e.t.Helper()
	select {
	case m, open := <-e.messages:
		switch m.Method {
		case "textDocument/publishDiagnostics":
			e.shown[m.Params.URI], e.versions[m.Params.URI] = m.Params.Diagnostics, m.Params.Version
		case "window/showMessage":
			e.notes = append(e.notes, m.Params.Message)
		}
		if open {
			return m
		}
	case <-time.After(30 * time.Second):
	}
	e.t.Fatalf("the server fell silent, and the test waits for %s", waitingFor())
	return lspMessage{}
}

// try returns the error that a request got, as "CODE MESSAGE", or "".
func (e *editor) try(method string, params, result any) string {
	e.t.Helper()
	e.serial++
	e.send(lspObject{"id": e.serial, "method": method, "params": params})
	for {
		switch m := e.receive(func() string { return method }); {
		case m.ID == nil || *m.ID != e.serial:
		case m.Error != nil:
			return fmt.Sprint(m.Error.Code, " ", m.Error.Message)
		default:
			e.check(json.Unmarshal(m.Result, &result))
			return ""
		}
	}
}

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	if refusal := e.try(method, params, result); refusal != "" {
		e.t.Fatalf("%s: %s", method, refusal)
	}
}

func (e *editor) uri(file string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(e.dir, file)), "/")}).String()
}

func (e *editor) file(uri string) string {
	u, err := url.Parse(uri)
	e.check(err)
	file, err := filepath.Rel(e.dir, filepath.FromSlash(regexp.MustCompile(`^/(\w:)`).ReplaceAllString(u.Path, "$1")))
	e.check(err)
	return filepath.ToSlash(file)
}

func (e *editor) text(file string) string {
	if text, open := e.buffers[file]; open {
		return text
	}
	return markdown.Decode([]byte(e.read(file)))
}

// put gives a buffer its text, and returns the parameters for a request at the place marked ‸.
func (e *editor) put(file, text string) lspObject {
	before, after, _ := strings.Cut(text, "‸")
	_, open := e.buffers[file]
	e.serial++
	if e.buffers[file] = before + after; open {
		e.notify("textDocument/didChange", lspObject{"textDocument": lspObject{"uri": e.uri(file), "version": e.serial}, "contentChanges": []lspObject{{"text": before + after}}})
	} else {
		e.notify("textDocument/didOpen", lspObject{"textDocument": lspObject{"uri": e.uri(file), "version": e.serial, "languageId": "markdown", "text": before + after}})
	}
	at := lspPosition{strings.Count(before, "\n"), len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))}
	return lspObject{"textDocument": lspObject{"uri": e.uri(file)}, "position": at, "range": lspRange{at, at}, "context": lspObject{"includeDeclaration": true, "diagnostics": []any{}}}
}

// at opens a file as it is, with the cursor before the first place that has this text.
func (e *editor) at(file, text string) lspObject {
	return e.put(file, strings.Replace(e.text(file), text, "‸"+text, 1))
}

func (e *editor) close(file string) {
	delete(e.buffers, file)
	e.notify("textDocument/didClose", lspObject{"textDocument": lspObject{"uri": e.uri(file)}})
}

func lspOffset(text string, p lspPosition) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:p.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[p.Line]))[:p.Character])))
}

func lspEdited(text string, edits ...lspTextEdit) string {
	for _, edit := range slices.Backward(edits) {
		text = text[:lspOffset(text, edit.Range.Start)] + edit.NewText + text[lspOffset(text, edit.Range.End):]
	}
	return text
}

// place gives a range as "FILE:LINE TEXT".
func (e *editor) place(uri string, r lspRange) (place string) {
	// What was published for an older text need not fit this one.
	defer func() { _ = recover() }()
	text := e.text(e.file(uri))
	return fmt.Sprintf("%s:%d %s", e.file(uri), r.Start.Line+1, text[lspOffset(text, r.Start):lspOffset(text, r.End)])
}

// sees waits until these, as "FILE:LINE TEXT [CODE]", are all the diagnostics there are.
func (e *editor) sees(want ...string) {
	e.t.Helper()
	for slices.Sort(want); ; {
		var got []string
		for uri, diagnostics := range e.shown {
			for _, d := range diagnostics {
				got = append(got, e.place(uri, d.Range)+" ["+d.Code+"]")
			}
		}
		if slices.Sort(got); slices.Equal(got, want) {
			return
		}
		e.receive(func() string { return fmt.Sprintf("\n%q, and has\n%q", want, got) })
	}
}

// apply makes an edit, and saves and closes every buffer.
func (e *editor) apply(edit lspEdit) {
	e.t.Helper()
	change := func(uri string, edits []lspTextEdit) {
		e.buffers[e.file(uri)] = lspEdited(e.text(e.file(uri)), edits...)
	}
	for uri, edits := range edit.Changes {
		change(uri, edits)
	}
	for _, c := range edit.DocumentChanges {
		switch c.Kind {
		case "create":
			e.write(map[string]string{e.file(c.URI): ""})
		case "rename":
			// Like Helix, this makes no folder, and moves only a buffer of that very name.
			from, to := e.file(c.OldURI), e.file(c.NewURI)
			if text, open := e.buffers[from]; open {
				e.close(from)
				e.buffers[to] = text
			}
			e.check(os.Rename(filepath.Join(e.dir, from), filepath.Join(e.dir, to)))
		case "delete":
			e.check(os.Remove(filepath.Join(e.dir, e.file(c.URI))))
		default:
			change(c.TextDocument.URI, c.Edits)
		}
	}
	for file, text := range e.buffers {
		e.write(map[string]string{file: text})
		e.close(file)
	}
}
