package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

// Caller returns the name under which an agent acts, which is the one that flow detects in its shell.
func Caller(agent string) string {
	for _, known := range plan.Agents() {
		if agent != "" && known.Preset == agent {
			return known.Name
		}
	}
	return agent
}

type event struct {
	Name       string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Tool       string          `json:"tool_name"`
	ToolInput  json.RawMessage `json:"tool_input"`
	Prompt     string          `json:"prompt"`
	Subagent   string          `json:"agent_id"`
	// Continued is set when a hook has already kept this turn from ending.
	Continued bool `json:"stop_hook_active"`
	cursorFields
}

// A Reply is what a hook prints. The zero value lets the agent go on.
type Reply struct {
	Decision string  `json:"decision,omitempty"`
	Reason   string  `json:"reason,omitempty"`
	Output   *output `json:"hookSpecificOutput,omitempty"`
	flatReply
}

type output struct {
	Event      string `json:"hookEventName"`
	Context    string `json:"additionalContext,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
}

// A call is one event, in a folder that has a plan.
type call struct {
	*event
	agent string
	// plan acts as the agent's shell does.
	plan *flow.Engine
}

// Handle answers one event of an agent. Where there is no plan, it does nothing.
func Handle(ctx context.Context, agent string, payload []byte, getenv func(string) string) (Reply, error) {
	e := &event{}
	if err := json.Unmarshal(payload, e); err != nil {
		return Reply{}, fmt.Errorf("the hook's input is not the JSON object that %s sends: %w", agent, err)
	}
	if agent == "cursor" {
		e.fromCursor()
	}
	reply, err := handle(ctx, agent, e, getenv)
	return reply.to(agent, e), err
}

func handle(ctx context.Context, agent string, e *event, getenv func(string) string) (Reply, error) {
	e.Dir, _ = filepath.Abs(e.Dir) // if that fails, no plan is found

	// The agent may have left the project's folder for a while, or gone into another plan's.
	var plans []*flow.Engine
	for _, dir := range []string{getenv("FLOW_PLAN"), e.Dir, getenv("CLAUDE_PROJECT_DIR")} {
		if dir == "" {
			continue
		}
		p, err := flow.Open(dir, flow.Actor{Name: cmp.Or(getenv("FLOW_AGENT"), Caller(agent)), Agent: true})
		if err == nil && !slices.ContainsFunc(plans, func(other *flow.Engine) bool { return other.Dir() == p.Dir() }) {
			plans = append(plans, p)
		}
	}
	if len(plans) == 0 {
		return Reply{}, nil
	}
	if e.Name == "PreToolUse" || e.Name == "BeforeTool" {
		return e.deny(objection(ctx, plans, e)), nil
	}
	// A role gets its prompt from flow, and must see nothing else.
	if getenv("FLOW_ROLE") != "" {
		return Reply{}, nil
	}
	return (&call{event: e, agent: agent, plan: plans[0]}).answer(ctx)
}

func (c *call) answer(ctx context.Context) (Reply, error) {
	switch c.Name {
	case "SessionStart":
		c.compacted() // what went before is covered by this brief
		return c.inform(c.brief(ctx)), nil
	case "UserPromptSubmit", "BeforeAgent":
		recorded, err := c.record(ctx)
		if err == nil && c.compacted() {
			recorded = strings.TrimSpace(c.brief(ctx) + "\n\n" + recorded)
		}
		return c.inform(recorded), err
	case "AfterTool":
		if c.compacted() {
			return c.inform(c.brief(ctx)), nil
		}
	case "Stop", "AfterAgent":
		return c.remind(ctx)
	}
	return Reply{}, nil
}

func (e *event) deny(why string) Reply {
	switch {
	case why == "":
		return Reply{}
	case e.Name == "BeforeTool":
		return Reply{Decision: "deny", Reason: "flow: " + why}
	}
	return Reply{Output: &output{Event: e.Name, Permission: "deny", Reason: "flow: " + why}}
}

func (e *event) inform(text string) Reply {
	if text == "" {
		return Reply{}
	}
	return Reply{Output: &output{Event: e.Name, Context: text}}
}

// brief stays within the 10,000 characters of a hook's text that Claude Code and Codex pass on whole.
func (c *call) brief(ctx context.Context) string {
	const budget, most = 2000, 9000
	const heading = "This project's plan is kept by flow. This is the brief; `flow context` gives it again.\n"
	brief, err := c.plan.Context(ctx, flow.ContextOptions{Budget: budget})
	switch {
	case brief == nil:
		return fmt.Sprintf("This project's plan is kept by flow, which could not make the brief: %v. Run `flow check`.", err)
	case len(brief.Text) > most:
		return heading + "It is long, and may reach you cut short: read all of it with `flow context` before you start.\n\n" + brief.Text
	}
	return heading + "\n" + brief.Text
}

const reminderStart = "flow: you still hold "

// remind speaks once for each step in a session, so that it can never keep an agent going round.
func (c *call) remind(ctx context.Context) (Reply, error) {
	if c.Continued {
		return Reply{}, nil
	}
	held, err := c.plan.Held(ctx)
	// With FLOW_AGENT set, the shell and the MCP server go by different names.
	if server, openErr := c.asServer(); err == nil && openErr == nil && len(held) == 0 {
		held, err = server.Held(ctx)
	}
	held = slices.DeleteFunc(held, func(id string) bool { return !c.first("reminded " + id) })
	if len(held) == 0 {
		return Reply{}, err
	}
	return Reply{Decision: "block", Reason: phrase.Of(reminderStart+"%s, unfinished. Finish it with `{flow done %[2]s}`, or record where it stands with "+
		"`{flow note --step %[2]s TEXT}` and give it back with `{flow release %[2]s}`. If you are only waiting for the user, say so and stop: this reminder comes once.",
		strings.Join(held, ", "), held[0]).String()}, nil
}

func (c *call) asServer() (*flow.Engine, error) {
	return flow.Open(c.plan.Dir(), flow.Actor{Name: Caller(c.agent), Agent: true})
}

// record keeps a prompt if the user has opted in, and returns what the agent must be told of that.
func (c *call) record(ctx context.Context) (string, error) {
	words := c.typed()
	if strings.TrimSpace(words) == "" {
		return "", nil
	}
	server, err := c.asServer()
	if err != nil {
		return "", err
	}
	draft, err := server.RecordPrompt(ctx, words)
	if refusal, ok := errors.AsType[*flow.Error](err); ok && refusal.Code == "needs-person" {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("the prompt was not recorded in VOICE.md: %w", err)
	}
	return fmt.Sprintf("flow recorded this prompt in VOICE.md as %[1]s. `flow check` fails until a requirement or a decision mentions %[1]s. "+
		"If it asks for nothing lasting: `flow note --kind decision '%[1]s is not a requirement: WHY'`.", draft.Entry), nil
}

// typed returns the part of a prompt that the user wrote. Agents send their own messages through the same hook.
func (c *call) typed() string {
	words := c.Prompt
	if c.agent == "gemini" {
		if _, after, wrapped := strings.Cut(words, "</hook_context>\n\n"); wrapped && strings.HasPrefix(words, "<hook_context>") {
			words = after
		}
		words, _, _ = strings.Cut(words, "\n--- Content from referenced files ---")
	}
	for _, start := range []string{reminderStart, "<task-notification>", "<hook_prompt", "[Function Response:"} {
		if strings.HasPrefix(words, start) {
			return ""
		}
	}
	if c.Subagent != "" {
		return ""
	}
	return words
}
