// Package role starts a configured role with a fresh context, to judge or to work, and reads what it reports.
//
// Whatever the plan or a draft says reaches the role on standard input or in a
// variable, and never as part of a shell line.
package role

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/plan"
)

const (
	defaultTimeout = 10 * time.Minute
	maxAnswer      = agents.MaxAnswer
)

// Usage is what a role says that it used.
type Usage = agents.Usage

// A Place is where a role is started.
type Place struct {
	Work       string // where the plan's commands run
	Plan       string
	Env        []string  // added last
	Transcript io.Writer // gets both streams, without the middle if they are long; may be nil
	Launch     shell.Launcher
}

// A Job is one turn of a worker.
type Job struct {
	Config plan.RoleConfig
	At     Place
	// Task is what the role is started for, which it is told as FLOW_TASK: work, review, plan or judge.
	Task   string
	Prompt string // complete; it goes on standard input
	// Writable are the folders besides At.Work that a sandboxed agent must be able to write.
	Writable []string
	// USD is what is left of its budget, for an agent that can keep to one itself; 0 for none.
	USD float64
	// Silence is how long it may print nothing. For both, 0 is no limit.
	Timeout, Silence time.Duration
	// Watch, if not nil, is given the usage so far whenever that grows. False stops the worker, with a *Failure.
	Watch func(Usage) bool
}

// An Outcome is what a worker said last, and what it used.
type Outcome struct {
	Text  string
	Usage Usage
}

// Work starts a role with the tools to change At.Work, and waits for it to end. The error is
// a *Failure, or that of ctx. The usage is valid with an error too.
func Work(ctx context.Context, job Job) (Outcome, error) {
	driver := newDriver(job.Config.Agent)
	got, err := run(ctx, job, driver.Worker(agents.Workplace{Env: job.env(), Writable: job.Writable, UsesProduct: job.Task == "judge", USD: job.USD}), driver.Reader)
	return Outcome{Text: lastBytes(strings.TrimSpace(got.Text), maxAnswer), Usage: got.Usage}, err
}

// Ask starts a role that is only to answer, and returns its choice. Anything short of a clean exit and
// a readable answer is a *Failure, or the error of ctx.
func Ask(ctx context.Context, config plan.RoleConfig, at Place, packet Packet) (Answer, error) {
	driver := newDriver(config.Agent)
	launch := driver.Reviewer
	if packet.Folder != "" && driver.Inspector != nil {
		launch = driver.Inspector(packet.Folder)
		if driver.ReadsOwnFolder {
			launch.Fill = func(folder string) error { return packet.Copy.To(ctx, folder) }
			packet.Folder = packet.Copy.Described
		}
	}
	job := Job{Config: config, At: at, Task: "review", Prompt: packet.text(config), Timeout: cmp.Or(config.Timeout, defaultTimeout)}
	got, err := run(ctx, job, launch, driver.Reader)
	if err != nil {
		return Answer{Usage: got.Usage}, err
	}
	answer, err := packet.read(got.Text)
	if answer.Usage = got.Usage; err != nil {
		return answer, &Failure{Why: err.Error(), Tail: tail(cmp.Or(strings.TrimSpace(got.Text), got.tail))}
	}
	return answer, nil
}

func tail(text string) string { return lastBytes(text, 1<<10) }

func lastBytes(text string, most int) string {
	return strings.ToValidUTF8(text[max(len(text)-most, 0):], "")
}
