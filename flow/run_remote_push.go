package flow

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/plan"
)

// A parcel is a commit to push, and the steps whose leases it depends on.
type parcel struct {
	commit        string
	release, keep []string
	// sent has the plan's files that the commit takes in, as they are on disk.
	sent map[string][]byte
}

// own is committable, for a run that cannot go on without committing.
func (sh *share) own(s *scene, tip string, written map[string]*change) (map[string][]byte, error) {
	files, err := s.committable(sh.site.repo, tip, written)
	if err == nil && files == nil {
		err = refuse(NotAllowed, "unpushed", "`git status` shows it: commit and push it, or `git stash -u`; `flow run` then carries on",
			"the plan is shared through %s, and has a hand edit that is not committed", sh.name())
	}
	return files, err
}

// pushable is own, if those files give other clones a plan that they can work on. sent is as in a parcel.
func (sh *share) pushable(s *scene, tip string, written map[string]*change) (files, sent map[string][]byte, err error) {
	if files, err = sh.own(s, tip, written); err == nil {
		err = sh.mustBeWhole(s, files, written)
	}
	if err == nil && len(files) > 0 {
		err = sh.mustHaveItsWork(s, tip)
	}
	if err != nil {
		return nil, nil, err
	}
	sent = map[string][]byte{}
	for file := range files {
		if sent[file], err = s.current().read(file); err != nil {
			return nil, nil, err
		}
	}
	return files, sent, nil
}

// mustBeWhole refuses a plan of which git ignores a part. Only the user's own words can stay behind.
func (sh *share) mustBeWhole(s *scene, files map[string][]byte, written map[string]*change) error {
	index, err := s.index()
	if err != nil {
		return err
	}
	paths := slices.Collect(maps.Keys(written))
	for _, f := range s.manifest {
		paths = append(paths, f.Path)
	}
	for _, file := range paths {
		if _, goes := files[file]; !goes && blobAt(index.Head, sh.site.repo.Prefix+file) == "" && plan.RoleOf(file) != plan.VoiceFile {
			return refuse(NotAllowed, "no-git", "`git check-ignore -v` shows the rule to take out; or move the file out of the plan",
				"the plan is shared through %s, and git ignores its %s", sh.name(), file)
		}
	}
	return nil
}

// mustHaveItsWork refuses a finish by `flow done` whose checks may have passed on files that no other clone would get.
func (sh *share) mustHaveItsWork(s *scene, tip string) error {
	results, err := sh.newResults(s)
	i := slices.IndexFunc(results, func(m *plan.Memo) bool {
		step := s.plan.Step(m.Step)
		return m.Author != runName && step != nil && step.Status == plan.MarkedDone && len(step.Checks) > 0
	})
	if i < 0 {
		return err
	}
	paths, err := sh.site.repo.Uncommitted(s.ctx, tip)
	if paths = slices.DeleteFunc(paths, func(path string) bool { return sh.site.isPlanFile(s, path) }); len(paths) == 0 {
		return err
	}
	return refuse(NotAllowed, "unpushed", "commit and push the finish along with its work; `flow run` then carries on",
		"%s finished %s in this checkout, and %s would get that without your uncommitted %s", results[i].Author, results[i].Step, sh.name(), listOf(paths))
}

// pushPlan pushes what came of steps that have no code, and notes, questions and answers. What is only about steps
// that are under way waits for them, so that a tick is not a commit.
func (sh *share) pushPlan(ctx context.Context, tip string) error {
	var p parcel
	err := sh.agent.look(ctx, func(s *scene) (err error) {
		if name := s.plan.Policy().Remote; name != sh.team.Name && s.planErrors() == nil {
			return refuse(NotAllowed, "needs-person", "start `flow run` again", "the run began with its claims on %s, and the policy has changed that", sh.team.Name)
		}
		if p.release, err = sh.ended(s); err != nil || sh.level == [2]string{s.revision, tip} {
			return err
		}
		files, sent, err := sh.pushable(s, tip, nil)
		if err != nil {
			return err
		} else if len(files) == 0 {
			sh.level = [2]string{s.revision, tip}
			return nil
		}
		results, err := sh.unpushed(s)
		if err != nil || len(sh.running) > 0 && len(p.release) == 0 && sh.aboutRunning(s, files) {
			return err
		}
		message := "Update the plan\n"
		if ids := slices.Sorted(maps.Keys(results)); ids != nil {
			message = summary("Record what came of "+listOf(ids)) + "\n"
		}
		p.sent = sent
		p.commit, err = sh.site.commitPlan(ctx, tip, tip, files, message)
		return err
	})
	if err != nil || p.commit == "" && p.release == nil {
		return err
	}
	if err := sh.push(ctx, p); errors.Is(err, remote.ErrLost) {
		return git.ErrElsewhere // the pull takes back what another clone has overtaken
	} else if err != nil || p.commit == "" {
		return err
	}
	_, err = sh.pull(ctx, false)
	return err
}

func (sh *share) aboutRunning(s *scene, files map[string][]byte) bool {
	for file := range files {
		f := s.plan.File(file)
		if plan.RoleOf(file) != plan.ProgressFile && (f == nil || f.Step == nil || sh.running[f.Step.ID] == nil) {
			return false
		}
	}
	return true
}

// push gives git.ErrElsewhere if another clone has pushed first, and remote.ErrLost if it has one of the steps.
func (sh *share) push(ctx context.Context, p parcel) error {
	var race error
	err := sh.team.visit(ctx, func(s *remote.Session) (err error) {
		if p.commit != "" {
			err = s.Push(p.commit, sh.branch, p.release, p.keep)
		}
		if errors.Is(err, remote.ErrBehind) {
			race = git.ErrElsewhere
			return nil
		}
		lost := errors.Is(err, remote.ErrLost)
		if lost {
			race, err = err, nil
		} else if err == nil && p.commit != "" {
			sh.sent = p.sent
		}
		// Within the visit, so that no upkeep takes a lease again that the push has released.
		for _, id := range p.release {
			if err == nil && (!lost || !s.Lease(id).Mine) {
				err = sh.team.drop(context.WithoutCancel(ctx), id)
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

// land is task.land for a shared run. The finish is written in a commit only, and reaches the plan here by a pull.
func (sh *share) land(ctx context.Context, t *task) error {
	for {
		sh.turn.Lock()
		_, err := sh.pull(ctx, true)
		sh.turn.Unlock()
		var l landing
		if err == nil {
			l, err = t.merge(ctx)
		}
		if err == nil {
			err = sh.deliver(ctx, t, l)
		}
		if errors.Is(err, remote.ErrLost) {
			return refuse(Conflict, "claimed", "", "another clone has taken it over, so its work is not pushed")
		} else if !errors.Is(err, git.ErrElsewhere) {
			return sh.hold(t.held(err))
		}
	}
}

func (sh *share) deliver(ctx context.Context, t *task, l landing) error {
	sh.turn.Lock()
	defer sh.turn.Unlock()
	for {
		tip, err := sh.pull(ctx, true)
		if err == nil {
			err = sh.slide(ctx, &l, tip)
		}
		if err == nil {
			err = sh.site.repo.MustBeClear(ctx, tip, l.deltas)
		}
		if err != nil {
			return err
		}
		var p parcel
		var f finishing
		if err := t.engine.write(ctx, func(s *scene) (err error) {
			if f, err = t.draftFinish(s, l); err != nil {
				return err
			}
			files, sent, err := sh.pushable(s, tip, f.written)
			if p = (parcel{commit: tip, sent: sent}); err != nil {
				return err
			} else if len(files)+len(l.deltas) > 0 {
				p.commit, err = sh.site.commitPlan(ctx, l.code, tip, files, t.message())
			}
			return err
		}); err != nil {
			return err
		}
		// No other clone knows of a finish that waits for review, so its lease stays.
		if p.release = []string{t.key}; f.written == nil {
			p.release, p.keep = nil, p.release
		}
		if err := sh.push(ctx, p); errors.Is(err, git.ErrElsewhere) {
			continue
		} else if err != nil {
			return err
		}
		// From here the step is done for everyone. If the pull fails, the next sync says why.
		ctx = context.WithoutCancel(ctx)
		out := &Draft{ID: f.draft.ID, State: DraftCommitted}
		if f.written == nil {
			out.State = DraftPending
			if err := t.engine.write(ctx, func(s *scene) error { return s.save(f.draft) }); err != nil {
				return err
			}
		}
		_ = sh.site.repo.SetRef(ctx, sh.site.ref(t.key), "")
		_, _ = sh.pull(ctx, true)
		t.concluded(out, l.log, f.ending)
		return nil
	}
}

// slide moves checked work on top of commits that only record progress. After any others it has to be checked again.
func (sh *share) slide(ctx context.Context, l *landing, tip string) error {
	if tip == l.tip {
		return nil
	}
	repo := sh.site.repo
	between, err := repo.Between(ctx, l.tip, tip)
	if err != nil {
		return err
	}
	for _, d := range between {
		file, inside := strings.CutPrefix(d.Path, repo.Prefix)
		if role := plan.RoleOf(file); !inside || role != plan.ProgressFile && role != plan.StepFile ||
			slices.ContainsFunc(l.deltas, func(own git.Delta) bool { return own.Path == d.Path }) {
			return git.ErrElsewhere
		}
	}
	blobs := map[string]git.Blob{}
	for _, d := range l.deltas {
		blobs[d.Path] = d.New
	}
	l.tip = tip
	l.code, err = repo.Amend(ctx, tip, blobs)
	return err
}
