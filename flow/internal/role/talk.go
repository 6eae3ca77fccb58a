package role

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/secrets"
	"github.com/flow/flow/flow/internal/shell"
)

// leavingTime is how long an agent has to end by itself, once its turn is over and its input is closed.
const leavingTime = 2 * time.Second

var errTurnOver = errors.New("the turn is over")

// talk runs the role's own command as a server, and has the talker give it one turn.
func talk(ctx context.Context, job Job, command shell.Command, talker agents.Talker) (shell.Result, error) {
	turn := agents.Turn{Dir: command.Dir, Prompt: job.Prompt, Model: job.Config.Model, Env: job.env(), ReadOnly: job.Task == "review"}
	if strings.Contains(job.Config.Run, "FLOW_MODEL") {
		turn.Model = "" // the command sees to that
	}
	stdin, toAgent := io.Pipe()
	defer stdin.Close()
	log := &joinedWords{to: command.Output, words: secrets.Stream{Set: secrets.In(slices.Concat(os.Environ(), command.Env))}}
	command.Line, command.Stdin, command.Output = job.Config.Run, stdin, log

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	over := talker.Talk(turn, toAgent)
	go func() {
		<-over
		toAgent.Close()
		time.AfterFunc(leavingTime, func() { stop(errTurnOver) })
	}()
	result, err := job.At.Launch.Run(ctx, command)
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errTurnOver) {
		err = nil
	}
	closeErr := log.Close()
	result.Tail = tail(string(log.tail))
	return result, errors.Join(err, closeErr)
}

// joinedWords passes on an agent's output with its messages as plain text. They arrive a few
// letters to an event, which nobody could read, and which would take a secret past the masking.
type joinedWords struct {
	to      io.Writer
	words   secrets.Stream
	inWords bool
	partial []byte
	tail    agents.TextTail
}

func (j *joinedWords) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if j.partial = append(j.partial, piece...); piece[len(piece)-1] == '\n' || len(j.partial) >= maxLine {
			if err := j.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

// Close passes on what was held back.
func (j *joinedWords) Close() error {
	if err := j.flush(); err != nil {
		return err
	}
	return j.pass(j.endWords())
}

func (j *joinedWords) flush() error {
	line := j.partial
	j.partial = j.partial[:0]
	if text, ok := agents.ACPWords(line); ok {
		j.inWords = true
		return j.pass(j.words.Next([]byte(text)))
	}
	if bytes.HasPrefix(line, []byte("{")) { // and not a warning, which can come between any two words
		line = append(j.endWords(), line...)
	}
	return j.pass(line)
}

func (j *joinedWords) endWords() (rest []byte) {
	if j.inWords {
		rest = append(j.words.Rest(), '\n')
	}
	j.words, j.inWords = secrets.Stream{Set: j.words.Set}, false
	return rest
}

func (j *joinedWords) pass(text []byte) error {
	j.tail.Add(text)
	_, err := j.to.Write(text)
	return err
}

// talkFailure is failureOf for a conversation, where the answer counts and not how the server then ended.
func talkFailure(job Job, result shell.Result, report agents.Report) error {
	job.Config.Agent = ""
	p := cmp.Or(report.Problem, &agents.Problem{})
	switch {
	case p.Kind == agents.WroteUnasked:
		return &Failure{Why: "changed a file without asking, and was stopped: a reviewer's command must start the agent so that it asks", Tail: tail(p.Message), Unstartable: true}
	case report.Finished || report.Problem != nil && report.Began:
		result = shell.Result{Tail: result.Tail}
	case !report.Began && !result.TimedOut && !result.Missing && result.Exit != notExecutable && (report.Problem != nil || result.Exit < signalled && result.Exit != tempFail):
		// No model has spoken yet, so all that was printed is the program's own.
		f := &Failure{Tail: cmp.Or(tail(p.Message), result.Tail)}
		f.setCause(problem{Message: f.Tail, Status: p.Status}.cause(0), cause{why: "could not be started: it began no session of the Agent Client Protocol", unstartable: true})
		return f
	}
	return failureOf(job, result, report)
}
