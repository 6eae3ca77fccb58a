// Package setup writes what a coding agent needs to work with flow into a project's own files, and takes it out again.
// It works out every change in memory first, so one file that cannot be edited stops it before anything is written.
package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/flow/flow/cmd/flow/internal/hooks"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/revision"
)

// Options say what to do, for which of the Agents.
type Options struct {
	Agent        string
	Undo, DryRun bool
	// RecordPrompts turns the recording of prompts on or off. Nil leaves it as it is.
	RecordPrompts *bool
	// Program is the flow for git's hook to use when there is none on the PATH.
	Program string
}

// A Result is what was changed, or in a dry run would be.
type Result struct {
	Agent   string   `json:"agent"`
	Dir     string   `json:"dir"`
	DryRun  bool     `json:"dry_run"`
	Changes []Change `json:"changes"`
	// Policy is the draft that changes IMPLEMENTATION.md, if there is one.
	Policy *flow.Draft `json:"policy,omitempty"`
	// Hook is git's pre-commit hook, unless that was left alone.
	Hook          *flow.Hook `json:"hook,omitempty"`
	RecordPrompts bool       `json:"record_prompts"`
	Notes         []string   `json:"notes"`
}

// A Change is what happens to one file.
type Change struct {
	Path string `json:"path"`
	// Action is "create", "update" or "delete"; or "propose" for a change that waits for approval.
	Action string `json:"action"`
	Diff   string `json:"diff"`
	// Own is set for a file that holds nothing of the user's, whose diff is therefore of little interest.
	Own bool `json:"-"`
}

// A job is one run.
type job struct {
	Options
	plan   *flow.Engine
	dir    string
	record *record
	files  []*file
	rules  *file // IMPLEMENTATION.md, which only the engine writes
	own    map[*file]bool
	result *Result
}

// Run sets an agent up in the plan's project folder, or undoes that. If the policy has to wait for
// a person's approval, all else is done, and it returns the result with the engine's error.
func Run(ctx context.Context, p *flow.Engine, actor flow.Actor, opts Options) (*Result, error) {
	// An agent is set up once for a project, so that is done for the plan that the others extend.
	if top, err := flow.Open(p.ProjectDir(), actor); err == nil && p.Dir() != filepath.Join(p.ProjectDir(), ".agent") {
		p = top
	}
	j := &job{Options: opts, plan: p, dir: p.ProjectDir(), own: map[*file]bool{}}
	j.result = &Result{Agent: opts.Agent, Dir: j.dir, DryRun: opts.DryRun, Changes: []Change{}, Notes: []string{}}
	if err := j.admit(actor); err != nil {
		return nil, err
	}
	files, err := j.prepare(ctx, actor)
	if err != nil {
		return nil, err
	}
	var pending *flow.Error
	if !j.DryRun {
		err = j.write(files, func() (err error) {
			pending, err = j.submitRules(ctx, actor)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	j.describe(files, actor.Agent)
	if err := j.choosePrompts(ctx); err != nil {
		return j.result, err
	}
	if err := j.gitHook(ctx); err != nil {
		return j.result, err
	}
	if !j.Undo && !j.DryRun && len(files) > 0 {
		j.note("%s", setupOf(j.Agent).next)
	}
	if pending != nil {
		return j.result, pending
	}
	return j.result, nil
}

// admit refuses a caller or a folder for which this must not be done.
func (j *job) admit(actor flow.Actor) error {
	// The engine would refuse these too, but only after the files were written.
	if j.Undo || j.RecordPrompts != nil {
		if err := actor.CheckGuardChange(); err != nil {
			return err
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		if home, err = paths.Resolve(home); err == nil && home == j.dir {
			return flow.NewError(flow.Usage, "usage", "start a plan in the project's own folder with `{flow init}`",
				"the plan that was found is in your home folder, where these files would apply to every project")
		}
	}
	return nil
}

func (j *job) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(j.result.Notes, note) {
		j.result.Notes = append(j.result.Notes, note)
	}
}

// prepare works out the files to write, in an order that lets a second run finish an interrupted one.
func (j *job) prepare(ctx context.Context, actor flow.Actor) ([]*file, error) {
	recordedIn, err := j.file(recordFile)
	if err == nil {
		j.record, err = parseRecord(recordedIn.old)
	}
	if err != nil {
		return nil, unusable(recordFile, err)
	}
	r := j.record
	known := slices.Contains(r.Agents, j.Agent)
	r.Agents = with(r.Agents, j.Agent, !j.Undo)
	if j.Undo || j.RecordPrompts != nil {
		r.Prompts = with(r.Prompts, j.Agent, !j.Undo && *j.RecordPrompts)
	} else if actor.Agent {
		// An agent can edit the record, and must not stop the recording that way.
		if recorded, err := j.plan.PromptsAllowed(ctx, hooks.Caller(j.Agent)); err != nil {
			return nil, err
		} else if recorded {
			r.Prompts = with(r.Prompts, j.Agent, true)
		}
	}
	switch {
	case !j.Undo:
		err = j.addParts(ctx, !known)
	case known:
		err = j.removeParts()
	default:
		j.note("%s does not list %s as set up, so its files stay as they are", recordFile, j.Agent)
	}
	if err == nil {
		err = j.prepareRules()
	}
	recordedIn.new, j.own[recordedIn] = r.bytes(recordedIn.old), true
	files := slices.DeleteFunc(slices.Clone(j.files), func(f *file) bool { return !f.changed() })
	if j.Undo && len(files) > 0 && files[0] == recordedIn {
		files = append(files[1:], recordedIn)
	}
	return files, err
}

func (j *job) describe(files []*file, proposed bool) {
	if j.rules.changed() {
		files = append(slices.Clone(files), j.rules)
	}
	for _, f := range files {
		change := Change{Path: f.name, Action: "update", Diff: revision.Unified(f.name, f.old, f.new), Own: j.own[f]}
		switch {
		case f == j.rules && proposed:
			change.Action = "propose"
		case f.old == nil:
			change.Action = "create"
		case f.new == nil:
			change.Action = "delete"
		}
		j.result.Changes = append(j.result.Changes, change)
	}
}

// choosePrompts keeps the user's choice about prompts, which is for this checkout only.
func (j *job) choosePrompts(ctx context.Context) error {
	caller := hooks.Caller(j.Agent)
	was, err := j.plan.PromptsAllowed(ctx, caller)
	if err != nil {
		return err
	}
	wanted := was && slices.Contains(j.record.Prompts, j.Agent)
	if j.RecordPrompts != nil {
		wanted = *j.RecordPrompts
	}
	switch j.result.RecordPrompts = wanted; {
	case wanted:
		j.note("Every prompt that you send in this checkout goes into VOICE.md, word for word. That file is committed, so type no secrets. " +
			"`flow check`, and so git's hook, fails until a requirement or a decision mentions each one's id. --record-prompts=false stops it.")
	case was:
		j.note("Your prompts are no longer recorded. Those in VOICE.md stay.")
	}
	if wanted == was || j.DryRun {
		return nil
	}
	return j.plan.AllowPrompts(ctx, caller, wanted)
}
