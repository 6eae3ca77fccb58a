package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/revision"
)

// IsPlanFile is [IsPlanFile] for the view's plan.
func (v *View) IsPlanFile(file string) bool { return IsPlanFile(v.Plan, file) }

// IsPlanFile reports whether a path from the plan's folder is a file of the plan, or would become one.
func IsPlanFile(p *plan.Plan, file string) bool {
	return pathProblem(file) == "" && (isPlanFileByName(file) || p.File(pathAsInPlan(p, file)) != nil)
}

// isPlanFileByName reports whether any plan would take a file at this path: a document, or steps/ID/STEP.md.
// A STEP.md elsewhere is a plan file only if WORKFLOW.md links to it, and the plan must be read to tell.
func isPlanFileByName(file string) bool {
	if role := plan.RoleOf(file); role != plan.StepFile {
		return role != ""
	}
	parts := strings.Split(file, "/")
	return len(parts) == 3 && strings.EqualFold(parts[0], "steps") && !strings.HasPrefix(parts[1], ".")
}

// pathProblem says why a draft can never touch this path, or returns "".
func pathProblem(file string) string {
	if err := revision.CheckPath(file); err != nil {
		return "this is outside the plan: " + err.Error()
	}
	if plan.RoleOf(file) == "" {
		return "this is not a plan file"
	}
	return ""
}

// pathAsInPlan returns a path as the plan spells it, since names match in any letter case.
func pathAsInPlan(p *plan.Plan, file string) string {
	if clean := path.Clean(file); !slices.Contains(strings.Split(file, "/"), "..") && file != "" {
		file = clean
	}
	role := plan.RoleOf(file)
	if p.File(file) != nil || role == "" || role == plan.ArchiveFile || role == plan.StepsArchive {
		return file
	}
	if role != plan.StepFile {
		if f := p.Document(role); f != nil {
			return f.Path
		}
	} else if step := p.Step(path.Base(path.Dir(file))); step != nil && strings.EqualFold(path.Dir(path.Dir(step.Path)), path.Dir(path.Dir(file))) {
		return step.Path
	}
	return file
}
