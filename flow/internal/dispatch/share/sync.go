package share

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/flow/flow/flow/internal/dispatch/checkout"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/git"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/remote"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// Tasks is what a Syncer asks of the run's loop.
type Tasks struct {
	// Running lists the tasks under way.
	Running func() []string
	// HasWork reports whether the run has begun a step and not finished it.
	HasWork func(step string) bool
	// Planning reports whether the planner has a draft that the run is yet to have reviewed and committed.
	Planning func(*engine.View) bool
}

// A Syncer keeps the checkout level with the remote between landings. Only the run's loop uses it.
type Syncer struct {
	*Branch
	tasks Tasks
	// level is the revision and commit at which there was last nothing to push.
	level [2]string
	// trouble is why the last sync failed, and worked when one last did not.
	trouble error
	worked  time.Time
	// resumable are the steps that the run holds and has work on, with no task. Each is offered to it once
	// before it is released, so that a crash or a break in the network does not have the work done again.
	resumable, passed map[string]bool
	leaving           bool
}

// NewSyncer returns the loop's side of a shared run.
func (b *Branch) NewSyncer(tasks Tasks) *Syncer {
	return &Syncer{Branch: b, tasks: tasks, passed: map[string]bool{}}
}

// Sync pulls and pushes, unless a task is doing so. It returns why that last failed, and whether that may yet pass by itself.
func (s *Syncer) Sync(ctx context.Context) (mayPass bool, trouble error) {
	// A task that has the turn is under way, so the loop comes back here.
	if s.turn.TryLock() {
		if s.trouble = s.sync(ctx); s.trouble == nil {
			s.worked = time.Now()
		}
		s.turn.Unlock()
	}
	// A network that has worked is given as long as the leases last to come back. Other trouble is given
	// a moment, since a checkout that git is in the middle of changing looks edited.
	patience := engine.BriefTimeout
	if fault.CodeOf(s.trouble) == fault.RemoteUnreachable {
		patience = s.team.Lease
	}
	return fault.CodeOf(s.trouble) != fault.RemoteRefused && time.Since(s.worked) < patience, s.trouble
}

// Resumable returns the steps that the run holds, has work on, and has no task for.
func (s *Syncer) Resumable() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.resumable)), s.running)
}

// Offered notes which of those the loop has taken up. The next sync releases the others.
func (s *Syncer) Offered(taken func(step string) bool) {
	for id := range s.resumable {
		s.passed[id] = !taken(id)
	}
}

func (s *Syncer) running(step string) bool { return slices.Contains(s.tasks.Running(), step) }

// sync pulls what other runs have pushed, pushes what flow has written in the plan, and releases the steps that have ended.
func (s *Syncer) sync(ctx context.Context) error {
	view := s.team.Seen()
	if s.worked.IsZero() || s.trouble != nil || !view.Failed.IsZero() || time.Since(view.Looked).Abs() > min(s.team.Lease/10, engine.FreshFor) {
		if err := s.look(ctx); err != nil {
			return err
		}
	}
	for {
		tip, err := s.pull(ctx, false)
		if err == nil {
			err = s.pushPlan(ctx, tip)
		}
		if errors.Is(err, errCommandsRunning) {
			return nil // the next sync does it
		} else if !errors.Is(err, git.ErrElsewhere) {
			return err
		}
	}
}

// ended returns the steps whose leases the run has kept after their tasks, and has no more use for.
func (s *Syncer) ended(v *engine.View) (ids []string, err error) {
	inReview, states := v.InReview(), v.Plan.States(plan.Given{})
	s.resumable = map[string]bool{}
	held, err := v.Claims().Of(s.Agent.Actor()).Held()
	plain, _ := v.Claims().Of(s.Plain.Actor()).Held()
	for _, id := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(held, plain)))) {
		switch step := v.Plan.Step(id); {
		case s.running(id), inReview[id] != "":
		case id == engine.PlannerClaim && !s.leaving && s.tasks.Planning(v): // no other clone can see its draft
		case step != nil && states.Of(step).Offered() && s.tasks.HasWork(id) && slices.Contains(held, id) && !s.passed[id] && !s.leaving:
			s.resumable[id] = true
		default:
			delete(s.passed, id)
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Leave pushes what the run has left to say, and frees its steps. If it cannot, their leases run out.
func (s *Syncer) Leave(ctx context.Context, ending error) error {
	if s.leaving = true; s.trouble != nil || fault.CodeOf(ending) == fault.RemoteRefused {
		s.abandon(ctx)
		return ending
	}
	if ending != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*engine.BriefTimeout)
		defer cancel()
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	err := s.sync(ctx)
	if err != nil && ending != nil {
		s.Record(journal.Record{Kind: journal.Note, Text: "the next run pushes what is left: " + err.Error()})
	}
	return cmp.Or(ending, err)
}

// abandon frees the run's steps when it has no way to push. One with a result that is not pushed keeps its lease.
func (s *Syncer) abandon(ctx context.Context) {
	_ = s.Agent.View(ctx, func(v *engine.View) error {
		ids, _ := s.ended(v)
		results, err := s.unpushed(v)
		for _, id := range ids {
			if err == nil && results[id] == "" {
				err = s.team.Drop(ctx, id)
			}
		}
		return err
	})
}

// pushPlan pushes what came of steps that have no code, and notes, questions and answers. What is only about steps
// that are under way waits for them, so that a tick is not a commit.
func (s *Syncer) pushPlan(ctx context.Context, tip string) error {
	var p parcel
	err := s.Agent.ViewRecorded(ctx, func(v *engine.View) (err error) {
		if name := v.Plan.Policy().Remote; name != s.team.Name && v.Errors() == nil {
			return fault.New(fault.NotAllowed, fault.NeedsPerson, "start `{flow run}` again", "the run began with %s as the plan's remote, and the policy has changed that", s.team.Name)
		}
		if p.release, err = s.ended(v); err != nil || s.level == [2]string{v.Revision, tip} {
			return err
		}
		u, sent, err := s.pushable(ctx, v, tip, engine.Owner{}, nil)
		if err != nil {
			return err
		} else if len(u.Others) == 0 {
			s.level = [2]string{v.Revision, tip}
			return nil
		}
		results, err := s.unpushed(v)
		if err != nil || len(s.tasks.Running()) > 0 && len(p.release) == 0 && s.aboutRunning(v, u.Others) {
			return err
		}
		message := checkout.PlanMessage
		if ids := slices.Sorted(maps.Keys(results)); ids != nil {
			message = words.Summary("Record what came of "+words.List(ids)) + "\n"
		}
		p.sent = sent
		p.commit, err = s.Checkout.CommitPlan(ctx, tip, u.Others, message)
		return err
	})
	if err != nil || p.commit == "" && p.release == nil {
		return err
	}
	if err := s.push(ctx, p); errors.Is(err, remote.ErrLost) {
		return git.ErrElsewhere // the pull takes back what another clone has overtaken
	} else if err != nil || p.commit == "" {
		return err
	}
	_, err = s.pull(ctx, false)
	return err
}

func (s *Syncer) aboutRunning(v *engine.View, files map[string][]byte) bool {
	for file := range files {
		f := v.Plan.File(file)
		if plan.RoleOf(file) != plan.ProgressFile && (f == nil || f.Step == nil || !s.running(f.Step.ID)) {
			return false
		}
	}
	return true
}
