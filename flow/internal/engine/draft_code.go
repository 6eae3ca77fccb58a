package engine

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/revision"
)

// findFinishedCode looks in the checkout for the code that a finish's checks ran on. work says whether that code had any
// change since the two parted. What git can no longer show is missing.
func (tx *planTx) findFinishedCode(d *draft) (work, missing bool) {
	repo, _ := tx.repo()
	checked, here := d.Head, tx.headCommit()
	fork, _ := repo.MergeBase(tx.ctx, checked, here)
	if fork == "" {
		return false, true
	}
	// This has what was not committed, too.
	if d.Code != nil && d.Code.Tree != "" {
		repo = tx.codeRepo(d.ID)
		tree, _ := repo.CheckoutTree(tx.ctx)
		checked, here = d.Code.Tree, cmp.Or(tree, here)
	}
	changes, err := repo.Between(tx.ctx, fork, checked)
	if err != nil {
		return false, true
	}
	before := map[string]git.Blob{}
	for _, c := range changes {
		if file := globs.Relative(repo.Prefix, c.Path); !IsPlanFile(tx.plan, file) && tx.ancestorOf(file) == "" {
			before[c.Path] = c.Old
		}
	}
	differences, err := repo.Between(tx.ctx, checked, here)
	return len(before) > 0, err != nil || slices.ContainsFunc(differences, func(now git.Delta) bool {
		old, changed := before[now.Path]
		return changed && !tx.hasChange(repo, old, now.Old, now.New)
	})
}

// hasChange reports whether a file has the change from one version to another, among others.
func (tx *planTx) hasChange(repo *git.Repo, from, to, file git.Blob) bool {
	if !from.Regular() || !to.Regular() || !file.Regular() {
		return false
	}
	texts, err := repo.Blobs(tx.ctx, []string{from.OID, to.OID, file.OID})
	if err != nil {
		return false
	}
	merged, conflicts := revision.Merge(texts[0], texts[1], texts[2])
	return conflicts == nil && bytes.Equal(merged, texts[2])
}
