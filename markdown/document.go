// Package markdown reads a Markdown file into a document that knows where
// everything is, and edits it without disturbing any other byte.
//
// [Parse] accepts any bytes and lists what is wrong in [Document.Problems].
// It reads the YAML or TOML front matter at once, and the body when a method
// first needs it. An edit returns the whole new file in its original encoding
// and leaves the Document as it was; parse the result to edit it again.
//
// A Document belongs to one goroutine at a time. Different Documents share
// nothing that changes.
package markdown

import (
	"cmp"
	"slices"
)

const (
	maxFileSize  = 16 << 20
	maxFrontSize = 256 << 10
	maxDepth     = 64
	maxProblems  = 1000
)

// Span is a range of byte offsets into [Document.Text]. End is exclusive.
type Span struct{ Start, End int }

// Document is one parsed file.
type Document struct {
	// Text is the file as UTF-8 without a byte order mark. Line ends and
	// invalid UTF-8 bytes are as in the file.
	Text string
	// Front is the front matter, a Map. It is nil when there is none or it is broken.
	Front *Value
	// Body is the offset at which the body starts.
	Body int
	// Problems lists what is wrong with the file, in order, up to 1,000 problems.
	Problems []Problem

	encoding   encoding
	front      frontBlock
	unreadable bool // too large, or not text: nothing in it is parsed
	outline    *outline
	lines      *lineIndex
}

// ProblemKind classifies a [Problem].
type ProblemKind int

const (
	// BadFrontMatter is front matter that is broken or never closed.
	BadFrontMatter ProblemKind = iota
	// ConflictMarkers is one unresolved merge conflict.
	ConflictMarkers
	// TooLarge is a limit on size or nesting that the file exceeds.
	TooLarge
	// BadEncoding is a file that cannot be read as text.
	BadEncoding
	// NotUTF8 is a body with invalid bytes, which is read all the same.
	NotUTF8
)

// Problem is something wrong with a file.
type Problem struct {
	Kind ProblemKind
	Span Span
	// Message gives the cause, and Hint the way out.
	Message, Hint string
}

// Parse reads a file. It never fails, and keeps no reference to data.
func Parse(data []byte) *Document {
	d := &Document{}
	d.Text, d.encoding = decode(data)
	if len(data) > maxFileSize {
		d.unreadable = true
		d.report(Problem{TooLarge, Span{}, "the file is larger than 16 MiB", "split it, or move the bulk to a file that it links to"})
		return d
	}
	if p, bad := d.encodingProblem(); bad {
		d.unreadable = true
		d.report(p)
		return d
	}
	d.findConflicts()
	d.readFront()
	d.checkUTF8()
	d.guardBody()
	slices.SortStableFunc(d.Problems, func(a, b Problem) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return d
}

// Decode returns what [Parse] would give as [Document.Text], without parsing.
func Decode(data []byte) string {
	text, _ := decode(data)
	return text
}

func (d *Document) report(p Problem) {
	if len(d.Problems) < maxProblems {
		d.Problems = append(d.Problems, p)
	}
}
