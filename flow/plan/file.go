package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/markdown"
)

// MaxFileSize is the most bytes that a plan file may have.
const MaxFileSize = 16 << 20

// A Sum is a digest of part of a file, for telling whether that part changed.
type Sum [16]byte

// A File is what one file says when it is read alone. It depends only on the
// file's path and bytes, so it can be cached and shared. It is never modified.
type File struct {
	Path     string
	Digest   [32]byte // SHA-256 of the bytes
	Text     Sum      // of the text, whatever its encoding and line ends; not set for steps
	Prose    Sum      // of the text outside Items and Entries
	Title    string
	Problems []Diagnostic
	// Irregular says what stands where the file should be, such as "a folder".
	Irregular string

	Step    *Step   // STEP.md
	Links   []Link  // WORKFLOW.md
	Items   []Item  // GOAL.md, STANDARDS.md, VOICE.md
	Policy  *Policy // IMPLEMENTATION.md
	Entries []Entry // PROGRESS.md and its archives

	// Meaning is Text without the formatting. It is set for the documents that only a person may change.
	Meaning Sum

	// Front is the front matter of IMPLEMENTATION.md, which is read again together with what it inherits.
	Front     string
	ExtendsAt Pos
	// Archive is set for a file of archived steps.
	Archive *Archive
}

// Parse reads one plan file. What is wrong with it is in the result's Problems.
func Parse(path string, data []byte) *File {
	if roleByName(path) == StepsArchive {
		file := &File{Path: path, Digest: sha256.Sum256(data)}
		parseArchive(file, data)
		return file
	}
	return read(path, data).file
}

func read(path string, data []byte) *reader {
	r, role := &reader{file: &File{Path: path, Digest: sha256.Sum256(data)}, doc: markdown.Parse(data)}, roleByName(path)
	r.documentProblems()
	if role != StepFile {
		r.file.Text = sumText(r.doc.Text)
	}
	switch role {
	case StepFile:
		r.step()
	case WorkflowFile:
		r.file.Title, _ = r.doc.Title()
		r.links()
	case GoalFile:
		r.file.Title, _ = r.doc.Title()
		r.items('R')
		r.warnOfUnread('R')
	case StandardsFile:
		r.items('S')
		r.warnOfUnread('S')
	case VoiceFile:
		r.items('V')
	case RulesFile:
		r.file.Front = strings.Clone(r.doc.Text[:r.doc.Body])
		r.policy()
	case ProgressFile, ArchiveFile:
		r.entries()
	}
	if role == GoalFile || role == StandardsFile || role == VoiceFile || role == RulesFile {
		r.file.Meaning = r.meaning()
	}
	r.file.Problems = r.problems
	return r
}

func (r *reader) meaning() Sum {
	if r.doc.Front == nil {
		return sumMeaning(r.doc.Text)
	}
	body := sumMeaning(r.doc.Text[r.doc.Body:])
	sum := sha256.Sum256(append(body[:], r.doc.Front.JSON()...))
	return Sum(sum[:16])
}

// Irregular stands for a path at which there is something other than a file, such as "a folder".
func Irregular(path, what string) *File {
	var problems problemList
	problems.add(Error, "not-a-file", path, Pos{}, "put a regular file there; flow follows no links, so that a plan cannot reach outside its folder", "this is %s, not a file", what)
	f := &File{Path: path, Irregular: what, Problems: problems}
	if RoleOf(path) == StepFile {
		f.Step = &Step{ID: stepID(path), Path: path, Title: stepID(path), Kind: Task, Status: Todo, Unreadable: true}
	}
	return f
}

// A reader turns one document into a File.
type reader struct {
	file     *File
	doc      *markdown.Document
	problems problemList
	// itemSpans are where the file's Items stand.
	itemSpans []markdown.Span
}

func (r *reader) documentProblems() {
	for _, p := range r.doc.Problems {
		severity, code := Error, "bad-encoding"
		switch p.Kind {
		case markdown.BadFrontMatter:
			if role := RoleOf(r.file.Path); role == ProgressFile || role == ArchiveFile {
				continue // a log has no keys, so its --- is a rule between days
			}
			code = "bad-front-matter"
		case markdown.ConflictMarkers:
			code = "conflict-markers"
		case markdown.TooLarge:
			code = "too-large"
		case markdown.NotUTF8:
			severity = Warning
		}
		r.problems.add(severity, code, r.file.Path, r.pos(p.Span), phrase.Of("%s", p.Hint), "%s", p.Message)
	}
}

func (r *reader) pos(span markdown.Span) Pos {
	line, column := r.doc.Position(span.Start)
	end := min(span.End, len(r.doc.Text))
	if span.Start >= end {
		return Pos{Line: line, Column: column}
	}
	return Pos{Line: line, Column: column, Width: utf8.RuneCountInString(firstLine(r.doc.Text[span.Start:end]))}
}

func (r *reader) fail(code string, span markdown.Span, hint phrase.Text, template string, values ...any) {
	r.problems.add(Error, code, r.file.Path, r.pos(span), hint, template, values...)
}

func firstLine(text string) string {
	line, _ := cutLine(text)
	return line
}

// cutLine splits text after its first line, which may end in LF, CRLF or CR.
func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(text, "\n")
	if i := strings.IndexByte(line, '\r'); i >= 0 {
		if i < len(line)-1 {
			rest = text[i+1:]
		}
		line = line[:i]
	}
	return line, rest
}

// sumText digests text as a person reads it: line ends, spaces at the end of a
// line, blank lines at either end, and how spaces and accents are encoded do not count.
func sumText(text string) Sum {
	if !isASCII(text) {
		text = norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " "))
	}
	buf := make([]byte, 0, 2048)
	for text = strings.TrimSpace(text); text != ""; {
		var line string
		line, text = cutLine(text)
		buf = append(append(buf, strings.TrimRight(line, " \t")...), '\n')
	}
	sum := sha256.Sum256(buf)
	return Sum(sum[:16])
}

// isASCII tests eight bytes at a time, where norm would test one.
func isASCII(text string) bool {
	var bits uint64
	for ; len(text) >= 8; text = text[8:] {
		bits |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		bits |= uint64(text[i])
	}
	return bits&0x8080808080808080 == 0
}

// cutSpans returns text with the spans cut out. They are in order, and may nest.
func cutSpans(text string, spans []markdown.Span) string {
	if len(spans) == 0 {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	from := 0
	for _, span := range spans {
		if span.Start >= from {
			b.WriteString(text[from:span.Start])
		}
		from = max(from, span.End)
	}
	b.WriteString(text[from:])
	return b.String()
}

// shorten cuts text to one short line for a message.
func shorten(text string) string {
	const most = 72
	line := []rune(firstLine(text[:min(len(text), 4*most+4)]))
	if len(line) > most || len(string(line)) < len(text) {
		return string(line[:min(len(line), most)]) + "…"
	}
	return text
}
