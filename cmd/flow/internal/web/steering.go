package web

import (
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

func (r *request) work() (any, error) {
	found, err := r.engine.Inspect(r.Context(), r.FormValue("step"))
	if err != nil {
		return nil, err
	}
	if found.StepWork == nil {
		return nil, usage("no-step", "give a step's id", "%q is not a step", r.FormValue("step"))
	}
	return found.StepWork, nil
}

func (r *request) code() (any, error) { return r.engine.DiffStep(r.Context(), r.FormValue("step")) }

func (r *request) undo() (any, error) { return r.engine.Undo(r.Context(), r.body.Step, r.body.Message) }

func (r *request) stop() (any, error) { return r.engine.Stop(r.Context(), r.body.Now) }

func (r *request) decisions() (any, error) {
	found, err := r.engine.Entries(r.Context(), flow.EntryFilter{Kind: plan.Decision, Step: r.FormValue("step"), Search: r.FormValue("search"), All: true})
	return append([]flow.Entry{}, found...), err
}
