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

	"github.com/flow/flow/flow/internal/agents"
	"github.com/flow/flow/flow/internal/secrets"
	"github.com/flow/flow/flow/internal/shell"
)

// An output is what a role printed, with secrets masked.
type output struct {
	agents.Report
	tail string // the end of both streams
	// unmasked is the Text for a document, in which a secret that is also a common word must stay.
	unmasked string
}

// run starts a role and follows its output to the end.
func run(ctx context.Context, job Job, launch agents.Launch, reader agents.Reader) (output, error) {
	limit := job.outputLimit()
	if launch.Prompt != nil {
		job.Prompt = launch.Prompt(job.Prompt)
	}
	config, out := job.Config, &stream{reader: reader, maxLine: maxLine, watch: job.Watch}
	log := &transcript{to: cmp.Or(job.At.Transcript, io.Discard), limit: limit, noise: launch.NoisePrefix}
	command := shell.Command{
		Line: config.Run, Dir: job.At.Work, Stdin: strings.NewReader(job.Prompt), Timeout: job.Timeout, Silence: job.Silence,
		Unset: agents.Variables(), Output: log, Stdout: out, NoDaemons: true,
	}
	if config.Agent != "" {
		scratch, err := prepare(&command, launch, config.Model)
		defer os.RemoveAll(scratch)
		if err != nil {
			return output{}, cmp.Or[error](ctx.Err(), &Failure{Why: "could not be started", Tail: err.Error(), Unstartable: true})
		}
	}
	command.Env = slices.Concat(command.Env, job.env())

	start := job.At.Launch
	if talker, ok := reader.(agents.Talker); ok {
		out.maxLine = agents.MaxMessage
		start = func(ctx context.Context, c shell.Command) (shell.Result, error) { return talk(ctx, job, c, talker) }
	}
	result, err := start.Run(ctx, command)
	err = cmp.Or(err, out.Close(), log.Close())
	hidden, whole := secrets.Own(), out.Text
	if out.Text = hidden.Mask(whole); out.Problem != nil {
		out.Problem.Message = hidden.Mask(out.Problem.Message)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, errTooMuchOutput):
		err = &Failure{Why: fmt.Sprintf("printed more than the limit of %d MiB, and was stopped", limit>>20)}
	case errors.Is(err, errOverBudget):
		err = &Failure{Why: "used more than its budget, and was stopped", Tail: result.Tail}
	case err != nil:
		err = &Failure{Why: "could not be run", Tail: err.Error()}
	default:
		err = failureOf(job, result, out.Report)
	}
	return output{out.Report, result.Tail, whole}, err
}

// outputLimit is the most that the role may print.
func (job Job) outputLimit() int {
	switch {
	case job.Config.Agent != "":
		return agents.MaxOutput
	case job.Task == "review":
		return 8 << 20
	}
	return 64 << 20
}

// env tells the role, and every flow that it starts, who it is and which plan it serves.
func (job Job) env() []string {
	config := job.Config
	return append([]string{
		"FLOW_AGENT=" + config.Name, "FLOW_ROLE=" + config.Name, "FLOW_MODEL=" + config.Model, "FLOW_PLAN=" + job.At.Plan,
		"FLOW_TASK=" + job.Task, "FLOW_WRITABLE=" + strings.Join(job.Writable, string(os.PathListSeparator)),
	}, job.At.Env...)
}
