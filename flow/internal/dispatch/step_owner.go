package dispatch

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/plan"
)

// An owner is whose work a commit holds. The id in its message does not settle that, since ids are used again.
type owner int

const (
	thisStep owner = iota
	// anotherStep is one of another plan, or one that was renamed.
	anotherStep
	// earlierStep had the id before, by all signs.
	earlierStep
)

// ownerOf reads the changes of a commit that names the step by an id that it has or had, and says whose they are.
func (g *gitPast) ownerOf(ctx context.Context, c *stepCommit, step *plan.Step) (owner, error) {
	if err := g.readChanges(ctx, c); err != nil {
		return 0, err
	}
	file := path.Join(path.Dir(path.Dir(step.Path)), c.as, path.Base(step.Path))
	prefix, ours, err := g.folderThen(ctx, c, file)
	if err != nil || !ours {
		return anotherStep, err
	}
	then, err := g.fileIn(ctx, c.ID, prefix+file)
	if err != nil {
		return 0, err
	}
	was := plan.Parse(file, then).Step
	switch {
	case then != nil && was.Proof != nil && step.Proof != nil && was.Proof.At == step.Proof.At && (was.Proof.Asked == step.Proof.Asked || was.Title == step.Title):
		return thisStep, nil
	case g.presentID(c.as, c.Time) != step.ID:
		return anotherStep, nil
	case then == nil: // git does not have the plan, so the id is all there is to go by
		return thisStep, nil
	case was.Title != step.Title && !slices.Equal(was.Checks, step.Checks) && (was.Title != c.as || step.Title != step.ID):
		// A step can be removed and added between two commits.
		return earlierStep, nil
	case step.Status == plan.Todo && prefix+file == g.Repo.Prefix+step.Path:
		// Or it was removed, and the new one is yet to be committed.
		if now, err := g.fileIn(ctx, g.Repo.Head, prefix+file); now == nil {
			return earlierStep, err
		}
	}
	if again, err := g.Repo.CreatedSince(ctx, c.ID, prefix+file); err != nil || again {
		return earlierStep, err
	}
	return thisStep, nil
}

// folderThen returns where the plan was at a commit, and divides the commit's changes by that. ours is false for another plan's commit.
func (g *gitPast) folderThen(ctx context.Context, c *stepCommit, file string) (prefix string, ours bool, err error) {
	i := slices.IndexFunc(c.code, func(d git.Delta) bool {
		return plan.RoleOf(d.Path) == plan.StepFile && path.Base(path.Dir(d.Path)) == c.as
	})
	if c.ofPlan != nil || i < 0 {
		return g.Repo.Prefix, true, nil
	}
	// A plan that has moved still has the result that the commit brought.
	prefix = strings.TrimSuffix(c.code[i].Path, file)
	log, err := g.fileIn(ctx, c.ID, prefix+string(plan.ProgressFile))
	for _, e := range slices.Backward(plan.Parse(string(plan.ProgressFile), log).Entries) {
		if e.Kind == plan.Result && e.Step == c.as {
			g.divide(c, c.code, prefix)
			return prefix, g.plan.Memo(e.ID) != nil, err
		}
	}
	return prefix, false, err
}

// fileIn returns nil if the commit has no such file.
func (g *gitPast) fileIn(ctx context.Context, commit, file string) ([]byte, error) {
	ids, err := g.Repo.Lookup(ctx, commit, []string{file})
	if err != nil || ids[0] == "" {
		return nil, err
	}
	blobs, err := g.Repo.Blobs(ctx, ids)
	if err != nil {
		return nil, err
	}
	return blobs[0], nil
}
