package share

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/phrase"
)

// mustBePushTarget refuses a run that would push where plain `git push` does not.
func (b *Branch) mustBePushTarget(ctx context.Context) error {
	repo, local, follows := b.Checkout.Repo, checkout.ShortRef(b.Checkout.Branch), ""
	if _, err := repo.Resolve(ctx, b.Checkout.Branch); err != nil {
		follows = b.team.Name // as it will, once the run has made it
	}
	target, err := repo.PushTarget(ctx, b.Checkout.Branch, follows)
	b.MayCreate = b.MayCreate && !target.OnlyExisting
	switch {
	case err != nil, target.Remote == b.team.Name && slices.Contains(target.Refs, "refs/heads/"+b.branch):
		return err
	case repo.PushURLs(ctx, b.team.Name) == nil:
		return nil // there is no such remote, as the first exchange says
	}
	hint := phrase.Of("have the branch follow one of its own name: git push -u %s %s", b.team.Name, local)
	instead := phrase.Of("would not push %s (%s)", local, target.Setting)
	if target.Refs != nil {
		instead = phrase.Of("would push %s to %s/%s", local, target.Remote, checkout.ShortRef(target.Refs[0]))
	}
	if target.Remote != b.team.Name {
		hint = phrase.Of("%s; if pushRemote or remote.pushDefault names another remote: git config branch.%s.pushRemote %s", hint, local, b.team.Name)
	} else if strings.HasPrefix(target.Setting, "remote.") || target.Setting == "push.default=nothing" {
		hint = phrase.Of("if the run may push there, add %s:%s to remote.%s.push in git's settings", local, b.branch, b.team.Name)
	}
	return fault.New(fault.NotAllowed, fault.CannotPush, hint, "a shared run would push to %s, and plain `git push` %s", b.name(), instead)
}

// Announcement says where the run pushes.
func (b *Branch) Announcement(ctx context.Context) string {
	text := "the plan is shared, so the run pushes to " + b.name()
	if urls := b.Checkout.Repo.PushURLs(ctx, b.team.Name); urls != nil {
		text += ", at " + words.List(urls)
	}
	return text
}

// create makes the branch on the remote if that lacks it, and only if its default branch has all of this one's commits.
func (b *Branch) create(ctx context.Context, s *remote.Session) error {
	if !b.MayCreate || s.Branches[b.branch].Tip != "" {
		return nil
	}
	commit, err := b.Checkout.Tip(ctx)
	if err != nil {
		return err
	}
	if !b.Checkout.Repo.Contains(ctx, s.Branches[remote.Head].Tip, commit) {
		return nil
	}
	if err := s.Push(commit, b.branch, nil, nil); !errors.Is(err, remote.ErrBehind) {
		return err
	}
	return nil // another clone has just made it
}
