// Package agents lists the coding agents that flow knows: how to recognise each one,
// how to start it, and how to read what it prints. Package role does the starting.
package agents

// An Agent is one coding agent.
type Agent struct {
	// Preset is its name in a role's `agent` key and in `flow setup`. It is "" if flow cannot start it.
	Preset string
	// Name is the name that it acts under, in its shell, in its hooks and over MCP.
	Name string
	// Markers are variables that it sets for the programs that it starts, and that show that it is the caller.
	Markers []string
	// SessionVariables are its other variables. A person's terminal can have them too.
	SessionVariables []string
	// NewDriver is nil if Preset is "".
	NewDriver func() Driver
}

// All returns the agents. If an environment has the markers of several, the first is taken as the caller.
func All() []Agent {
	return []Agent{
		// An editor's extension also sets CLAUDECODE in its user's terminals, but before 2.1.172 there is no other marker.
		{Preset: "claude", Name: "claude-code", NewDriver: claude, Markers: []string{"CLAUDE_CODE_CHILD_SESSION", "CLAUDECODE"},
			SessionVariables: []string{"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT", "CLAUDE_ENV_FILE", "CLAUDE_PROJECT_DIR", "CLAUDE_PID"}},
		{Preset: "codex", Name: "codex", NewDriver: codex, Markers: []string{"CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"}},
		{Preset: "gemini", Name: "gemini", NewDriver: gemini, Markers: []string{"GEMINI_CLI"}, SessionVariables: []string{"GEMINI_SESSION_ID"}},
		{Preset: "opencode", Name: "opencode", NewDriver: openCode, Markers: []string{"OPENCODE"}, SessionVariables: []string{"OPENCODE_PID"}},
		{Name: "cursor", Markers: []string{"CURSOR_AGENT"}},
		{Name: "copilot", Markers: []string{"COPILOT_CLI", "COPILOT_AGENT"}},
		{Preset: "dsh", Name: "dsh", NewDriver: dsh, Markers: []string{"DSH_SHELL"}},
		{Name: "qwen", Markers: []string{"QWEN_CODE"}},
		{Name: "goose", Markers: []string{"GOOSE_TERMINAL"}},
		{Name: "cline", Markers: []string{"CLINE_ACTIVE"}},
		{Name: "antigravity", Markers: []string{"ANTIGRAVITY_AGENT"}},
		{Name: "augment", Markers: []string{"AUGMENT_AGENT"}},
		{Name: "pi", Markers: []string{"PI_CODING_AGENT"}},
	}
}

// commonMarker is set by several agents, and does not say which.
const commonMarker = "AI_AGENT"

// Presets returns the names of the agents that flow can start.
func Presets() (names []string) {
	for _, agent := range All() {
		if agent.Preset != "" {
			names = append(names, agent.Preset)
		}
	}
	return names
}

// Detect names the agent whose environment this is and the variable that shows it, or returns "".
func Detect(getenv func(string) string) (name, variable string) {
	for _, agent := range All() {
		for _, marker := range agent.Markers {
			if getenv(marker) != "" {
				return agent.Name, marker
			}
		}
	}
	if getenv(commonMarker) != "" {
		return "agent", commonMarker
	}
	return "", ""
}

// Variables returns all the variables that would tell a new agent that it is a part of its caller's session.
func Variables() []string {
	names := []string{commonMarker}
	for _, agent := range All() {
		names = append(append(names, agent.Markers...), agent.SessionVariables...)
	}
	return names
}
