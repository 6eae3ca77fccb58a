package engine

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/atomicfile"
	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// Work that made some checks pass proves one finish. Otherwise a step whose work is not committed yet, or was
// merged in after the claim, would prove every other step that has the same checks.

// A credit is the checkout as it was when some checks last proved a step there.
type credit struct {
	Step string `json:"step"`
	Head string `json:"head"`
	Tree string `json:"tree"`
}

func (e *Engine) creditPath(step *plan.Step) string {
	return filepath.Join(e.storePath("proved"), revision.Sum(checks.ToJSON(step.Checks)).String()[:16]+".json")
}

// recordCredit ignores errors: git's folder may be read-only, and the finish stands without it.
func (e *Engine) recordCredit(ctx context.Context, step *plan.Step, repo *git.Repo) {
	if tree, err := repo.CheckoutTree(ctx); err == nil && os.MkdirAll(e.storePath("proved"), 0o777) == nil {
		_ = atomicfile.Write(e.creditPath(step), checks.ToJSON(credit{step.ID, repo.Head, tree}))
	}
}

// leaveOutCredited moves the work's base to the last finish since then that had the same checks, if there is one.
func (e *Engine) leaveOutCredited(ctx context.Context, step *plan.Step, w *ownWork) (moved bool, err error) {
	var last credit
	data, _ := atomicfile.Read(e.creditPath(step))
	if json.Unmarshal(data, &last) != nil || w.plan.Step(last.Step) == nil || w.plan.Step(last.Step).Status != plan.MarkedDone {
		last = credit{}
	}
	if commit := w.lastFinishCommitted(ctx, step, last.Step); commit != "" {
		if w.change, err = w.changedSince(ctx, commit); err != nil {
			return false, err
		}
		w.base, moved = commit, true
	}
	if last.Step == "" {
		return moved, nil
	}
	if fork, _ := w.repo.MergeBase(ctx, w.base, last.Head); fork != w.base {
		return moved, nil // the base is newer
	}
	tree, err := w.repo.CheckoutTree(ctx)
	if err != nil {
		return moved, ctx.Err()
	}
	deltas, err := w.repo.Between(ctx, last.Tree, tree)
	if err != nil { // git has pruned the tree
		return moved, ctx.Err()
	}
	changes := make([]git.Change, len(deltas))
	for i, d := range deltas {
		if changes[i] = (git.Change{Path: d.Path, Status: 'M'}); !d.Old.Exists() {
			changes[i].Status = 'A'
		} else if !d.New.Exists() {
			changes[i].Status = 'D'
		}
	}
	w.base, w.change = last.Tree, w.describe(changes)
	return true, nil
}

// lastFinishCommitted returns the newest commit since the base that brought in the proof of a step with the same checks, or "".
func (w ownWork) lastFinishCommitted(ctx context.Context, step *plan.Step, except string) string {
	if w.base == w.repo.Head {
		return ""
	}
	deltas, _ := w.repo.Between(ctx, w.base, w.repo.Head)
	changed := map[string]bool{}
	for _, d := range deltas {
		changed[d.Path] = true
	}
	var paths, times []string
	for _, other := range w.plan.Steps {
		if path := w.repo.Prefix + other.Path; changed[path] && other.ID != except && other.Status == plan.MarkedDone &&
			other.Grade() == plan.GradeProven && slices.Equal(other.Checks, step.Checks) {
			paths, times = append(paths, path), append(times, other.Proof.At)
		}
	}
	if paths == nil {
		return ""
	}
	return w.repo.LastToAdd(ctx, w.base, times, paths)
}
