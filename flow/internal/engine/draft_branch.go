package engine

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
)

// Drafts are kept beside the plan and not in git, so they stay in place when another branch is checked out.

// loadBranch returns the name of the branch that is checked out, or "" if there is none.
func (tx *planTx) loadBranch() string {
	repo, _ := tx.repo()
	if repo == nil {
		return ""
	}
	_, ref, _ := tx.recent.Tip(tx.ctx, repo) // it fails before the first commit
	if name, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
		return name
	}
	return ""
}

// madeElsewhere reports whether an open draft was made on another branch than the one that is checked out.
func (tx *planTx) madeElsewhere(d *draft) bool {
	return d.open() && d.Branch != "" && tx.branch() != "" && tx.branch() != d.Branch
}

// headCommit returns the commit that is checked out, or "".
func (tx *planTx) headCommit() string {
	repo, _ := tx.repo()
	if repo == nil {
		return ""
	}
	commit, _, _ := tx.recent.Tip(tx.ctx, repo)
	return commit
}

// belongsElsewhere is madeElsewhere for a branch with commits that are not here, on which the draft may rest.
// A draft follows its branch into one that was started from it, or that it was merged into.
// A finish follows its code, since a branch may be renamed, deleted or squashed, and there may have been none.
func (tx *planTx) belongsElsewhere(d *draft) bool {
	repo, _ := tx.repo()
	movedFinish := repo != nil && d.open() && d.Head != "" && (tx.branch() != d.Branch || d.Branch == "" && tx.headCommit() != d.Head)
	if !movedFinish && !tx.madeElsewhere(d) {
		return false
	}
	var tip, fork string
	if d.Branch != "" {
		if tip, _ = repo.Resolve(tx.ctx, "refs/heads/"+d.Branch); tip != "" {
			fork, _ = repo.MergeBase(tx.ctx, tip, tx.headCommit())
		}
	}
	// What the branch has made of the code since is as good here as it was there.
	if mergedLater := tip != "" && fork == tip && tip != d.Head; movedFinish && !mergedLater {
		if work, missing := tx.findFinishedCode(d); work || missing {
			return missing
		}
	}
	return fork != tip
}

// mustBelongHere keeps a draft out of another branch's plan, until someone asks for that by name.
func (tx *planTx) mustBelongHere(d *draft) error {
	if !tx.belongsElsewhere(d) {
		return nil
	}
	if len(d.Finished) > 0 {
		there := cmp.Or(d.Branch, ShortCommit(d.Head))
		return fault.New(fault.Conflict, fault.OtherBranch,
			phrase.Of("nothing was written; its checks ran on the code of %s, so switch back or merge that first, or run `{flow done %s}` here", there, d.Finished[len(d.Finished)-1]),
			"draft %s was made on %s, and what is checked out lacks some of that work", d.ID, there)
	}
	return fault.New(fault.Conflict, fault.OtherBranch, phrase.Of("nothing was written; switch back to %s, or bring the draft here with `{flow rebase %s}`", d.Branch, d.ID),
		"draft %s was made on the branch %s, and %s is checked out", d.ID, d.Branch, tx.branch())
}

// bringHere makes a draft this branch's. A finish stays with the code that its checks ran on.
func (tx *planTx) bringHere(d *draft) error {
	if !tx.madeElsewhere(d) {
		return nil
	}
	if len(d.Finished) > 0 {
		if err := tx.mustBelongHere(d); err != nil {
			return err
		}
	}
	d.note("it was made on the branch %s, and brought to %s", d.Branch, tx.branch())
	d.Branch = tx.branch()
	return nil
}

// loadDraftsElsewhere returns the open drafts of this plan in the repository's other worktrees. It takes none of
// their locks, since each of those may be waiting for this one's. A draft is replaced whole, so it is never read half written.
func (tx *planTx) loadDraftsElsewhere() (drafts []*draft) {
	repo, _ := tx.repo()
	if repo == nil {
		return nil
	}
	for _, top := range otherWorktrees(repo) {
		other := scope{dir: resolved(filepath.Join(top, filepath.FromSlash(repo.Prefix)))}
		if other.dir == tx.dir {
			continue
		}
		folder := other.storePath("state/" + openFolder)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				continue
			}
			data, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
			if d := (&draft{elsewhere: other.dir}); json.Unmarshal(data, d) == nil && d.ID == entry.Name() && len(d.Authors) > 0 && d.open() {
				drafts = append(drafts, d)
			}
		}
	}
	return drafts
}
