package engine

import (
	"path/filepath"
	"strings"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/paths"
	"github.com/flow/flow/flow/plan"
)

// OpenFile finds the one plan that a file can be part of, and returns the file's path in it. Neither the file
// nor its folder need exist. A STEP.md outside steps/ is part of that plan only while WORKFLOW.md links to it.
func OpenFile(file string, actor Actor) (*Engine, string, error) {
	real, err := paths.Resolve(file)
	if err != nil {
		return nil, "", fault.Wrap(err)
	}
	for _, dir := range possiblePlanDirs(real) {
		if marked, _ := isPlan(dir); !marked {
			continue
		}
		inside, _ := filepath.Rel(dir, real) // both are absolute
		if inside = filepath.ToSlash(inside); pathProblem(inside) != "" {
			break
		}
		e, err := newEngine(dir, actor)
		return e, inside, err
	}
	return nil, "", fault.New(fault.Usage, fault.NoPlan, "start one with `{flow init}`", "%s is not a file of any plan", file)
}

// possiblePlanDirs returns the folders in which a file's plan could be, likeliest first.
func possiblePlanDirs(file string) (dirs []string) {
	dir := filepath.Dir(file)
	if !strings.EqualFold(filepath.Base(file), string(plan.StepFile)) {
		return []string{dir}
	}
	if above := filepath.Dir(dir); strings.EqualFold(filepath.Base(above), "steps") {
		dirs = append(dirs, filepath.Dir(above)) // steps/ always belongs to the plan above it
	}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
