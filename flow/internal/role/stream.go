package role

import (
	"bytes"
	"errors"
)

// maxLine is longer than any event that matters. A longer line is read in pieces, none of which is JSON.
const maxLine = 4 << 20

// A report is what a role's standard output has told so far.
type report struct {
	text     string // its last message
	usage    Usage
	finished bool   // the message is its last
	problem  string // the error that ended it, in its own words
	tail     string // the end of both streams
}

// A reader knows one agent's standard output.
type reader interface {
	// line is given each line with its line end, and must not keep it.
	line(text []byte, r *report)
	end(r *report)
}

var errSpent = errors.New("over budget")

// A stream hands standard output to a reader as it comes, in bounded memory.
type stream struct {
	report
	read    reader
	watch   func(Usage) bool
	partial []byte
	err     error
}

func (s *stream) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if s.partial = append(s.partial, piece...); piece[len(piece)-1] == '\n' || len(s.partial) >= maxLine {
			s.flush()
		}
	}
	return len(p), s.err
}

// Close reads a last line that has no end.
func (s *stream) Close() error {
	s.flush()
	s.read.end(&s.report)
	return s.err
}

func (s *stream) flush() {
	before := s.usage
	s.read.line(s.partial, &s.report)
	s.partial = s.partial[:0]
	if s.usage != before && s.watch != nil && s.err == nil && !s.watch(s.usage) {
		s.err = errSpent
	}
}
