package role

import (
	"cmp"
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
	log := &transcript{to: cmp.Or(job.At.Transcript, io.Discard), limit: limit, noise: how.noise}
	command := shell.Command{
		Line: config.Run, Dir: job.At.Work, Stdin: strings.NewReader(job.Prompt), Timeout: job.Timeout, Silence: job.Silence,
		Unset: markerNames(), Output: log, Stdout: out, NoDaemons: true,
	}
	if config.Agent != "" {
		scratch, err := how.prepare(&command, config.Model)
		defer os.RemoveAll(scratch)
		if err != nil {
			return report{}, &Failure{Why: "could not be started", Tail: err.Error(), Unstartable: true}
		}
	}
	command.Env = slices.Concat(command.Env, job.env())

	got, err := shell.Run(ctx, command)
	err = cmp.Or(err, out.Close(), log.Close())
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

// env tells the role, and every flow that it starts, who it is and which plan it serves.
func (job Job) env() []string {
	config := job.Config
	return append([]string{
		"FLOW_AGENT=" + config.Name, "FLOW_ROLE=" + config.Name, "FLOW_MODEL=" + config.Model, "FLOW_PLAN=" + job.At.Plan,
		"FLOW_WRITABLE=" + strings.Join(job.Writable, string(os.PathListSeparator)),
	}, job.At.Env...)
}
