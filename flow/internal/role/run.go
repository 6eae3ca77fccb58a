package role

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/shell"
)

// run starts a role and follows its output to the end.
func run(ctx context.Context, job Job, how launch, read reader, limit int) (report, error) {
	config, out := job.Config, &stream{read: read, watch: job.Watch}
	command := shell.Command{
		Line: config.Run, Dir: job.At.Work, Stdin: strings.NewReader(job.Prompt), Timeout: job.Timeout, Silence: job.Silence,
		Unset: markerNames(), Output: &capped{to: job.At.Transcript, left: limit}, Stdout: out,
	}
	if config.Agent != "" {
		scratch, err := how.prepare(&command, config.Model)
		defer os.RemoveAll(scratch)
		if err != nil {
			return report{}, &Failure{Why: "could not be started", Tail: err.Error(), Unstartable: true}
		}
	}
	own := []string{"FLOW_AGENT=" + config.Name, "FLOW_ROLE=" + config.Name, "FLOW_MODEL=" + config.Model, "FLOW_PLAN=" + job.At.Plan}
	command.Env = slices.Concat(own, command.Env, job.At.Env)

	got, err := shell.Run(ctx, command)
	if last := out.Close(); err == nil {
		err = last
	}
	out.tail = got.Tail
	switch {
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, errFlood):
		err = &Failure{Why: fmt.Sprintf("printed more than the limit of %d MiB, and was stopped", limit>>20)}
	case errors.Is(err, errSpent):
		err = &Failure{Why: "used more than its budget, and was stopped", Tail: got.Tail}
	case err != nil:
		err = &Failure{Why: "could not be run", Tail: err.Error()}
	default:
		err = failureOf(job, got, out.report)
	}
	return out.report, err
}

var errFlood = errors.New("too much output")

// A capped writer fails once it has been given too much, which stops the command.
type capped struct {
	to   io.Writer // may be nil
	left int
}

func (c *capped) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		return 0, errFlood
	}
	if c.to == nil {
		return len(p), nil
	}
	return c.to.Write(p)
}
