package role

import (
	"bytes"
	"errors"

	"github.com/flow/flow/flow/internal/agents"
)

// maxLine is longer than any event that matters, unless it needs an answer. A longer line is read in pieces, none of which is JSON.
const maxLine = 4 << 20

var errOverBudget = errors.New("over budget")

// A stream hands standard output to a reader as it comes, in bounded memory.
type stream struct {
	agents.Report
	reader  agents.Reader
	maxLine int
	watch   func(Usage) bool
	partial []byte
	err     error
}

func (s *stream) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if s.partial = append(s.partial, piece...); piece[len(piece)-1] == '\n' || len(s.partial) >= s.maxLine {
			s.flush()
		}
	}
	return len(p), s.err
}

// Close reads a last line that has no end.
func (s *stream) Close() error {
	s.flush()
	s.reader.End(&s.Report)
	return s.err
}

func (s *stream) flush() {
	before := s.Usage
	s.reader.Line(s.partial, &s.Report)
	s.partial = s.partial[:0]
	if s.Usage != before && s.watch != nil && s.err == nil && !s.watch(s.Usage) {
		s.err = errOverBudget
	}
}
