package engine

import (
	"cmp"
	"os"

	"github.com/flow/flow/flow/internal/descent"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/relay"
	"github.com/flow/flow/flow/phrase"
)

// byDescent gives a process that descends from a run's command that command's name, whoever it says that it is.
func (e scope) byDescent() scope {
	caller, found := descent.Find(e.dir)
	if caller.Name != "" || found && !e.actor.Agent {
		e.actor = Actor{Name: cmp.Or(caller.Name, RunName), Agent: true}
	}
	// The variable is for a container, which descent does not reach into.
	if dir := cmp.Or(caller.Relay, os.Getenv(relay.Variable)); relay.Leads(dir, e.dir) {
		e.relay = dir
	}
	return e
}

// RestoreEnv returns getenv with the variables put back that say who a run's command is, if this process
// descends from one and dir is in that run's repository or workspaces.
func RestoreEnv(dir string, getenv func(string) string) func(string) string {
	if !descent.Marked() {
		return getenv
	}
	dir, _ = realFolder(dir) // one that is missing is nobody's
	caller, found := descent.Find(dir)
	if !found {
		return getenv
	}
	restored := map[string]string{"FLOW_AGENT": cmp.Or(caller.Name, getenv("FLOW_AGENT"), RunName)}
	if caller.Role {
		restored["FLOW_ROLE"], restored["FLOW_PLAN"] = caller.Name, caller.Plan
	}
	return func(name string) string { return cmp.Or(restored[name], getenv(name)) }
}

// MustBeOutsideRun refuses a caller that a run has started.
func (e scope) MustBeOutsideRun(action phrase.Text) error {
	if _, found := descent.Find(e.dir); found || os.Getenv("FLOW_TASK") != "" && e.actor.Agent && os.Getenv("FLOW_PLAN") == e.dir {
		return fault.New(fault.NotAllowed, fault.NeedsPerson, "to stop the work on one step, use `{flow ask TEXT --step ID}`", "an agent or a command that a run started cannot %s", action)
	}
	return nil
}
