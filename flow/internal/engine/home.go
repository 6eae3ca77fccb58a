package engine

import "github.com/flow/flow/flow/internal/fault"

// CopyAt returns the engine for this plan as another worktree has it in dir. Its logs and the record of its runs are kept here.
func (e *Engine) CopyAt(dir string) (*Engine, error) {
	dir, err := realFolder(dir)
	if err != nil {
		return nil, err
	}
	if marked, _ := isPlan(dir); !marked {
		return nil, fault.New(fault.Usage, fault.NoPlan, "commit the plan", "there is no WORKFLOW.md or GOAL.md in %s", dir)
	}
	other, err := newEngine(dir, e.actor)
	if err == nil {
		other.home = e
	}
	return other, err
}

// Home returns the plan that [Engine.CopyAt] made this one from, or else this one.
func (e *Engine) Home() *Engine {
	if e.home != nil {
		return e.home
	}
	return e
}

// records is the plan whose store has the logs and the record of runs.
func (e scope) records() scope {
	if e.home != nil {
		return e.home.scope
	}
	return e
}
