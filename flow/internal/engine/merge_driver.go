package engine

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/atomicfile"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/merge"
	"github.com/flow/flow/flow/internal/source"
	"github.com/flow/flow/flow/plan"
)

// MergeForGit is a git merge driver. It merges the files base, ours and theirs, which are versions of the plan's
// file name, and writes the result over ours. A conflict is written with git's markers, and is an error of the kind
// Conflict. After any other error, as when name is in no plan, ours is as it was.
func MergeForGit(base, ours, theirs, name string) error {
	file := fileInPlan(name)
	if file == "" {
		return fault.New(fault.Usage, fault.NoPlan, "merge it with `git merge-file`", "%s is not a file of a plan", name)
	}
	var versions [3][]byte
	for i, version := range []string{base, ours, theirs} {
		var err error
		if versions[i], err = os.ReadFile(version); err != nil {
			return fault.Wrap(err)
		}
	}
	if len(versions[0]) == 0 {
		versions[0] = nil // git's way to say that both sides added it
	}
	result := merge.Branches(file, versions[0], versions[1], versions[2])
	if err := atomicfile.Write(ours, result.Data); err != nil {
		return fault.Wrap(err)
	}
	if result.Conflicts != nil {
		return fault.New(fault.Conflict, fault.MergeConflict, "edit the file to resolve the conflict between git's markers, then run `{flow check}`", "%s: %s", name, strings.Join(result.Conflicts, "; "))
	}
	return nil
}

// fileInPlan returns a file's path within the plan that it belongs to, or "". The file need not be there yet.
func fileInPlan(name string) string {
	name, err := filepath.Abs(name)
	if err != nil {
		return ""
	}
	file := filepath.Base(name)
	for dir := filepath.Dir(name); ; dir, file = filepath.Dir(dir), filepath.Base(dir)+"/"+file {
		if marked, _ := isPlan(dir); marked && plan.RoleOf(file) != "" {
			if isPlanFileByName(file) || linksToStep(dir, file) {
				return file
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// linksToStep reports whether the plan in dir has a step at file. It takes no lock, since flow may be what started git.
func linksToStep(dir, file string) bool {
	disk := source.NewDisk(dir, filepath.Join(dir, ".flow", "cache"), func() error { return os.ErrPermission })
	defer disk.Close()
	p, err := plan.Load(disk)
	return err == nil && IsPlanFile(p, file)
}

// installDriver covers the plans that the repository has now, and those that were covered before, which may
// be on other branches. With none at all, it covers the places where `flow init` would put one.
func installDriver(ctx context.Context, repo *git.Repo, dir, program string) (folders []string, changed bool, err error) {
	plans, err := Plans(ctx, repo.Top)
	if err != nil {
		return nil, false, err
	}
	if e, err := Open(dir, Actor{Name: "flow"}); err == nil {
		plans = append(plans, e.dir) // it may be in a hidden folder
	}
	if folders, err = repo.DriverFolders(); err != nil {
		return nil, false, err
	}
	for _, folder := range plans {
		if rel, err := filepath.Rel(resolved(repo.Top), folder); err == nil && filepath.IsLocal(rel) {
			folders = append(folders, filepath.ToSlash(rel))
		}
	}
	if folders == nil {
		folders = []string{path.Clean(repo.Prefix), path.Join(repo.Prefix, agentFolder)}
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	names := []string{"**/" + string(plan.StepFile), "IMPLEMENT.md", "PROGRESS.archive-*.md"}
	for _, role := range []plan.Role{plan.WorkflowFile, plan.GoalFile, plan.StandardsFile, plan.RulesFile, plan.ProgressFile, plan.ArchiveFile, plan.VoiceFile} {
		names = append(names, string(role))
	}
	changed, err = repo.InstallDriver(ctx, program, folders, names)
	return folders, changed, err
}
