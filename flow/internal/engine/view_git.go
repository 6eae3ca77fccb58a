package engine

import (
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// Repo returns the repository, or nil outside git, and the path in it of the folder where checks run.
func (v *View) Repo() (repo *git.Repo, prefix string, err error) {
	if repo, err = v.tx.repo(); repo != nil {
		prefix = v.tx.workPrefix(repo)
	}
	return repo, prefix, err
}

// InHead returns the plan that git's HEAD has, or nil if it has none.
func (v *View) InHead() (*plan.Plan, error) {
	index, err := v.tx.index()
	repo, _ := v.tx.repo()
	if err != nil || repo == nil || !hasPlan(index.Head, repo.Prefix) {
		return nil, err
	}
	return plan.Load(v.tx.gitTree(repo, index.Head))
}

// Team returns nil unless claims are shared.
func (v *View) Team() *Team { return v.tx.team() }

// TakenElsewhere reports whether another clone holds a step, or has a result for it that is not merged here.
func (v *View) TakenElsewhere() map[string]bool {
	taken := map[string]bool{}
	for id := range v.tx.rivals() {
		taken[id] = true
	}
	return taken
}
