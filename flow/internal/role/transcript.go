package role

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// How much of the start and of the end of a role's output is kept.
const keptHead, keptTail = 4 << 20, 1 << 20

var errTooMuchOutput = errors.New("too much output")

// A transcript passes on the start of the output as it comes, and the end when it is closed.
// It fails once it has been given more than its limit, which stops the command.
type transcript struct {
	to    io.Writer
	limit int
	noise string // starts the lines to leave out

	midLine, inNoise bool
	head             int // bytes passed on
	rest             int // bytes after those
	tail             []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	if t.limit -= len(p); t.limit < 0 {
		return 0, errTooMuchOutput
	}
	text := t.withoutNoise(p)
	n := min(len(text), keptHead-t.head)
	t.head, t.rest = t.head+n, t.rest+len(text)-n
	if t.tail = append(t.tail, text[n:]...); len(t.tail) > 2*keptTail {
		t.tail = t.tail[:copy(t.tail, t.tail[len(t.tail)-keptTail:])]
	}
	if n == 0 {
		return len(p), nil
	}
	_, err := t.to.Write(text[:n])
	return len(p), err
}

func (t *transcript) withoutNoise(p []byte) (kept []byte) {
	if t.noise == "" {
		return p
	}
	for piece := range bytes.Lines(p) {
		if !t.midLine {
			t.inNoise = bytes.HasPrefix(piece, []byte(t.noise))
		}
		if t.midLine = piece[len(piece)-1] != '\n'; !t.inNoise {
			kept = append(kept, piece...)
		}
	}
	return kept
}

func (t *transcript) Close() (err error) {
	if t.rest > keptTail {
		_, err = fmt.Fprintf(t.to, "\n[flow: %d bytes left out]\n%s", t.rest-keptTail, t.tail[len(t.tail)-keptTail:])
	} else if t.rest > 0 {
		_, err = t.to.Write(t.tail)
	}
	return err
}
