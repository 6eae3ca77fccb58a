package dispatch

import (
	"context"
	"slices"

	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/planning"
	"github.com/flow/flow/flow/plan"
)

// A moment is how far a run had come when it had a requirement judged. The user's own commits do not move it on,
// or a run beside someone who keeps committing would never end.
type moment struct{ steps, answers int }

// judgeTask returns the judge's turn for the requirements whose steps are done. Once no step is left, it sets
// lastJudging instead, which is for the must-nots too, and for all that was judged on other code.
func (g *goalSurvey) judgeTask(ctx context.Context) *task {
	if g.settings.Run.Judge == "" || g.scope != nil || g.opts.OnlyPlan {
		return nil
	}
	at := moment{steps: g.finishedSteps}
	for _, m := range g.plan.Memos {
		if m.Kind == plan.Answer {
			at.answers++
		}
	}
	var now, last []string
	for _, r := range g.requirements {
		verdict, cause := g.states.VerdictOn(r), planning.Cause{Kind: planning.NoVerdict, Of: r.ID}
		if !r.ReadyToJudge() || verdict != nil && !verdict.Agent && verdict.Rejects != "" {
			continue
		}
		then, seen := g.judgedAt[r.ID]
		question := g.history.Question(cause)
		// A person who has judged for themselves has answered.
		if question != "" && verdict != nil && !verdict.Agent && verdict.Time >= g.plan.Memo(question).Time {
			continue
		}
		switch g.causes = append(g.causes, cause); {
		case question != "":
			g.hold(cause, question, "", "")
			g.unjudged = append(g.unjudged, r.ID)
		case verdict == nil && r.Done+r.Archived > 0 && !g.settled:
			now = append(now, r.ID)
		case verdict == nil:
			last = append(last, r.ID)
		// A person may have fixed it by hand.
		case r.Verdict == plan.Rejected && (!seen || then.answers != at.answers) && g.codeDiffers(ctx, verdict.Commit):
			now = append(now, r.ID)
		case g.settled && (!seen || then != at) && g.codeDiffers(ctx, verdict.Commit):
			last = append(last, r.ID)
		}
	}
	g.unjudged = slices.Concat(g.unjudged, now, last)
	if g.running[judgeKey] != nil {
		return nil
	}
	turnFor := func(ids []string) (t *task) {
		if ids != nil {
			if t = g.turnOf(judgeKey, g.settings.Run.Judge); t != nil {
				t.judged, t.moment = ids, at
			}
		}
		return t
	}
	if g.settled {
		g.lastJudging = turnFor(last)
	}
	return turnFor(now)
}

// codeDiffers reports whether the branch has anything but the plan's files other than a commit had them.
func (g *goalSurvey) codeDiffers(ctx context.Context, commit string) bool {
	if g.pool == nil {
		return false
	}
	tip, err := g.checkout.Tip(ctx)
	differs, known := g.compared[[2]string{commit, tip}]
	if !known {
		differs = err != nil || engine.CodeDiffers(ctx, g.checkout.Repo, g.plan, commit, tip)
		g.compared[[2]string{commit, tip}] = differs
	}
	return differs
}
