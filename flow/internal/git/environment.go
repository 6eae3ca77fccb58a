package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow/paths"
)

// LocationVariables returns the names of those that tell git where a repository is, whatever folder it starts in.
func LocationVariables() []string {
	return []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_CONFIG"}
}

// plainEnvironment is the process's own, less what says where a repository is
// or changes how paths match.
func plainEnvironment() []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(LocationVariables(), name) || strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS")
	})
	// Messages are in English so that "not a git repository" can be recognised.
	return append(env, "GIT_OPTIONAL_LOCKS=0", "LANGUAGE=en")
}

// inheritedLocation returns the variables that name a repository, made to hold
// in any working folder. It returns nil if there are none, or if they are about
// another repository than dir's, whose nearest .git is in top.
func inheritedLocation(dir, top string) []string {
	gitDir, workTree := pathVariable("GIT_DIR"), pathVariable("GIT_WORK_TREE")
	if gitDir == "" {
		return nil
	}
	own := top != "" && sameFile(gitDirOf(top), gitDir)
	switch {
	case workTree != "":
	case own:
		// git would take the working folder, but a hook may have left the top.
		workTree = top
	default:
		workTree = realPath(".")
	}
	nested := !own && top != "" && top != workTree && paths.Within(workTree, top)
	if nested || !paths.Within(workTree, dir) || paths.Within(gitDir, dir) {
		return nil
	}
	location := []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + workTree}
	for _, name := range []string{"GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"} {
		if value := pathVariable(name); value != "" {
			location = append(location, name+"="+value)
		}
	}
	return location
}

// inheritedIndex returns the index that GIT_INDEX_FILE names, unless it is
// another repository's. `git commit -a` and `git commit PATH` stage into one.
func (r *Repo) inheritedIndex() string {
	name := os.Getenv("GIT_INDEX_FILE")
	if name == "" {
		return ""
	}
	index := realPath(name)
	if !exists(index) {
		// git means it from the top, which a hook may have left.
		index = resolve(r.Top, name)
	}
	folder := filepath.Dir(index)
	if !sameFile(folder, r.GitDir) && (exists(filepath.Join(folder, "HEAD")) || !exists(index) && !filepath.IsAbs(name)) {
		return ""
	}
	return index
}

// gitDirOf follows the .git file that a linked work tree or a submodule has.
func gitDirOf(top string) string {
	dotGit := filepath.Join(top, ".git")
	data, _ := os.ReadFile(dotGit)
	if target, ok := strings.CutPrefix(string(data), "gitdir: "); ok {
		return resolve(top, strings.TrimRight(target, "\r\n"))
	}
	return dotGit
}

func pathVariable(name string) string {
	if value := os.Getenv(name); value != "" {
		return realPath(value)
	}
	return ""
}

// realPath makes name absolute, and resolves its links if it exists.
func realPath(name string) string {
	if cwd, _, err := nearestFolder("."); err == nil {
		name = resolve(cwd, name)
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
