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

// tempFail is EX_TEMPFAIL, with which a command asks to be tried again.
const tempFail = 75

// failureOf judges a role that flow did not stop for its output.
func failureOf(job Job, got shell.Result, said report) error {
	f := &Failure{Tail: got.Tail}
	switch {
	case got.Silent:
		f.Why = fmt.Sprintf("printed nothing for %s, and was stopped", job.Silence)
	case got.TimedOut:
		f.Why = fmt.Sprintf("timed out after %s, and was stopped", job.Timeout)
	case got.Missing:
		f.Why, f.Unstartable = "could not be started: "+cmp.Or(job.Config.Agent, "a program that it names")+" was not found on the PATH", true
	case got.Exit != 0:
		f.Why, f.Transient = fmt.Sprintf("exited with %d", got.Exit), got.Exit == tempFail
	case said.problem != "":
		f.Why = "reported an error"
	case !said.finished:
		f.Why = "printed no finished answer in the form that flow knows for this agent"
	default:
		return nil
	}
	return f
}
