package share

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// A parcel is a commit to push, and the steps whose leases it depends on.
type parcel struct {
	commit        string
	release, keep []string
	// sent has the plan's files that the commit takes in, as they are on disk.
	sent map[string][]byte
}

// own is [engine.View.Uncommitted], for a run that cannot go on without committing.
func (b *Branch) own(v *engine.View, tip string, owner engine.Owner, written map[string]*engine.Change) (*engine.Uncommitted, error) {
	u, err := v.Uncommitted(tip, owner, written)
	if err == nil && u.HandEdited {
		err = fault.New(fault.NotAllowed, fault.Unpushed, "`git status` shows it: commit and push it, or `git stash -u`; `{flow run}` then carries on",
			"the plan is shared through %s, and has a hand edit that is not committed", b.name())
	}
	return u, err
}

// pushable is own, if those files give other clones a plan that they can work on. sent is as in a parcel.
func (b *Branch) pushable(ctx context.Context, v *engine.View, tip string, owner engine.Owner, written map[string]*engine.Change) (u *engine.Uncommitted, sent map[string][]byte, err error) {
	if u, err = b.own(v, tip, owner, written); err != nil {
		return nil, nil, err
	}
	files := u.All()
	err = b.mustBeWhole(v, files, written)
	if err == nil && len(files) > 0 {
		err = b.mustHaveItsWork(ctx, v, tip)
	}
	if err != nil {
		return nil, nil, err
	}
	sent = map[string][]byte{}
	for file := range files {
		if sent[file], err = v.Read(file); err != nil {
			return nil, nil, err
		}
	}
	return u, sent, nil
}

// mustBeWhole refuses a plan of which git ignores a part. Only the user's own words can stay behind.
func (b *Branch) mustBeWhole(v *engine.View, files map[string][]byte, written map[string]*engine.Change) error {
	head, err := v.InHead()
	if err != nil {
		return err
	}
	paths := slices.Collect(maps.Keys(written))
	for _, f := range v.Plan.Files {
		if f.Irregular == "" {
			paths = append(paths, f.Path)
		}
	}
	for _, file := range paths {
		if _, goes := files[file]; !goes && (head == nil || head.File(file) == nil) && plan.RoleOf(file) != plan.VoiceFile {
			return fault.New(fault.NotAllowed, fault.NoGit, "`git check-ignore -v` shows the rule to take out; or move the file out of the plan",
				"the plan is shared through %s, and git ignores its %s", b.name(), file)
		}
	}
	return nil
}

// mustHaveItsWork refuses a finish by `flow done` whose checks may have passed on files that no other clone would get.
func (b *Branch) mustHaveItsWork(ctx context.Context, v *engine.View, tip string) error {
	results, err := b.newResults(v)
	i := slices.IndexFunc(results, func(m *plan.Memo) bool {
		step := v.Plan.Step(m.Step)
		return m.Author != engine.RunName && step != nil && step.Status == plan.MarkedDone && len(step.Checks) > 0
	})
	if i < 0 {
		return err
	}
	paths, err := b.Checkout.Repo.Uncommitted(ctx, tip)
	if paths = slices.DeleteFunc(paths, func(path string) bool { return b.Checkout.IsPlanFile(v, path) }); len(paths) == 0 {
		return err
	}
	return fault.New(fault.NotAllowed, fault.Unpushed, "commit and push the finish along with its work; `{flow run}` then carries on",
		"%s finished %s in this checkout, and %s would get that without your uncommitted %s", results[i].Author, results[i].Step, b.name(), words.List(paths))
}

// push gives git.ErrElsewhere if another clone has pushed first, and remote.ErrLost if it has one of the steps.
func (b *Branch) push(ctx context.Context, p parcel) error {
	var race error
	err := b.team.Exchange(ctx, func(s *remote.Session) (err error) {
		if p.commit != "" {
			err = s.Push(p.commit, b.branch, p.release, p.keep)
		}
		if errors.Is(err, remote.ErrBehind) {
			race = git.ErrElsewhere
			return nil
		}
		lost := errors.Is(err, remote.ErrLost)
		if lost {
			race, err = err, nil
		} else if err == nil && p.commit != "" {
			b.sent = p.sent
		}
		// Within the visit, so that no upkeep takes a lease again that the push has released.
		for _, id := range p.release {
			if err == nil && (!lost || !s.Lease(id).Mine) {
				err = b.team.Drop(context.WithoutCancel(ctx), id)
			}
		}
		if err != nil || p.commit != "" {
			return err
		}
		for _, id := range p.release {
			if s.Lease(id).Mine {
				if err := s.Release(id); err != nil && !errors.Is(err, remote.ErrLost) {
					return err
				}
			}
		}
		return nil
	})
	return cmp.Or(err, race)
}
