package web

import (
	"slices"
	"strconv"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func (r *request) inbox() (any, error) {
	drafts, err := r.engine.Drafts(r.Context())
	if err != nil {
		return nil, err
	}
	questions, err := r.engine.Entries(r.Context(), flow.EntryFilter{Kind: plan.Question})
	if err != nil {
		return nil, err
	}
	edits, err := r.engine.HandEdits(r.Context())
	if err != nil {
		return nil, err
	}
	unconfirmed := []plan.Diagnostic{}
	for _, effect := range edits.Effects {
		at := plan.Pos{Line: max(effect.Line, 1), Column: max(effect.Column, 1)}
		unconfirmed = append(unconfirmed, plan.Diagnostic{Severity: plan.Warning, Code: "unconfirmed", File: effect.File, Pos: at, Message: effect.Text})
	}
	return map[string]any{
		"revision": edits.Revision, "drafts": drafts,
		"questions":   slices.DeleteFunc(append([]flow.Entry{}, questions...), func(e flow.Entry) bool { return e.State != "open" }),
		"unconfirmed": unconfirmed, "digest": edits.Digest,
	}, nil
}

func (r *request) improve() (any, error) {
	return r.engine.Improve(r.Context(), r.body.Path, flow.ImproveOptions{Role: r.body.Role, Wish: r.body.Text})
}

func (r *request) review() (any, error) { return r.engine.Review(r.Context(), r.PathValue("draft")) }

func (r *request) history() (any, error) {
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	return r.engine.Log(r.Context(), limit)
}

func (r *request) diff() (any, error) {
	return r.engine.Diff(r.Context(), r.FormValue("from"), r.FormValue("to"))
}

func (r *request) account() (any, error) { return r.engine.Account(r.Context()) }

func (r *request) log() (any, error) { return r.engine.ReadLog(r.FormValue("path")) }

func (r *request) propose() (any, error) {
	return r.engine.Propose(r.Context(), flow.Proposal{Message: r.body.Message, Base: r.body.Base, Amend: r.body.Draft, Edits: r.body.Edits})
}

func (r *request) decide() (any, error) {
	ctx, id, action := r.Context(), r.PathValue("draft"), r.PathValue("action")
	verdict := flow.ReviewOptions{Message: r.body.Message, Seen: r.body.Seen, Commit: r.body.Commit}
	if (action == "approve" || action == "reject") && verdict.Seen == "" {
		return nil, usage("usage", "send the draft's digest as seen", "a verdict must say which version of the draft it is on")
	}
	switch action {
	case "approve":
		return r.engine.Approve(ctx, id, verdict)
	case "reject":
		return r.engine.Reject(ctx, id, verdict)
	case "review":
		return r.engine.RunReview(ctx, id, flow.RunOptions{Seen: r.body.Seen})
	case "commit":
		return r.engine.Commit(ctx, id, flow.CommitOptions{Overrule: r.body.Overrule, Seen: r.body.Seen})
	case "rebase":
		return r.engine.RebaseWith(ctx, id, flow.RebaseOptions{Seen: r.body.Seen, Choices: r.body.Edits})
	case "discard":
		return r.engine.DiscardWith(ctx, id, flow.DiscardOptions{Seen: r.body.Seen, Message: r.body.Message, Undo: r.body.Undo})
	}
	return nil, usage("usage", "use approve, reject, review, commit, rebase or discard", "%q is not something to do with a draft", action)
}

func (r *request) answer() (any, error) {
	return r.engine.Answer(r.Context(), r.body.Entry, r.body.Text)
}

func (r *request) confirm() (any, error) {
	return r.engine.ConfirmSeen(r.Context(), r.body.Seen)
}

func (r *request) revert() (any, error) {
	return r.engine.RevertSeen(r.Context(), r.body.Revision, r.body.Seen)
}

// handEdit shows, keeps or takes back the hand edits of one file.
func (r *request) handEdit() (any, error) {
	return r.engine.ConfirmFiles(r.Context(), flow.ConfirmOptions{Paths: []string{r.body.Path}, Undo: r.body.Undo, Seen: r.body.Seen, DryRun: r.body.Seen == ""})
}

// takeBack shows a revert, or makes the one that was seen.
func (r *request) takeBack() (any, error) {
	return r.engine.RevertWith(r.Context(), r.body.Revision, flow.RevertOptions{Parent: r.body.Parent, Path: r.body.Path, Seen: r.body.Seen, DryRun: r.body.Seen == ""})
}
