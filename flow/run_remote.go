package flow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/lease"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/plan"
)

// A share is a run's part in a plan that runs in other clones work on too. Where claims are not shared it is nil,
// and the methods that the dispatcher calls do nothing.
//
// The remote's branch is the truth. A run pushes first, and its own branch only ever follows by a pull, so a
// crash leaves nothing to repair. It keeps a step's lease until the push that says what came of the step.
type share struct {
	*dispatcher
	team *team
	// branch is the remote's name for the run's branch.
	branch string

	// turn allows one pull or push at a time, and guards the rest. It is taken before the site's files.
	turn sync.Mutex
	// sent has the plan's files as they were when the last push took them in, until that push is pulled.
	sent map[string][]byte
	// level is the revision and commit at which there was last nothing to push.
	level [2]string

	// Only the loop touches these. trouble is why the last sync failed, and worked when one last did not.
	trouble error
	worked  time.Time
	// resumable are the steps that the run holds and has work on, with no task. Each is offered to it once
	// before it is released, so that a crash or a break in the network does not have the work done again.
	resumable, passed map[string]bool
	leaving           bool
}

// joinTeam makes the run a shared one if the policy says so.
func (d *dispatcher) joinTeam(s *scene) error {
	name := s.plan.Policy().Remote
	if name == "" {
		return nil
	}
	index, err := s.index()
	if err != nil {
		return err
	} else if d.site.repo == nil || !hasPlan(index.Head, d.site.repo.Prefix) {
		return refuse(NotAllowed, "no-git", "commit the plan, and push it", "the plan is shared through the git remote %s, and is in no commit", name)
	}
	branch, err := d.site.repo.BranchOn(s.ctx, name)
	if err == nil && branch == "" {
		return refuse(NotAllowed, "no-git", "check out the branch that the runs share", "the plan is shared through the git remote %s, and no branch is checked out", name)
	}
	d.share = &share{dispatcher: d, team: s.team(), branch: branch, passed: map[string]bool{}}
	return err
}

func (sh *share) name() string { return sh.team.Name + "/" + sh.branch }

// surveyShared is survey, after a sync. While that fails nothing starts, as for a plan that has errors.
func (d *dispatcher) surveyShared(ctx context.Context) (*survey, error) {
	sh := d.share
	if sh == nil {
		return d.survey(ctx)
	}
	// A task that has the turn is under way, so the loop comes back here.
	if sh.turn.TryLock() {
		if sh.trouble = sh.sync(ctx); sh.trouble == nil {
			sh.worked = time.Now()
		}
		sh.turn.Unlock()
	}
	v, err := d.survey(ctx)
	if err != nil {
		return nil, err
	}
	if sh.trouble != nil {
		v.broken, v.tasks, v.idle = cmp.Or(v.broken, typed(sh.trouble)), nil, ""
		// A network that has worked is given as long as the leases last to come back. Other trouble is given
		// a moment, since a checkout that git is in the middle of changing looks edited.
		patience := glanceTime
		if codeOf(sh.trouble) == "remote-unreachable" {
			patience = sh.team.length
		}
		v.awaited = codeOf(sh.trouble) != "remote-refused" && time.Since(sh.worked) < patience
		return v, nil
	}
	for id := range sh.resumable {
		sh.passed[id] = !slices.ContainsFunc(v.tasks, func(t *task) bool { return t.key == id })
	}
	v.awaited = v.awaited || sh.awaits(v)
	return v, sh.forgetFinished(v.plan)
}

// awaits reports whether another clone has a step, or has pushed a result that is not pulled yet.
func (sh *share) awaits(v *survey) bool {
	view := sh.team.Seen()
	return slices.ContainsFunc(v.plan.Steps, func(step *plan.Step) bool {
		if v.states.Of(step) != plan.Doing {
			return false
		}
		h, result := view.Lease(step.ID), view.Branches[sh.branch].Results[step.ID]
		return h.Commit != "" && !h.Mine && h.Entry == "" || result.Entry != "" && v.plan.Memo(result.Entry) == nil
	})
}

// forgetFinished closes the journal on steps that a pull has finished. If one were reopened, the work that
// was approved here before would be merged as it is. It is no event, since this run did not do the step.
func (sh *share) forgetFinished(p *plan.Plan) error {
	for id, standing := range sh.journal.Steps() {
		if step := p.Step(id); standing.Asked != "" && sh.running[id] == nil && step != nil && step.Status == plan.MarkedDone {
			if err := sh.journal.Append(journal.Record{Kind: journal.Finished, Step: id, Time: now(), Text: "by a commit that was pulled"}); err != nil {
				return err
			}
		}
	}
	return nil
}

// sync pulls what other runs have pushed, pushes what flow has written in the plan, and releases the steps that have ended.
func (sh *share) sync(ctx context.Context) error {
	view := sh.team.Seen()
	if sh.worked.IsZero() || sh.trouble != nil || !view.Failed.IsZero() || time.Since(view.Looked).Abs() > min(sh.team.length/10, freshFor) {
		if err := sh.look(ctx); err != nil {
			return err
		}
	}
	for {
		tip, err := sh.pull(ctx, false)
		if err == nil {
			err = sh.pushPlan(ctx, tip)
		}
		if errors.Is(err, errCommandsRunning) {
			return nil // the next sync does it
		} else if !errors.Is(err, git.ErrElsewhere) {
			return err
		}
	}
}

func (sh *share) look(ctx context.Context) error {
	return sh.team.visit(ctx, func(s *remote.Session) error { return s.Look(sh.branch) })
}

// begin pulls what was pushed up to the moment when a task's claim was won.
func (sh *share) begin(ctx context.Context, t *task) error {
	if sh == nil {
		return nil
	}
	sh.turn.Lock()
	defer sh.turn.Unlock()
	if _, err := sh.pull(ctx, true); err != nil {
		return sh.hold(err)
	}
	return t.engine.peek(ctx, func(s *scene) error {
		_, err := s.unchanged(t.job)
		return err
	})
}

// hold has a step tried again after trouble that the next sync meets too. Nothing starts until that has passed.
func (sh *share) hold(err error) error {
	switch code := codeOf(err); {
	case sh == nil:
	case code == "remote-refused":
		sh.stop(err) // every other step would be paid for, and end the same way
	case code == "remote-unreachable", code == "unpushed", code == "cannot-pull":
		return hold{err, func(context.Context) bool { return true }}
	}
	return err
}

// ended returns the steps whose leases the run has kept after their tasks, and has no more use for.
func (sh *share) ended(s *scene) (ids []string, err error) {
	table, err := lease.Read(sh.team.table, time.Now())
	inReview, states := s.inReview(), s.plan.States(plan.Given{})
	sh.resumable = map[string]bool{}
	for id, l := range table {
		switch step := s.plan.Step(id); {
		case !sh.agent.holds(l) && !sh.plain.holds(l), sh.running[id] != nil, inReview[id] != "":
		case step != nil && states.Of(step).Offered() && sh.journal.Step(id).Asked != "" && sh.agent.holds(l) && !sh.passed[id] && !sh.leaving:
			sh.resumable[id] = true
		default:
			delete(sh.passed, id)
			ids = append(ids, id)
		}
	}
	return ids, err
}

// offer returns the states with the resumable steps ready.
func (sh *share) offer(s *scene, states *plan.States, claims lease.Table) *plan.States {
	if sh == nil || len(sh.resumable) == 0 {
		return states
	}
	taken := s.taken(claims)
	for id := range sh.resumable {
		if sh.running[id] == nil && sh.agent.holds(claims[id]) {
			delete(taken, id)
		}
	}
	return s.plan.States(plan.Given{Claims: taken})
}

// leave pushes what the run has left to say, and frees its steps. If it cannot, their leases run out.
func (sh *share) leave(ctx context.Context, ending error) error {
	if sh == nil {
		return ending
	}
	if sh.leaving = true; sh.trouble != nil || codeOf(ending) == "remote-refused" {
		sh.abandon(ctx)
		return ending
	}
	if ending != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*glanceTime)
		defer cancel()
	}
	sh.turn.Lock()
	defer sh.turn.Unlock()
	err := sh.sync(ctx)
	if err != nil && ending != nil {
		sh.record(journal.Record{Kind: journal.Note, Text: "the next run pushes what is left: " + err.Error()})
	}
	return cmp.Or(ending, err)
}

// abandon frees the run's steps when it has no way to push. One with a result that is not pushed keeps its lease.
func (sh *share) abandon(ctx context.Context) {
	_ = sh.agent.write(ctx, func(s *scene) error {
		ids, _ := sh.ended(s)
		results, err := sh.unpushed(s)
		for _, id := range ids {
			if err == nil && results[id] == "" {
				err = sh.team.drop(ctx, id)
			}
		}
		return err
	})
}
