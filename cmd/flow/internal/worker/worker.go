// Package worker keeps a role that flow started on its own name and its own plan, whatever its agent's settings
// or its model ask for. It works in a workspace, and what it wrote to the copy of the plan there would reach nobody.
package worker

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/flow/plan"
)

// Name returns the name of the role in whose environment this is, or "".
func Name(getenv func(string) string) string {
	if getenv("FLOW_ROLE") == "" {
		return ""
	}
	return getenv("FLOW_AGENT")
}

// Plan returns the folder of the role's plan, if dir is in a workspace or another worktree, and leads to a copy of that plan or
// to none. Otherwise it returns dir.
func Plan(ctx context.Context, dir string, getenv func(string) string) string {
	home, actor := getenv("FLOW_PLAN"), flow.Actor{Name: Name(getenv), Agent: true}
	if actor.Name == "" || home == "" || dir == home {
		return dir
	}
	own, err := flow.Open(home, actor)
	if err != nil {
		return dir
	}
	tops, err := flow.Checkouts(ctx, own.Dir())
	if err != nil {
		return dir
	}
	place, _ := filepath.Rel(tops[0], own.Dir()) // it is inside
	folder, _ := filepath.Abs(dir)
	folder, _ = paths.Resolve(folder)
	// A workspace is a repository of its own, and only it knows whose.
	if theirs, _ := flow.Checkouts(ctx, folder); slices.Contains(theirs, tops[0]) && !slices.Contains(tops, theirs[0]) {
		tops = append(tops, theirs[0])
	}
	found, _ := flow.Open(dir, actor) // nil if there is none
	// The role of a plan that extends another works in that other plan's folder, and means its own.
	if project, _ := filepath.Rel(tops[0], own.ProjectDir()); found != nil && slices.ContainsFunc(tops[1:], func(top string) bool {
		at := filepath.Join(top, project)
		return found.Dir() == at || found.Dir() == filepath.Join(at, ".agent")
	}) {
		found = nil
	}
	if slices.ContainsFunc(tops[1:], func(top string) bool {
		return paths.Within(top, folder) && !paths.Within(top, own.Dir()) &&
			(found == nil || found.Dir() == filepath.Join(top, place) || !paths.Within(top, found.Dir()))
	}) {
		return own.Dir()
	}
	return dir
}

// CheckCopy checks the planner's copy of the plan. Editing that is its job, so no edit there is unconfirmed.
func CheckCopy(ctx context.Context, dir string, actor flow.Actor) (*flow.Report, error) {
	p, err := flow.Open(dir, actor)
	if err != nil {
		return nil, err
	}
	report, err := p.Check(ctx, flow.CheckOptions{})
	if report != nil {
		report.Diagnostics = slices.DeleteFunc(report.Diagnostics, func(d plan.Diagnostic) bool { return d.Code == "unconfirmed" })
	}
	return report, err
}
