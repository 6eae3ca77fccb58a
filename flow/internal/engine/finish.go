package engine

import (
	"context"

	"github.com/flow/flow/flow/internal/checks"
	"github.com/flow/flow/flow/internal/panel"
	"github.com/flow/flow/flow/plan"
)

// A Prepared is a draft that has been validated under the plan's lock, and is not written yet.
type Prepared struct {
	*View
	Draft string
	// Files are the draft's changes, or nil if it has to wait for review.
	Files map[string]*Change
	write func() error
}

// Write commits the draft, or keeps one that has to wait for review. It ends the view.
// inHead has the plan's files that git's HEAD has gained since the view began.
func (p *Prepared) Write(inHead map[string][]byte) error {
	behind := map[string][]byte{}
	for file, committed := range inHead {
		is, err := p.Read(file)
		if c := p.Files[file]; c != nil {
			is, err = c.New, nil
		}
		if err != nil {
			return err
		} else if !sameText(is, committed) {
			behind[file] = committed
		}
	}
	if len(behind) > 0 {
		if err := p.tx.noteBehind(behind); err != nil {
			return err
		}
	}
	return p.write()
}

// A Finishing is work whose checks have passed and that a panel has approved.
type Finishing struct {
	Job *checks.Job
	// Renew are finished steps whose checks passed on the same files.
	Renew     []*checks.Job
	Approvals []panel.Verdict
	// Require runs first under the lock, and can refuse the finish.
	Require func(*View) error
}

// Finished is what came of [Engine.Finish].
type Finished struct {
	Draft string
	// Pending is set if the policy wants more approvals of the finish than of the work.
	Pending bool
	// Ending says why the step is blocked, if the draft blocks it instead of finishing it.
	Ending error

	draft *draft
}

// Finish prepares the draft that ends a step, and hands it to land, which writes it or not.
func (e *Engine) Finish(ctx context.Context, f Finishing, land func(*Prepared) error) (*Finished, error) {
	out := &Finished{}
	err := e.update(ctx, func(tx *planTx) (err error) {
		if err := f.Require(tx.asView()); err != nil {
			return err
		}
		if out.draft, err = tx.compose("finish "+f.Job.Step.ID, func(ed *edit) (err error) {
			out.Ending, err = ed.finishAndRenew(f.Job, nil, f.Renew)
			return err
		}); err != nil {
			return err
		}
		for _, v := range f.Approvals {
			v.Time, v.Digest = now(), out.draft.digest()
			out.draft.Verdicts = append(out.draft.Verdicts, v)
		}
		return tx.submitWith(out.draft, func(p *Prepared) error {
			out.Draft, out.Pending = p.Draft, p.Files == nil
			return land(p)
		})
	})
	return out, err
}

// KeepPending keeps a finish that waits for review, and that land did not write.
func (e *Engine) KeepPending(ctx context.Context, f *Finished) error {
	return e.update(ctx, func(tx *planTx) error { return tx.save(f.draft) })
}

// finishAndRenew also renews the proofs of the finished steps whose checks passed on the same files.
func (ed *edit) finishAndRenew(j *checks.Job, blocked *checks.Result, renew []*checks.Job) (ending, err error) {
	if j.Step.Loop == nil { // a loop is about to reopen some of them
		if err := ed.renewProofs(renew); err != nil {
			return nil, err
		}
	}
	return ed.finish(j, blocked)
}

func (ed *edit) renewProofs(jobs []*checks.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	states := ed.plan.States(plan.Given{})
	for _, j := range jobs {
		if step, _ := ed.unchanged(j); step != nil && ed.renewable(step, j, states.Of(step)) {
			if err := ed.renew(step, j); err != nil {
				return err
			}
		}
	}
	return nil
}
