package engine

import (
	"io"
	"os"
	"path/filepath"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

// hasForeignWorkflow reports whether a folder's WORKFLOW.md is the configuration of another tool, as Symphony's is.
// One that has steps beside it or links to them is a plan too.
func hasForeignWorkflow(dir string) bool {
	name := filepath.Join(dir, string(plan.WorkflowFile))
	if _, err := os.Lstat(filepath.Join(dir, "steps")); err == nil {
		return false
	}
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, plan.MaxFileSize)) // loading the plan reports that
	front := markdown.Parse(data).Front
	return (front.Get("tracker") != nil || front.Get("polling") != nil) && len(plan.Parse(string(plan.WorkflowFile), data).Links) == 0
}

// roomForPlan returns the folder in which a plan for dir belongs: dir, unless another tool has the name WORKFLOW.md there.
func roomForPlan(dir string) string {
	if marked, _ := isPlan(dir); !marked && hasForeignWorkflow(dir) {
		return filepath.Join(dir, agentFolder)
	}
	return dir
}

// noPlanIn says what a folder has in the place of a plan.
func noPlanIn(dir string, sources []string) error {
	hint := phrase.Text("start one with `{flow init}`, or name its folder with {-C}")
	if sources != nil {
		hint = phrase.Of("`{flow import}` starts one from %s, and `{flow init}` an empty one; or name its folder with {-C}", firstAndCount(sources))
	}
	if hasForeignWorkflow(dir) {
		return fault.New(fault.Usage, fault.NoPlan, hint, "there is no plan in %s or above it: the WORKFLOW.md there configures another tool, such as Symphony", dir)
	}
	return fault.New(fault.Usage, fault.NoPlan, hint, "there is no WORKFLOW.md or GOAL.md in %s or above it", dir)
}
