package role

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"
)

// maxLine is longer than any event that matters. A longer line is read in pieces, none of which is JSON.
const maxLine = 4 << 20

// A report is what a role's standard output has told so far.
type report struct {
	text       string // its last message
	usage      Usage
	began      bool // it has printed an event
	finished   bool // the message is its last
	retrying   bool // it was last heard of trying to reach its model again
	problem    *problem
	retryAfter time.Duration
	tail       string // the end of both streams
}

// event decodes a line of an agent's. One field may have different shapes in different events, and is then left empty.
func (r *report) event(line []byte, into any) bool {
	if line = bytes.TrimLeft(line, "\ufeff \t"); !bytes.HasPrefix(line, []byte("{")) {
		return false // agents print warnings among their events
	}
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(line, into)); broken {
		return false
	}
	r.began = true
	return true
}

// lastText is the end of a text. More than an answer's limit is kept, so that one that is too long shows as such.
type lastText []byte

func (t *lastText) add(more []byte) {
	if *t = append(*t, more...); len(*t) > 4*maxAnswer {
		*t = (*t)[:copy(*t, (*t)[len(*t)-2*maxAnswer:])]
	}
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
