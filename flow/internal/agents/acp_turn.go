package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"
)

// WroteUnasked is the kind of Problem for a reviewer that changed a file without asking for permission.
const WroteUnasked = "wrote unasked"

// acpGreetingTime allows for a command that first downloads the agent.
const acpGreetingTime = 3 * time.Minute

func (c *acpClient) Talk(turn Turn, stdin io.Writer) <-chan struct{} {
	ctx, stop := context.WithCancel(context.Background())
	fromAgent, toSDK := io.Pipe()
	c.turn, c.toSDK, c.stop, c.stopped = turn, toSDK, stop, make(chan struct{})
	conn := acp.NewConnection(c.handle, stdin, fromAgent)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		defer close(c.stopped)
		defer stop()
		defer fromAgent.Close() // the SDK stops reading at a line that is too long for it
		outcome := c.converse(ctx, conn)
		c.mu.Lock()
		defer c.mu.Unlock()
		outcome.Problem = cmp.Or(c.outcome.Problem, outcome.Problem)
		c.outcome = outcome
	}()
	return c.stopped
}

func (c *acpClient) converse(ctx context.Context, conn *acp.Connection) (r Report) {
	session, err := c.begin(ctx, conn)
	if err != nil {
		return Report{Problem: acpProblem(err)}
	}
	r.Began = true
	answer, refused, err := c.prompt(ctx, conn, session, c.turn.Prompt, &r)
	for again := 0; refused && again < 3; again++ { // Copilot CLI ends its turn at a refusal
		answer, refused, err = c.prompt(ctx, conn, session, "You may only read and search. Go on without that tool, and answer as you were asked.", &r)
	}
	if err != nil {
		r.Problem = acpProblem(err)
	} else if r.Finished = true; answer != acp.StopReasonEndTurn {
		r.Problem = &Problem{Message: fmt.Sprintf("its turn ended with the stop reason %q", answer)}
	}
	return r
}

// prompt also reports whether the turn ended with no answer after a tool was refused.
func (c *acpClient) prompt(ctx context.Context, conn *acp.Connection, session acp.SessionId, text string, r *Report) (_ acp.StopReason, refused bool, _ error) {
	c.mu.Lock()
	c.session, c.said, c.refused = session, nil, false
	c.mu.Unlock()
	// The SDK's own type drops a usage that lacks any of its parts.
	type response struct {
		StopReason acp.StopReason
		Usage      struct{ TotalTokens int64 }
	}
	answer, err := acp.SendRequest[response](conn, ctx, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}})
	if answer.Usage.TotalTokens > 0 {
		r.Usage.Raise(Usage{Tokens: &answer.Usage.TotalTokens}) // it may be the whole session's, so it is not added up
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil && c.complaint != "" {
		err = &acp.RequestError{Message: c.complaint}
	}
	return answer.StopReason, err == nil && c.refused && len(c.said) == 0, err
}

type acpGreeting struct {
	ProtocolVersion int
	AgentInfo       struct{ Name string }
}

// begin opens a session, and sets its model and mode.
func (c *acpClient) begin(ctx context.Context, conn *acp.Connection) (acp.SessionId, error) {
	greeting, cancel := context.WithTimeout(ctx, acpGreetingTime)
	defer cancel()
	// flow offers no files or terminals: what the agent does, it does itself, inside the sandbox.
	agent, err := acp.SendRequest[acpGreeting](conn, greeting, acp.AgentMethodInitialize, acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	switch {
	case errors.Is(greeting.Err(), context.DeadlineExceeded):
		return "", fmt.Errorf("it gave no answer in %s: does its command lack a flag such as --acp?", acpGreetingTime)
	case err != nil:
		return "", err
	case agent.ProtocolVersion != acp.ProtocolVersionNumber:
		return "", fmt.Errorf("it speaks version %d of the protocol, and flow speaks version %d", agent.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	c.mu.Lock()
	c.isCopilot = agent.AgentInfo.Name == "Copilot"
	c.mu.Unlock()
	request := acp.NewSessionRequest{Cwd: c.turn.Dir, McpServers: c.servers()}
	session, err := acp.SendRequest[acp.NewSessionResponse](conn, ctx, acp.AgentMethodSessionNew, request)
	if err != nil && len(request.McpServers) > 0 { // some agents take no servers, and a worker has flow in its shell too
		request.McpServers = []acp.McpServer{}
		session, err = acp.SendRequest[acp.NewSessionResponse](conn, ctx, acp.AgentMethodSessionNew, request)
	}
	if err == nil && c.turn.Model != "" {
		err = c.setModel(ctx, conn, session)
	}
	if mode := askingMode(session.Modes); err == nil && c.turn.ReadOnly && mode != "" {
		err = conn.SendRequestNoResult(ctx, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: session.SessionId, ModeId: mode})
	}
	return session.SessionId, err
}

// servers names flow's variables, since an agent may hide its own environment from a server.
func (c *acpClient) servers() []acp.McpServer {
	if c.turn.ReadOnly {
		return []acp.McpServer{}
	}
	server := &acp.McpServerStdio{Name: "flow", Command: "flow", Args: []string{"mcp"}, Env: []acp.EnvVariable{}}
	for _, entry := range c.turn.Env {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "FLOW_") {
			server.Env = append(server.Env, acp.EnvVariable{Name: name, Value: value})
		}
	}
	return []acp.McpServer{{Stdio: server}}
}

func (c *acpClient) setModel(ctx context.Context, conn *acp.Connection, session acp.NewSessionResponse) error {
	// Before the protocol had options, agents took this request.
	method, params := "session/set_model", any(map[string]any{"sessionId": session.SessionId, "modelId": c.turn.Model})
	for _, option := range session.ConfigOptions {
		if s := option.Select; s != nil && (s.Id == "model" || s.Category != nil && *s.Category == acp.SessionConfigOptionCategoryModel) {
			method, params = acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionValueId{SessionId: session.SessionId, ConfigId: s.Id, Value: acp.SessionConfigValueId(c.turn.Model)}
			break
		}
	}
	if p := acpProblem(conn.SendRequestNoResult(ctx, method, params)); p != nil {
		return fmt.Errorf("it did not accept the model %q; if it has a flag for the model, pass $FLOW_MODEL to that in the role's command: %s", c.turn.Model, p.Message)
	}
	return nil
}

// askingMode returns the mode to change to, so that the agent writes nothing without asking, or "".
func askingMode(modes *acp.SessionModeState) acp.SessionModeId {
	for _, id := range []acp.SessionModeId{"read-only", "ask", "default"} {
		if modes == nil || modes.CurrentModeId == id {
			break
		}
		if slices.ContainsFunc(modes.AvailableModes, func(m acp.SessionMode) bool { return m.Id == id }) {
			return id
		}
	}
	return ""
}

// acpProblem is nil for an agent that has gone, whose exit code says more.
func acpProblem(err error) *Problem {
	refusal, ok := errors.AsType[*acp.RequestError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return &Problem{Message: err.Error()}
	case strings.Contains(string(refusal.Data), "peer disconnected") || strings.Contains(string(refusal.Data), io.ErrClosedPipe.Error()):
		return nil
	}
	p := &Problem{Message: strings.TrimSpace(refusal.Message + " " + string(refusal.Data))}
	switch {
	case refusal.Code == acp.NewAuthRequired(nil).Code:
		p.Status = http.StatusUnauthorized
	case refusal.Code >= 400 && refusal.Code < 600: // as Gemini CLI does
		p.Status = refusal.Code
	default:
		// With no status, it may be a usage limit in words that flow does not know, which would use up every step's rounds.
		p.Retryable = true
	}
	return p
}

// acpPermission is the part of a request for permission that flow reads.
type acpPermission struct {
	ToolCall struct {
		ToolCallID acp.ToolCallId
		Kind       string // the SDK's type would read a missing kind as "other"
	}
	Options []acpOption
}

type acpOption struct {
	OptionID acp.PermissionOptionId
	Kind     acp.PermissionOptionKind
}

// handle answers the agent's requests, of which flow knows one.
func (c *acpClient) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	var request acpPermission
	if method != acp.ClientMethodSessionRequestPermission {
		return nil, acp.NewMethodNotFound(method)
	} else if err := json.Unmarshal(params, &request); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	// "Always" comes last, since an agent may save that in the user's settings.
	wanted := []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways}
	if !c.permits(request.ToolCall.ToolCallID, acp.ToolKind(request.ToolCall.Kind)) {
		wanted = []acp.PermissionOptionKind{acp.PermissionOptionKindRejectOnce}
	}
	for _, kind := range wanted {
		if i := slices.IndexFunc(request.Options, func(o acpOption) bool { return o.Kind == kind }); i >= 0 {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(request.Options[i].OptionID)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}

func (c *acpClient) permits(id acp.ToolCallId, kind acp.ToolKind) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	tool := c.noteTool(id, kind, "")
	c.said = nil
	if !c.turn.ReadOnly || slices.Contains([]acp.ToolKind{acp.ToolKindRead, acp.ToolKindSearch, acp.ToolKindThink}, tool.kind) {
		return true
	}
	tool.refused, c.refused = true, true
	c.tools[id] = tool
	return false
}

// noteTool adds to what is known of a reviewer's tool call, since each message holds only what has changed.
func (c *acpClient) noteTool(id acp.ToolCallId, kind acp.ToolKind, title string) acpTool {
	tool := c.tools[id]
	if tool.kind, tool.title = cmp.Or(kind, tool.kind), cmp.Or(title, tool.title); c.turn.ReadOnly {
		c.tools[id] = tool
	}
	return tool
}

// changes leaves out commands, since agents run those that they know to be harmless without asking.
func (t acpTool) changes() bool {
	return t.kind == acp.ToolKindEdit || t.kind == acp.ToolKindDelete || t.kind == acp.ToolKindMove
}
