package plan

import "github.com/flow/flow/flow/internal/agents"

// An Agent is a coding agent that flow knows.
type Agent struct {
	// Name is the name that it acts under, such as "claude-code".
	Name string
	// Preset is its name in a role's agent key, such as "claude", or "" if flow cannot start it.
	Preset string
}

// Agents returns the coding agents that flow knows.
func Agents() []Agent {
	return mapSlice(agents.All(), func(a agents.Agent) Agent { return Agent{Name: a.Name, Preset: a.Preset} })
}
