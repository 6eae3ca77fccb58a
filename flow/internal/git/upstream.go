package git

import (
	"context"
	"strings"
)

// BranchOn returns the branch of a remote that the current branch follows, or else the current
// branch's own name. It returns "" for a detached HEAD.
func (r *Repo) BranchOn(ctx context.Context, remote string) (string, error) {
	ref, err := r.output(ctx, "symbolic-ref", "--quiet", "HEAD")
	if exitedWith(err, 1) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return r.FollowedOn(ctx, strings.TrimSuffix(ref, "\n"), remote)
}

// FollowedOn is [Repo.BranchOn] for any branch, given as a full ref.
func (r *Repo) FollowedOn(ctx context.Context, ref, remote string) (string, error) {
	out, err := r.output(ctx, "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", ref)
	if name, upstream, _ := strings.Cut(strings.TrimSpace(out), " "); name == remote && upstream != "" {
		ref = upstream
	}
	return strings.TrimPrefix(ref, "refs/heads/"), err
}
