package engine

import (
	"context"
	"errors"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// ImproveOptions say who is to improve a document, and how.
type ImproveOptions struct {
	// Role is one of the policy's roles; by default, the first of the review panel.
	Role string
	// Wish is what the caller would like changed. It may be empty.
	Wish string
}

// Improve has a role rewrite one file of the plan, and keeps the result as that role's draft, which
// needs approval as any agent's does. A save made meanwhile is kept: the draft is then stale.
func (e *Engine) Improve(ctx context.Context, file string, opts ImproveOptions) (*Draft, error) {
	if err := e.mustWrite(); err != nil {
		return nil, err
	}
	var job improvement
	if err := e.viewRecorded(ctx, func(tx *planTx) error { return job.prepare(tx, file, opts) }); err != nil {
		return nil, err
	}
	answer, err := role.Rewrite(ctx, job.role, role.Place{Work: e.workDir(), Plan: e.dir}, job.packet)
	if failed, ok := errors.AsType[*role.Failure](err); ok {
		return nil, fault.New(fault.Invalid, fault.RoleFailed, saidOr(failed.Tail, "try again, or ask another role"), "the role %s %s", job.role.Name, failed.Why)
	} else if err != nil {
		return nil, fault.Wrap(err)
	}
	text := strings.TrimRight(plainText(answer.Text), "\n") + job.was[len(strings.TrimRight(job.was, "\n")):]
	if text == job.was {
		return nil, fault.New(fault.Invalid, fault.NoChange, saidOr(answer.Reason, "say what you would like changed"), "the role %s left %s as it is", job.role.Name, job.file)
	}
	author := e.As(Actor{Name: job.role.Name, Agent: true})
	return author.writeDraft(ctx, func(tx *planTx) (*draft, error) {
		d, base, err := tx.startProposal(Proposal{Base: job.base, Message: strings.TrimSpace("improve " + job.file + "\n\n" + answer.Reason)})
		if err != nil {
			return nil, err
		}
		// The caller counts as an author, or an agent could dictate a change and then approve it as someone else's.
		if e.actor.Agent && !d.by(e.actor) {
			d.Authors = append(d.Authors, e.actor)
		}
		if _, err := (&edit{planTx: tx, draft: d, base: base}).rewrite(job.file, job.was, text, nil); err != nil {
			return nil, err
		}
		if _, err := tx.validate(d, base); err != nil {
			return nil, err
		}
		return d, tx.save(d)
	})
}

// An improvement is what a role is asked to rewrite, as it was when the role was started.
type improvement struct {
	file, was, base string
	role            plan.RoleConfig
	packet          role.Packet
}

func (job *improvement) prepare(tx *planTx, file string, opts ImproveOptions) error {
	job.file, job.base = pathAsInPlan(tx.plan, file), tx.revision
	data, err := tx.current().read(job.file)
	switch {
	case err != nil:
		return err
	case data == nil:
		return fault.New(fault.Usage, fault.NoFile, "commit it first, if it is new", "%q is not a file of the plan", file)
	case len(data) > panel.MaxRewrite:
		return fault.New(fault.Invalid, fault.TooLarge, "split it, or edit it yourself", "%s is larger than the limit of 64 KiB for a role to rewrite", job.file)
	}
	var names []string
	if opts.Role != "" {
		names = []string{opts.Role}
	}
	roles, err := tx.panelRoles(names)
	if err != nil {
		return err
	}
	job.role, job.was, job.packet.Task = roles[0], plainText(markdown.Decode(data)), panel.RewriteTask
	if wish := strings.TrimSpace(opts.Wish); wish != "" {
		job.packet.Task += "\n\nWhoever asked for this wishes: " + wish
	}
	err = tx.addBackground(&job.packet)
	job.packet.Add("The document's path", job.file)
	job.packet.Add("The document", job.was)
	return err
}

// saidOr makes a role's own words the hint, if it gave any.
func saidOr(said string, otherwise phrase.Text) phrase.Text {
	if said == "" {
		return otherwise
	}
	return phrase.Of("%s", said)
}
