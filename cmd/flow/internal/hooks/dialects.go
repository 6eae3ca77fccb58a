package hooks

import "cmp"

// cursorFields are what Cursor sends in place of Claude Code's fields.
type cursorFields struct {
	Conversation string `json:"conversation_id"`
	Status       string `json:"status"`
	Loops        int    `json:"loop_count"`
}

// fromCursor gives one of Cursor's events the shape of Claude Code's.
func (e *event) fromCursor() {
	e.Name = map[string]string{"sessionStart": "SessionStart", "preToolUse": "PreToolUse", "beforeSubmitPrompt": "UserPromptSubmit", "stop": "Stop"}[e.Name]
	// A turn that failed, or that the user interrupted, is not the agent choosing to stop.
	e.Session, e.Continued = cmp.Or(e.Conversation, e.Session), e.Loops > 0 || e.Status != "completed"
}

// flatReply has the fields that Cursor and Copilot read in place of hookSpecificOutput.
type flatReply struct {
	Continue      bool   `json:"continue,omitempty"`
	Permission    string `json:"permission,omitempty"`
	ToUser        string `json:"user_message,omitempty"`
	ToAgent       string `json:"agent_message,omitempty"`
	CursorContext string `json:"additional_context,omitempty"`
	FollowUp      string `json:"followup_message,omitempty"`

	CopilotContext    string `json:"additionalContext,omitempty"`
	CopilotPermission string `json:"permissionDecision,omitempty"`
	CopilotReason     string `json:"permissionDecisionReason,omitempty"`
}

// to puts a reply into the words that an agent knows.
func (r Reply) to(agent string, e *event) Reply {
	out := cmp.Or(r.Output, &output{})
	switch agent {
	case "cursor":
		flat := flatReply{Continue: e.Name == "UserPromptSubmit", CursorContext: out.Context, FollowUp: r.Reason}
		if e.Name == "PreToolUse" { // it blocks the tool if the reply does not fit its schema
			flat.Permission, flat.ToUser, flat.ToAgent = cmp.Or(out.Permission, "allow"), out.Reason, out.Reason
		}
		return Reply{flatReply: flat}
	case "copilot":
		return Reply{Decision: r.Decision, Reason: r.Reason, flatReply: flatReply{CopilotContext: out.Context, CopilotPermission: out.Permission, CopilotReason: out.Reason}}
	}
	return r
}
