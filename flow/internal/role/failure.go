package role

import (
	"cmp"
	"fmt"
	"time"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/shell"
)

// A Failure is why a role gave no answer. Why continues a sentence that starts with the role's name, and holds nothing that the role printed.
type Failure struct {
	Why, Tail string
	// Transient is for a rate limit, an overload, a broken stream or the network.
	Transient bool
	// RetryAfter is how long the agent was told to wait, or 0.
	RetryAfter time.Duration
	// Unstartable is for what another try cannot fix: no such program, no login, a bad key or model, no credit.
	Unstartable bool
	// OutOfQuota is for a rate limit, a usage limit or no credit, which another agent may not share.
	OutOfQuota bool
}

func (f *Failure) Error() string { return f.Why }

const (
	// tempFail is EX_TEMPFAIL, with which a command asks to be tried again.
	tempFail = 75
	// The shell exits with these for a file that it may not run, and with more for a signal.
	notExecutable, signalled = 126, 128
)

// failureOf says why a role that has ended failed, or returns nil if it did not.
func failureOf(job Job, result shell.Result, report agents.Report) error {
	f, agent := &Failure{Tail: result.Tail}, job.Config.Agent
	if agent == agents.ACP {
		return talkFailure(job, result, report)
	}
	switch {
	case result.Silent:
		f.Why, f.Transient = fmt.Sprintf("printed nothing for %s, and was stopped", job.Silence), report.Retrying
	case result.TimedOut:
		f.Why, f.Transient = fmt.Sprintf("timed out after %s, and was stopped", job.Timeout), report.Retrying
	case result.Missing:
		f.Why, f.Unstartable = "could not be started: "+cmp.Or(agent, "a program in its command")+" was not found on the PATH", true
	case result.Exit == notExecutable:
		f.Why, f.Unstartable = "could not be started: "+cmp.Or(agent, "a program in its command")+" is not executable", true
	case report.Problem != nil:
		p := problem(*report.Problem)
		f.Tail = cmp.Or(tail(p.Message), f.Tail)
		f.setCause(p.cause(result.Exit), p.otherCause())
		report.RetryAfter = cmp.Or(report.RetryAfter, p.wait(time.Now()))
	case agent != "" && !report.Began && result.Exit > 0 && result.Exit < signalled:
		// No model has spoken yet, so all that was printed is the program's own.
		f.setCause(problem{Message: result.Tail}.cause(result.Exit), cause{why: fmt.Sprintf("could not be started: %s exited with %d before it began a session", agent, result.Exit), unstartable: true})
	case result.Exit != 0 && (result.Exit != 1 || !report.Recovered):
		f.setCause(cause{}, cause{why: fmt.Sprintf("exited with %d", result.Exit), transient: result.Exit == tempFail, quota: result.Exit == tempFail})
	case !report.Finished:
		f.Why, f.Transient = "ended without a finished answer that flow could read", report.Began
	default:
		return nil
	}
	if f.Transient {
		f.RetryAfter = report.RetryAfter
	}
	return f
}

func (f *Failure) setCause(known, otherwise cause) {
	c := cmp.Or(known, otherwise)
	f.Why, f.Transient, f.Unstartable, f.OutOfQuota = c.why, c.transient, c.unstartable, c.quota
}
