package dispatch

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/shell"
	"github.com/flow/flow/flow/phrase"
)

// deliverTimeout leaves time for a push with a slow hook.
const deliverTimeout = 15 * time.Minute

// deliver runs the policy's command for the end of a run, and returns how the run has ended after that.
func (l *loop) deliver(ctx context.Context, ending error) error {
	line, err := l.deliverCommand(context.WithoutCancel(ctx))
	log := ""
	if err == nil && line != "" {
		log, err = l.runDeliver(ctx, line, ending)
	}
	if err != nil && ctx.Err() == nil {
		l.record(journal.Record{Kind: journal.Delivery, Text: err.Error(), Log: log})
	}
	if err == nil || ending == nil || ctx.Err() != nil {
		return cmp.Or(err, ending)
	}
	first := fault.As(ending)
	return fault.Reword(first, first.Wording.Hint, "%s; also, %s", first.Wording.Message, fault.As(err).Wording.Message)
}

// deliverCommand refuses a command that a person has not confirmed. Nor is the old one run, which they may have meant to take out.
func (l *loop) deliverCommand(ctx context.Context) (line string, err error) {
	line = l.policy.Load().Run.Deliver
	err = l.agent.View(ctx, func(v *engine.View) error {
		policies, err := v.Policies()
		if err != nil {
			return err
		}
		if line = policies[len(policies)-1].Run.Deliver; line != policies[0].Run.Deliver {
			return fault.New(fault.NotAllowed, fault.Unconfirmed, "if the edit is yours, commit it to git or run `{flow confirm}`; if not, undo it", "nothing was delivered, since a hand edit of run.deliver is unconfirmed")
		}
		return nil
	})
	if line == "" && fault.CodeOf(err) != fault.Unconfirmed {
		return "", nil // a plan that cannot be read has ended the run already
	}
	return line, err
}

// runDeliver returns the path of the command's log.
func (l *loop) runDeliver(ctx context.Context, line string, ending error) (string, error) {
	event, text := l.describeEnding(ending)
	report, err := l.writeReport(ctx, text)
	if err != nil {
		return "", err
	}
	log, path, err := l.openLog("", "deliver")
	if err != nil {
		return "", err
	}
	defer log.Close()
	branch := ""
	if name, isBranch := strings.CutPrefix(l.checkout.Branch, "refs/heads/"); isBranch {
		branch = name
	}
	got, err := shell.Run(ctx, shell.Command{Line: line, Dir: l.agent.ProjectDir(), Timeout: deliverTimeout, Output: log,
		Env: append(l.eventVariables(event, text), "FLOW_REPORT="+report, "FLOW_BRANCH="+branch)})
	tail := strings.TrimSpace(got.Tail)
	said := cmp.Or(oneLine(tail[strings.LastIndexByte(tail, '\n')+1:]), "it printed nothing")
	problem := phrase.Of("exited with %d: %s", got.Exit, said)
	switch {
	case ctx.Err() != nil:
		return path, ctx.Err()
	case err != nil:
		problem = phrase.Of("failed: %v", err)
	case got.TimedOut:
		problem = phrase.Of("took more than %s", deliverTimeout.String())
	case got.Exit == 0:
		l.record(journal.Record{Kind: journal.Delivery, Text: "the deliver command succeeded: " + said, Log: path})
		return path, nil
	}
	return path, fault.New(fault.Invalid, fault.DeliverFailed, phrase.Of("fix that, and `{flow run}` delivers again; the output is in %s", path), "the deliver command %s", problem)
}

// writeReport writes the report as it will be once the run has ended, and returns the file's path.
func (l *loop) writeReport(ctx context.Context, ending string) (string, error) {
	records, err := journal.Read(l.agent.JournalPath())
	if err != nil {
		return "", err
	}
	a, err := accountIn(ctx, l.agent, append(records, journal.Record{Kind: journal.Ended, Text: ending}), period{})
	if err != nil {
		return "", err
	}
	a.Running, a.Branch = false, l.opts.Branch
	path := l.agent.RunPath("report.md")
	return path, os.WriteFile(path, []byte(a.Markdown()), 0o600)
}
