package flow

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/flow/flow/flow/internal/role"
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

const improveTask = `Improve one document of the plan of a software project, so that whoever works from it knows exactly what to do and when it is done.
Keep its meaning, its language and its form. Narrow no goal, weaken no check, tick no box, and leave status, output and proof as they are.`

// maxImproved is about all that a model will write out in one answer.
const maxImproved = 64 << 10

// Improve has a role rewrite one file of the plan, and keeps the result as that role's draft, which
// needs approval as any agent's does. A save made meanwhile is kept: the draft is then stale.
func (e *Engine) Improve(ctx context.Context, file string, opts ImproveOptions) (*Draft, error) {
	var job improvement
	if err := e.look(ctx, func(s *scene) error { return job.prepare(s, file, opts) }); err != nil {
		return nil, err
	}
	answer, err := role.Rewrite(ctx, job.role, role.Place{Work: e.workDir(), Plan: e.dir}, job.packet)
	if failed, ok := errors.AsType[*role.Failure](err); ok {
		return nil, refuse(Invalid, "role-failed", cmp.Or(failed.Tail, "try again, or ask another role"), "the role %s %s", job.role.Name, failed.Why)
	} else if err != nil {
		return nil, typed(err)
	}
	text := strings.TrimRight(typable(answer.Text), "\n") + job.was[len(strings.TrimRight(job.was, "\n")):]
	if text == job.was {
		return nil, refuse(Invalid, "no-change", cmp.Or(answer.Reason, "say what you would like changed"), "the role %s left %s as it is", job.role.Name, job.file)
	}
	author := &Engine{dir: e.dir, store: e.store, actor: Actor{Name: job.role.Name, Agent: true}}
	return author.writeDraft(ctx, func(s *scene) (*draft, error) {
		d, base, err := s.startProposal(Proposal{Base: job.base, Message: strings.TrimSpace("improve " + job.file + "\n\n" + answer.Reason)})
		if err != nil {
			return nil, err
		}
		// Or an agent could dictate a change, and then approve it as someone else's.
		if e.actor.Agent && !d.by(e.actor) {
			d.Authors = append(d.Authors, e.actor)
		}
		if err := (&edit{scene: s, draft: d, base: base}).rewrite(job.file, job.was, text); err != nil {
			return nil, err
		}
		if _, err := s.judge(d, base); err != nil {
			return nil, err
		}
		return d, s.save(d)
	})
}

// An improvement is what a role is asked to rewrite, as it was when the role was started.
type improvement struct {
	file, was, base string
	role            plan.RoleConfig
	packet          role.Packet
}

func (job *improvement) prepare(s *scene, file string, opts ImproveOptions) error {
	job.file, job.base = spelledIn(s.plan, file), s.revision
	data, err := s.current().read(job.file)
	switch {
	case err != nil:
		return err
	case data == nil:
		return refuse(Usage, "no-file", "commit it first, if it is new", "%q is not a file of the plan", file)
	case len(data) > maxImproved:
		return refuse(Invalid, "too-large", "split it, or edit it yourself", "%s is larger than the limit of 64 KiB for a role to rewrite", job.file)
	}
	var names []string
	if opts.Role != "" {
		names = []string{opts.Role}
	}
	roles, err := s.panel(names)
	if err != nil {
		return err
	}
	job.role, job.was, job.packet.Task = roles[0], typable(markdown.Decode(data)), improveTask
	if wish := strings.TrimSpace(opts.Wish); wish != "" {
		job.packet.Task += "\n\nWhoever asked for this wishes: " + wish
	}
	err = s.addBackground(&job.packet)
	job.packet.Add("The document's path", job.file)
	job.packet.Add("The document", job.was)
	return err
}
