package role

// A marker is a variable that a coding agent sets for the programs that it starts.
type marker struct {
	name  string
	agent string // whom it gives away; "" if a person's terminal can have it too
}

// markers are in the order in which they are believed.
func markers() []marker {
	return []marker{
		{"CLAUDECODE", "claude-code"},
		{"CODEX_THREAD_ID", "codex"}, {"CODEX_SANDBOX", "codex"}, {"CODEX_SANDBOX_NETWORK_DISABLED", "codex"},
		{"GEMINI_CLI", "gemini"},
		{"OPENCODE", "opencode"},
		{"CURSOR_AGENT", "cursor"},
		{"AI_AGENT", "agent"},
		{name: "CLAUDE_CODE_ENTRYPOINT"}, {name: "CLAUDE_CODE_SESSION_ID"}, {name: "CLAUDE_CODE_SSE_PORT"},
		{name: "CLAUDE_ENV_FILE"}, {name: "CLAUDE_PROJECT_DIR"}, {name: "GEMINI_SESSION_ID"}, {name: "OPENCODE_PID"},
	}
}

// Detect names the coding agent whose environment this is, or returns "".
func Detect(getenv func(string) string) string {
	for _, m := range markers() {
		if m.agent != "" && getenv(m.name) != "" {
			return m.agent
		}
	}
	return ""
}

// markerNames would tell a role's agent that it is a part of the caller's session.
func markerNames() (names []string) {
	for _, m := range markers() {
		names = append(names, m.name)
	}
	return names
}
