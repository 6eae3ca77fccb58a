package engine

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/globs"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// loosenedSince lists what the project's plan has loosened since it parted from a git ref.
func (p *project) loosenedSince(ref string, staged bool) ([]plan.Diagnostic, error) {
	if ref == "" {
		return nil, nil
	}
	tx := p.tx
	repo, err := needRepo(tx.repo())
	if err != nil {
		return nil, err
	}
	commit, err := repo.Resolve(tx.ctx, ref)
	if errors.Is(err, git.ErrNoRef) {
		return nil, fault.New(fault.Usage, fault.NoRef, "name a branch, tag or commit; in CI, fetch it first", "%q is not a git commit", ref)
	} else if err != nil {
		return nil, err
	}
	// What the ref has gained since would otherwise look as if it had been removed here.
	if repo.Head != "" {
		if fork, _ := repo.MergeBase(tx.ctx, commit, repo.Head); fork != "" {
			commit = fork
		}
	}
	before, err := tx.planInCommit(repo, commit)
	if err == nil && !before.plan.Exists() {
		before, err = tx.planMovedFrom(repo, commit)
	}
	if err != nil {
		return nil, err
	}
	var warnings []plan.Diagnostic
	var changed map[string]string
	// A plan that is new has loosened nothing, but its work may have changed the project's tests.
	oldPolicy := p.plan.Policy()
	if before != nil {
		oldPolicy = before.plan.Policy()
		changed, err = p.changedInGit(repo, commit, staged, tx.protectGlobs(oldPolicy, p.plan.Policy()))
		for _, e := range slices.Concat(loosenings(before, p.version, plan.Origin{TrustProofs: true, TrustPerson: true}), tx.protectedEffects(changed, nil)) {
			warnings = append(warnings, warning("loosened", e.File, e.Pos, "a person should look at this before it is merged", "since %s, %s", ref, e.Text))
		}
	}
	lost, lostErr := repo.LinesLost(tx.ctx, commit, staged)
	for _, inRepo := range slices.Sorted(maps.Keys(lost)) {
		file := globs.Relative(tx.workPrefix(repo), inRepo)
		if _, protected := changed[file]; !protected && (checks.IsTest(oldPolicy, file) || checks.IsTest(p.plan.Policy(), file)) {
			warnings = append(warnings, warning("tests-changed", tx.inPlan(file), plan.Pos{}, "see that no test was weakened", "since %s, this test file has lost or changed %s", ref, phrase.Count(lost[inRepo], "line")))
		}
	}
	return warnings, cmp.Or(err, lostErr)
}

func (tx *planTx) planInCommit(repo *git.Repo, commit string) (*version, error) {
	entries, err := repo.Tree(tx.ctx, commit, repo.Prefix)
	if err != nil {
		return nil, err
	}
	tree := tx.gitTree(repo, entries)
	tree.Outside = tx.aroundAt(repo, commit)
	return load("", tree)
}

// planMovedFrom returns a plan that a commit has in a folder where there is none now, or nil.
// Otherwise, moving a plan would hide all that was loosened on the way.
func (tx *planTx) planMovedFrom(repo *git.Repo, commit string) (*version, error) {
	entries, err := repo.Tree(tx.ctx, commit, "")
	for _, e := range entries {
		if folder, name := path.Split(e.Path); plan.RoleOf(name).Marks() {
			if still, _ := isPlan(filepath.Join(repo.Top, folder)); !still {
				there := *repo
				there.Prefix, there.Head = folder, commit
				return load("", tx.gitTree(&there, entries))
			}
		}
	}
	return nil, err
}
