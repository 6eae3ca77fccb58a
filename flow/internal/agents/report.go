package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"
)

const (
	// MaxAnswer is the longest last message that flow takes.
	MaxAnswer = 64 << 10
	// MaxOutput is the most that an agent may print. It is large because agents wrap every few words in an event.
	MaxOutput = 512 << 20
)

// A Reader turns one agent's standard output into a Report.
type Reader interface {
	// Line is given each line with its line end, and must not keep it.
	Line(text []byte, r *Report)
	// End is called after the last line.
	End(r *Report)
}

// A Report is what an agent's standard output has said so far.
type Report struct {
	Text       string // its last message
	Usage      Usage
	Began      bool // it has printed an event
	Finished   bool // no message will follow Text
	Retrying   bool // its last event was another try at reaching its model
	Recovered  bool // it got over an error, which its exit code still tells of
	Problem    *Problem
	RetryAfter time.Duration
	// story is nil unless a transcript is being retold.
	story *Story
}

// A Problem is the error with which an agent says that it ended. What the model or its tools print is never one.
type Problem struct {
	Message string
	Kind    string // the agent's own name for it
	Status  int    // of HTTP, or 0
	// StatusIsExit is for an agent that gives the status only by exiting with its low byte.
	StatusIsExit bool
	Retryable    bool
}

// decodeEvent reports whether a line is an event. A field whose type differs from one event to another is left empty.
func (r *Report) decodeEvent(line []byte, into any) bool {
	event := bytes.TrimLeft(line, "\ufeff \t")
	broken := !bytes.HasPrefix(event, []byte("{")) // agents print warnings among their events
	if !broken {
		_, broken = errors.AsType[*json.SyntaxError](json.Unmarshal(event, into))
	}
	if broken {
		r.story.extend(printed, string(line))
		return false
	}
	r.Began = true
	return true
}

// A TextTail keeps the end of a growing text. It keeps more than MaxAnswer, so that an answer that is too long shows as such.
type TextTail []byte

// Add appends to the text.
func (t *TextTail) Add(more []byte) {
	if *t = append(*t, more...); len(*t) > 4*MaxAnswer {
		*t = (*t)[:copy(*t, (*t)[len(*t)-2*MaxAnswer:])]
	}
}
