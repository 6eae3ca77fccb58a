package shell

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/flow/flow/flow/internal/secrets"
)

const tailSize = 2 << 10

// An output takes in both streams of a command, in bounded memory.
type output struct {
	command Command
	secrets secrets.Set
	pipes   []*os.File
	readers sync.WaitGroup
	failed  chan struct{} // closed when err is set
	quiet   *time.Timer   // nil if the command may be silent

	mu        sync.Mutex
	err       error // from one of the command's writers
	scanner   scanner
	stdout    []byte
	stdoutCut bool
	tail      []byte
}

func newOutput(c Command) *output {
	o := &output{command: c, secrets: secrets.In(append(os.Environ(), c.Env...)), failed: make(chan struct{}), scanner: scanner{expect: newPattern(c.Expect), count: newPattern(c.Count)}}
	if c.Silence > 0 {
		o.quiet = time.NewTimer(c.Silence)
	}
	return o
}

// silence delivers once the command has printed nothing for too long.
func (o *output) silence() <-chan time.Time {
	if o.quiet == nil {
		return nil
	}
	return o.quiet.C
}

// pipe returns the writing end of a new stream.
func (o *output) pipe(isStdout bool) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o.pipes = append(o.pipes, r)
	o.readers.Go(func() { o.read(r, isStdout) })
	return w, nil
}

func (o *output) read(pipe *os.File, isStdout bool) {
	defer pipe.Close()
	// Each stream has its own unfinished line, so the other cannot split it.
	var partial []byte
	masked := secrets.Stream{Set: o.secrets}
	write := func(data []byte) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.record(data, masked.Next(data), isStdout)
		partial = o.scanner.feed(partial, data)
	}
	buf := make([]byte, 64<<10)
	for {
		n, err := pipe.Read(buf)
		if n > 0 {
			write(buf[:n])
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			drain(pipe, buf, write)
		}
		if err != nil {
			break
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.show(masked.Rest())
	if len(partial) > 0 {
		o.scanner.line(partial)
	}
}

func (o *output) record(data, masked []byte, isStdout bool) {
	if o.quiet != nil {
		// Time that a slow writer takes is not the command's silence.
		o.quiet.Stop()
		defer o.quiet.Reset(o.command.Silence)
	}
	o.show(masked)
	if isStdout {
		o.pass(o.command.Stdout, data)
		room := max(o.command.KeepStdout-len(o.stdout), 0)
		o.stdout = append(o.stdout, data[:min(room, len(data))]...)
		o.stdoutCut = o.stdoutCut || len(data) > room
	}
}

// show passes on output in which secrets are masked.
func (o *output) show(data []byte) {
	o.pass(o.command.Output, data)
	o.tail = append(o.tail, data[max(len(data)-tailSize, 0):]...)
	if extra := len(o.tail) - tailSize; extra > 0 {
		o.tail = o.tail[:copy(o.tail, o.tail[extra:])]
	}
}

func (o *output) pass(to io.Writer, data []byte) {
	if to != nil && o.err == nil && len(data) > 0 {
		if _, o.err = to.Write(data); o.err != nil {
			close(o.failed)
		}
	}
}

// finish reads what is left, once the command's processes are gone.
func (o *output) finish() {
	for _, pipe := range o.pipes {
		interrupt(pipe)
	}
	o.readers.Wait()
}

func (o *output) result() Result {
	tail := o.tail
	if len(tail) == tailSize {
		// Start at a whole line, unless that loses most of it.
		tail = tail[bytes.IndexByte(tail[:tailSize/4], '\n')+1:]
	}
	return Result{
		Matched:   o.scanner.matched,
		Tests:     o.scanner.tests.total(),
		NoTests:   o.scanner.tests.none(),
		Stdout:    o.stdout,
		StdoutCut: o.stdoutCut,
		Tail:      strings.ToValidUTF8(o.secrets.Mask(string(appendPlain(nil, tail))), ""), // a colour code may have split one
	}
}
