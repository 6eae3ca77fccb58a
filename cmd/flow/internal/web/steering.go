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
	return struct {
		*flow.StepWork
		Digest string `json:"digest"`
	}{found.StepWork, found.Digest}, nil
}

func (r *request) code() (any, error) { return r.engine.DiffStep(r.Context(), r.FormValue("step")) }

// requirement gives its trace, and the files that the judge left.
func (r *request) requirement() (any, error) {
	shown, err := r.engine.Show(r.Context(), r.FormValue("id"), "")
	if err != nil {
		return nil, err
	}
	files := []string{}
	for _, link := range shown.Trace {
		if link.Verdict != nil {
			files = append(files, r.engine.KeptFiles(link.Verdict.Source)...)
		}
	}
	return struct {
		*flow.Shown
		Files []string `json:"files"`
	}{shown, files}, nil
}

// asSeen refuses to write if the step has changed since the person was shown it.
func (r *request) asSeen() *flow.Engine { return r.engine.AsSeen(r.body.Step, r.body.Seen) }

func (r *request) undo() (any, error) {
	return r.asSeen().Undo(r.Context(), r.body.Step, r.body.Message)
}

func (r *request) tick() (any, error) { return r.asSeen().Tick(r.Context(), r.body.Step, r.body.Box) }

func (r *request) done() (any, error) {
	var opts flow.DoneOptions
	if r.body.Text != "" {
		opts.Output = []byte(r.body.Text)
	}
	return r.asSeen().Done(r.Context(), r.body.Step, opts)
}

// sendBack reopens a step and keeps its code. Its next worker is told why.
func (r *request) sendBack() (any, error) {
	if _, err := r.decision(); err != nil {
		return nil, err
	}
	return r.asSeen().Set(r.Context(), r.body.Step, flow.Setting{Key: "status", Value: "todo"})
}

func (r *request) decision() (any, error) {
	return r.asSeen().Note(r.Context(), r.body.Text, flow.NoteOptions{Kind: plan.Decision, Step: r.body.Step})
}

func (r *request) say() (any, error) { return r.engine.Say(r.Context(), r.body.Text) }

func (r *request) stop() (any, error) { return r.engine.Stop(r.Context(), r.body.Now) }

func (r *request) decisions() (any, error) {
	found, err := r.engine.Entries(r.Context(), flow.EntryFilter{Kind: plan.Decision, Step: r.FormValue("step"), Search: r.FormValue("search"), All: true})
	return append([]flow.Entry{}, found...), err
}
