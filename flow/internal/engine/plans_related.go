package engine

import (
	"path"
	"path/filepath"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// projectRoot is the folder of the project that the plan belongs to. Plans that extend one another have the same, and so do
// those in its plans/. An example or a test's plan has its own.
func (e scope) projectRoot() string {
	if above := filepath.Dir(e.workDir()); filepath.Base(above) == plansFolder {
		return filepath.Dir(above)
	}
	return e.workDir()
}

// OtherPlanOf returns the folder of another of the project's plans, if a path in the repository is a file of that plan,
// or would become one. Both start from the top of the repository. Otherwise it returns "".
func (v *View) OtherPlanOf(repo *git.Repo, inRepo string) string {
	folder, name := path.Split(inRepo)
	if plan.RoleOf(name) == "" && plan.RoleOf(path.Base(folder)+"/"+name) == "" {
		return ""
	}
	for at := inRepo; at != "."; {
		at = path.Dir(at)
		for _, folder := range []string{at, path.Join(at, agentFolder)} {
			if other := v.tx.planAt(relativePath(path.Join("/", repo.Prefix), path.Join("/", folder))); other.dir != v.tx.dir && v.tx.isRelatedPlanWith(other, relativePath(folder, inRepo)) {
				return folder
			}
		}
	}
	return ""
}

// isRelatedPlanWith reports whether other is a plan of the same project, and has or would take the file at this path from its folder.
func (tx *planTx) isRelatedPlanWith(other *Engine, file string) bool {
	if marked, _ := isPlan(other.dir); !marked || other.projectRoot() != tx.projectRoot() {
		return false
	}
	// A plan that appears beside .agent/ takes the place of the one in it.
	if isPlanFileByName(file) || plan.RoleOf(relativePath(projectOf(other.dir), filepath.Join(other.dir, file))).Marks() {
		return true
	}
	if plan.RoleOf(file) != plan.StepFile {
		return false
	}
	linking := loadWithoutLock(tx.ctx, other.dir, tx.actor)
	return linking != nil && IsPlanFile(linking, file)
}
