package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/internal/role"
	"github.com/flow/flow/flow/internal/secrets"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// finishedCode is the checkout as it was when an agent finished a step there, kept for the reviewer of that finish.
type finishedCode struct {
	Step string `json:"step"`
	// Base is the commit that the work started from, and Tree the files without any change to the plan.
	Base string `json:"base"`
	Tree string `json:"tree,omitempty"`
	// Sum names the change alone, so that fixed code is a new draft to its reviewer, and the same code is not.
	Sum string `json:"sum,omitempty"`
	// Problem says why there is no Tree.
	Problem string        `json:"problem,omitempty"`
	Log     string        `json:"log,omitempty"`
	Said    plan.HandOver `json:"said,omitzero"`
}

// codeFolder has a folder of git objects for each open draft with code. An agent's sandbox may not let it write git's own.
const codeFolder = "code"

// codeToReview stores the caller's work, unless no review can come of this finish. A run has its work reviewed before.
func (tx *planTx) codeToReview(draft string, j *checks.Job, log string) *finishedCode {
	policies, _ := tx.policies()
	reviewed := !j.Step.Checked() || j.Step.Proof != nil || j.Evidence.On(j.Step).FallsShort(tx.plan.LeastGrade(j.Step)) ||
		slices.ContainsFunc(policies, func(p plan.Policy) bool { return p.ReviewDone })
	if !reviewed || !tx.actor.Agent || tx.recent != nil {
		return nil
	}
	repo, _ := tx.repo()
	if repo == nil || repo.Head == "" {
		return nil
	}
	c := &finishedCode{Step: j.Step.ID, Base: tx.workBase(repo, j.Step.ID), Log: log, Said: j.HandOver}
	if err := tx.storeCode(draft, c); err != nil {
		c.Problem = err.Error()
	}
	return c
}

// codeRepo returns the repository with a draft's code in it, or nil.
func (tx *planTx) codeRepo(draft string) *git.Repo {
	repo, _ := tx.repo()
	if repo == nil {
		return nil
	}
	return repo.WritingTo(filepath.Join(tx.storePath(codeFolder), draft))
}

// storeCode also removes the code of drafts that have been closed since the last finish.
func (tx *planTx) storeCode(draft string, c *finishedCode) error {
	dir, err := tx.store.Dir(codeFolder)
	if err != nil {
		return err
	}
	kept, _ := os.ReadDir(dir)
	open, err := tx.history.List(openFolder)
	for _, old := range kept {
		if err == nil && !slices.Contains(open, old.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, old.Name()))
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, draft), 0o777); err != nil {
		return err
	}
	repo := tx.codeRepo(draft)
	tree, err := repo.CheckoutTree(tx.ctx)
	if err != nil {
		return err
	}
	deltas, err := repo.Between(tx.ctx, c.Base, tree)
	if err != nil {
		return err
	}
	undo, change := map[string]git.Blob{}, ""
	for _, d := range deltas {
		if file, inside := strings.CutPrefix(d.Path, repo.Prefix); inside && IsPlanFile(tx.plan, file) {
			undo[d.Path] = d.Old
		} else {
			change += fmt.Sprintln(d.Path, d.New)
		}
	}
	c.Sum = words.ShortSum(change)
	c.Tree, err = repo.Amend(tx.ctx, tree, undo)
	return err
}

// diff returns the change, or why it cannot be shown.
func (c *finishedCode) diff(ctx context.Context, repo *git.Repo) (change panel.Change, problem string) {
	if c.Problem != "" {
		return change, c.Problem
	} else if repo == nil {
		return change, "there is no git repository here"
	}
	change, err := panel.ReadChange(ctx, repo, c.Base, c.Tree)
	if err != nil {
		return panel.Change{}, "it is no longer stored"
	} else if len(change.Diff) > panel.MaxDiff {
		return panel.Change{}, "the change is larger than the limit of 1 MiB"
	}
	change.Diff = secrets.Own().Mask(change.Diff)
	return change, ""
}

// showCode gives a review the code that its draft finishes.
func (tx *planTx) showCode(review *Review, d *draft) {
	if d.Code == nil || !d.open() {
		return
	}
	change, problem := d.Code.diff(tx.ctx, tx.codeRepo(d.ID))
	if review.Code = change.Diff; problem != "" {
		review.Notes = append(slices.Clip(review.Notes), "its code cannot be shown: "+problem)
	} else if change.LeftOut != nil {
		review.Notes = append(slices.Clip(review.Notes), "generated files are left out of its code: "+change.Names())
	}
}

// addCode gives a role the code that a draft finishes. Where the policy has each finish reviewed, none is approved unread.
func (tx *planTx) addCode(packet *role.Packet, d *draft, readers []plan.RoleConfig) error {
	c := d.Code
	if c == nil || tx.plan.Step(c.Step) == nil {
		return nil
	}
	repo := tx.codeRepo(d.ID)
	change, problem := c.diff(tx.ctx, repo)
	if problem != "" && tx.plan.Policy().ReviewDone {
		return fault.New(fault.Invalid, fault.TooLarge, phrase.Of("have git ignore what is generated or downloaded, and run `{flow done %s}` again; or ask a person to review it", c.Step),
			"the code of draft %s cannot be shown to a role: %s", d.ID, problem)
	} else if problem != "" {
		packet.Add("The change", "It cannot be shown: "+problem)
		return nil
	}
	deltas, err := repo.Between(tx.ctx, c.Base, c.Tree)
	if err != nil {
		return err
	}
	packet.Task += "\n\n" + panel.FinishTask
	code := panel.Code{Repo: repo, Tree: c.Tree, Prefix: tx.workPrefix(repo), Deltas: deltas, Change: change, Step: tx.plan.Step(c.Step), Said: c.Said}
	if change.LeftOut != nil {
		packet.Folder = repo.Top
	}
	if c.Log != "" {
		code.CheckOutput = checks.LogEnds(tx.logPath(filepath.Base(c.Log)))
	}
	return code.AddTo(tx.ctx, packet, readers)
}
