package dispatch

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// verifyAll runs every check again. again is set if that reopened a step, or the plan has changed meanwhile.
func (l *loop) verifyAll(ctx context.Context, s *survey) (again bool, err error) {
	l.record(journal.Record{Kind: journal.Verifying})
	verifier, free, err := l.verifier(ctx, s.engine)
	if err != nil {
		return false, err
	}
	defer free()
	verified, failure := verifier.Verify(ctx, engine.VerifyOptions{Update: true})
	if verified == nil {
		return false, failure
	}
	for _, step := range verified.Steps {
		if step.Update == "reopened" {
			again = true
			if err := l.regressed(ctx, s, verified, step.ID); err != nil {
				return false, err
			}
		}
	}
	switch {
	case again:
		return true, nil
	case fault.CodeOf(failure) == fault.CheckFailed:
		return false, fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("fix that, or add a step that does; the output is in %s", verified.Log), "no step is left, but %s", failure)
	case failure != nil && !verified.OK:
		return false, failure
	}
	after, err := l.survey(ctx)
	return err == nil && (!after.settled || !slices.Equal(after.unmet, s.unmet) || failure == nil && !sameDemands(s.plan, after.plan)), err
}

// committedSinceVerify reports whether the branch has other code than the last verify saw, as after a commit during the judge's turn.
func (l *loop) committedSinceVerify(ctx context.Context, p *plan.Plan) bool {
	if l.verifiedAt == "" {
		return false
	}
	tip, err := l.checkout.Tip(ctx)
	return err == nil && tip != l.verifiedAt && engine.CodeDiffers(ctx, l.checkout.Repo, p, l.verifiedAt, tip)
}

// sameDemands reports whether a verify of one plan holds for another. A new note is no reason to repeat it: a check may write one each time.
func sameDemands(a, b *plan.Plan) bool {
	return checks.DigestStandards(a.Items(plan.StandardsFile)) == checks.DigestStandards(b.Items(plan.StandardsFile)) &&
		slices.EqualFunc(a.Steps, b.Steps, func(x, y *plan.Step) bool {
			return a.Asked(x) == b.Asked(y) && x.Status == y.Status && bytes.Equal(x.Output, y.Output)
		})
}

// regressed tells the next worker on a step why it was reopened. Steps that keep breaking each other go to a person.
func (l *loop) regressed(ctx context.Context, s *survey, verified *engine.Verification, id string) error {
	var failed checks.Result
	for _, r := range verified.Checks {
		if r.Of == id && !r.OK {
			failed = r
		}
	}
	l.record(journal.Record{Kind: journal.Reopened, Step: id, Text: "it was finished, and now " + checks.Describe(&failed), Detail: failed.Tail, Log: verified.Log})
	l.setAside[id] = setAside{err: fault.New(fault.Invalid, fault.CheckFailed, phrase.Of("fix the work, and run `{flow done %s}`", id), "%s was reopened: %s", id, checks.Describe(&failed))}
	if l.reopened[id]++; l.reopened[id] < max(l.rounds(), 2) {
		return nil
	}
	delete(l.reopened, id)
	return l.block(ctx, s.engine, id, fmt.Sprintf("%s keeps breaking after it is finished: %s. Does it contradict another step?", id, checks.Describe(&failed)))
}
