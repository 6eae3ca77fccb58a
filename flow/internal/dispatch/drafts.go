package dispatch

import (
	"context"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

func draftKey(id string) string { return "draft/" + id }

// draftTasks are for the drafts of the run and of its workers: to have them reviewed, or to commit them once approved.
func (l *loop) draftTasks(drafts []engine.OpenDraft, policy plan.Policy) (tasks []*task) {
	for _, draft := range drafts {
		ours := slices.ContainsFunc(draft.Authors, func(a engine.Actor) bool { return a.Agent && (a.Name == engine.RunName || policy.Role(a.Name) != nil) })
		// The planner's become one draft when its turn ends.
		ours = ours && (l.running[plannerKey] == nil || !strings.EqualFold(draft.Authors[0].Name, policy.Run.Planner))
		if !ours || draft.Invalid || l.running[draftKey(draft.ID)] != nil || len(l.running)+len(tasks) >= l.opts.Jobs {
			continue
		}
		reviewable := draft.State == engine.DraftPending && draft.Class != plan.ProtectedClass && policy.Panel() != nil && !policy.PersonOnly
		if !l.tried[draft.Version] && (reviewable || draft.State == engine.DraftApproved) {
			t := &task{run: l.run, key: draftKey(draft.ID), engine: l.agent, draft: draft.ID, version: draft.Version, approved: !reviewable}
			for _, author := range draft.Authors {
				t.authors = append(t.authors, author.Name)
			}
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (t *task) reviewOrCommit(ctx context.Context) {
	var d *engine.Draft
	var err error
	if t.approved {
		d, err = t.engine.Commit(ctx, t.draft, engine.CommitOptions{Rebase: true})
	} else {
		t.record(journal.Record{Kind: journal.Note, Text: "draft " + t.draft + " goes to review"})
		d, err = t.engine.Asking(t.metered("", nil, t.authors...)).RunReview(ctx, t.draft, engine.RunOptions{Commit: true})
	}
	if err != nil {
		t.record(journal.Record{Kind: journal.Note, Text: err.Error()})
		return
	}
	t.record(journal.Record{Kind: journal.Note, Text: "draft " + d.ID + " is committed: " + words.Summary(d.Message)})
	for _, e := range d.Effects {
		if e.Finishes {
			t.record(journal.Record{Kind: journal.Finished, Step: e.Step})
		}
	}
}
