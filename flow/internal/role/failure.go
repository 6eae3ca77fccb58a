package role

import (
	"cmp"
	"fmt"
	"time"

	"github.com/flow/flow/flow/internal/shell"
)

// A Failure is why a role gave no answer. Why reads on from the role's name, and holds nothing that the role printed.
type Failure struct {
	Why, Tail string
	// Transient is for a rate limit, an overload, a broken stream or the network.
	Transient bool
	// RetryAfter is how long the agent was told to wait, or 0.
	RetryAfter time.Duration
	// Unstartable is for what another try cannot mend: no such program, no login, a bad key or model, no credit.
	Unstartable bool
}

func (f *Failure) Error() string { return f.Why }

const (
	// tempFail is EX_TEMPFAIL, with which a command asks to be tried again.
	tempFail = 75
	// The shell exits with these for a file that it may not run, and with more for a signal.
	notExecutable, signalled = 126, 128
)

// failureOf judges a role that flow did not stop for its output.
func failureOf(job Job, got shell.Result, said report) error {
	f, agent := &Failure{Tail: got.Tail}, job.Config.Agent
	switch {
	case got.Silent:
		f.Why, f.Transient = fmt.Sprintf("printed nothing for %s, and was stopped", job.Silence), said.retrying
	case got.TimedOut:
		f.Why = fmt.Sprintf("timed out after %s, and was stopped", job.Timeout)
	case got.Missing:
		f.Why, f.Unstartable = "could not be started: "+cmp.Or(agent, "a program that it names")+" was not found on the PATH", true
	case got.Exit == notExecutable:
		f.Why, f.Unstartable = "could not be started: "+cmp.Or(agent, "a program that it names")+" is not executable", true
	case said.problem != nil:
		f.Tail = cmp.Or(tail(said.problem.words), f.Tail)
		f.blame(said.problem.cause(got.Exit), cause{why: "reported an error"})
		said.retryAfter = cmp.Or(said.retryAfter, said.problem.wait(time.Now()))
	case agent != "" && !said.began && got.Exit > 0 && got.Exit < signalled:
		// No model has spoken yet, so all that was printed is the program's own.
		f.blame(problem{words: got.Tail}.cause(got.Exit), cause{why: fmt.Sprintf("could not be started: %s exited with %d before it began a session", agent, got.Exit), unstartable: true})
	case got.Exit != 0:
		f.Why, f.Transient = fmt.Sprintf("exited with %d", got.Exit), got.Exit == tempFail
	case !said.finished:
		f.Why, f.Transient = "printed no finished answer in the form that flow knows for this agent", said.began
	default:
		return nil
	}
	if f.Transient {
		f.RetryAfter = said.retryAfter
	}
	return f
}

func (f *Failure) blame(known, otherwise cause) {
	c := cmp.Or(known, otherwise)
	f.Why, f.Transient, f.Unstartable = c.why, c.transient, c.unstartable
}
