package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/coder/acp-go-sdk"
)

// ACP is the preset for any agent that speaks the Agent Client Protocol. The role's own command starts it.
const ACP = "acp"

// MaxMessage is the longest line that a Talker is given whole. A request to edit a file can hold that file twice.
const MaxMessage = 64 << 20

// A Talker is the Reader of an agent that takes its prompt in a conversation, on its standard streams.
type Talker interface {
	Reader
	// Talk starts to write the agent's standard input. It is called once, before Line.
	// The channel is closed when the turn is over, which is at the latest in End.
	Talk(turn Turn, stdin io.Writer) <-chan struct{}
}

// A Turn is what a Talker asks of its agent.
type Turn struct {
	Dir, Prompt, Model string
	// Env holds the variables that flow sets for the role, as NAME=VALUE.
	Env []string
	// ReadOnly refuses every tool but those that read and search.
	ReadOnly bool
}

// NewACP returns the driver of the preset ACP.
func NewACP() Driver {
	// OpenCode asks for no permission unless it is told to.
	reviewer := Launch{Isolated: true, Env: []string{`OPENCODE_PERMISSION={"*":"deny","read":"allow","grep":"allow","glob":"allow"}`}}
	return Driver{
		Reviewer: reviewer,
		// Each agent has its own rules for another folder, and for the instructions that it finds there.
		Inspector: func(string) Launch { return reviewer }, ReadsOwnFolder: true,
		Worker: func(Workplace) Launch { return Launch{} },
		Reader: &acpClient{tools: map[acp.ToolCallId]acpTool{}},
	}
}

// acpClient reads the agent's notifications itself, and hands only requests and responses to the SDK,
// which drops the connection when 1,024 notifications are waiting.
type acpClient struct {
	turn    Turn
	toSDK   *io.PipeWriter
	stop    func()
	stopped chan struct{}

	mu      sync.Mutex
	session acp.SessionId
	said    TextTail
	message string // the id of the message in said
	tools   map[acp.ToolCallId]acpTool
	refused bool
	outcome Report
	// Copilot CLI gives its own notices and errors as if its model had said them, and then ends the turn as usual.
	isCopilot bool
	complaint string
}

type acpTool struct {
	kind    acp.ToolKind
	title   string
	refused bool
}

// acpEvent is the part of a message that flow reads.
type acpEvent struct {
	JSONRPC string
	ID      json.RawMessage
	Method  string
	Error   any
	Params  struct {
		SessionID acp.SessionId
		Update    struct {
			SessionUpdate, MessageID, Title string
			Content, RawInput, RawOutput    any
			ToolCallID                      acp.ToolCallId
			Kind                            acp.ToolKind
			Status                          acp.ToolCallStatus
			Used                            *int64
			Cost                            acp.Cost
			// Gemini CLI sets this when it starts a message again, after a broken stream.
			Meta struct{ Reset bool } `json:"_meta"`
		}
	}
}

func (e acpEvent) tell(s *Story) {
	s.complain(textIn(e.Error))
	if u := e.Params.Update; u.ToolCallID != "" {
		// An update's title may say what the first one did not know yet.
		call := s.tool(string(u.ToolCallID), string(u.Kind), cmp.Or(gist(u.RawInput), u.Title))
		if u.Status == acp.ToolCallStatusCompleted || u.Status == acp.ToolCallStatusFailed {
			call.end(cmp.Or(textIn(u.Content), textIn(u.RawOutput)), u.Status == acp.ToolCallStatusFailed)
		}
	}
}

// ACPWords returns the text of a line that holds only the next few words of an agent's message or thought.
func ACPWords(line []byte) (text string, ok bool) {
	var e acpEvent
	new(Report).decodeEvent(line, &e)
	u := e.Params.Update
	return textIn(u.Content), u.SessionUpdate == "agent_message_chunk" || u.SessionUpdate == "agent_thought_chunk"
}

func (c *acpClient) Line(text []byte, r *Report) {
	var e acpEvent
	switch {
	case len(text) >= MaxMessage: // it may be a request, whose answer the agent would wait for
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fail(&Problem{Message: fmt.Sprintf("it sent a message of more than %d MiB", MaxMessage>>20)})
	case !new(Report).decodeEvent(text, &e) || e.JSONRPC == "":
		r.story.extend(said, string(text)) // a transcript has the messages as plain text
	case r.story != nil:
		e.tell(r.story)
	case e.ID != nil && e.Method != "":
		_ = json.NewEncoder(c.toSDK).Encode(shortRequest(text)) // that fails once the turn is over
	case e.ID != nil:
		_, _ = c.toSDK.Write(text)
	case e.Method == acp.ClientMethodSessionUpdate:
		c.update(e, r)
	}
}

// shortRequest keeps only what handle reads of a request, since the SDK takes no line over 10 MiB.
func shortRequest(line []byte) any {
	var request struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Method  string          `json:"method"`
		Params  acpPermission   `json:"params"`
	}
	new(Report).decodeEvent(line, &request)
	return request
}

// fail ends the turn with a problem. The caller holds c.mu.
func (c *acpClient) fail(p *Problem) {
	c.outcome.Problem = p
	c.stop()
}

func (c *acpClient) update(e acpEvent, r *Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	u, ours := e.Params.Update, e.Params.SessionID == c.session // a subagent can have a session of its own
	switch u.SessionUpdate {
	case "agent_message_chunk":
		if !ours || c.isCopilot && strings.HasPrefix(textIn(u.Content), "Info: ") {
			return
		}
		if c.complaint = ""; c.isCopilot && strings.HasPrefix(textIn(u.Content), "Error: ") {
			c.complaint = textIn(u.Content)
		}
		if u.MessageID != c.message || u.Meta.Reset {
			c.said, c.message = nil, u.MessageID
		}
		c.said.Add([]byte(textIn(u.Content)))
	case "tool_call", "tool_call_update":
		if ours && u.SessionUpdate == "tool_call" {
			c.said, c.complaint = nil, ""
		}
		tool := c.noteTool(u.ToolCallID, u.Kind, u.Title)
		if c.turn.ReadOnly && u.Status == acp.ToolCallStatusCompleted && tool.changes() && !tool.refused {
			c.fail(&Problem{Kind: WroteUnasked, Message: tool.title})
		}
	case "usage_update":
		// This is the size of the context, which is the least that the turn can have used.
		if u.Used != nil && *u.Used > 0 {
			r.Usage.Raise(Usage{Tokens: u.Used})
		}
		// Agents also say 0 for a model whose price they do not know.
		if u.Cost.Currency == "USD" && u.Cost.Amount > 0 {
			r.Usage.Raise(Usage{USD: &u.Cost.Amount})
		}
	}
}

func (c *acpClient) End(r *Report) {
	// An answer that is on its way through the SDK arrives before the end of its input does.
	c.toSDK.Close()
	<-c.stopped
	c.mu.Lock()
	defer c.mu.Unlock()
	r.Text, r.Began, r.Finished, r.Problem = string(c.said), c.outcome.Began, c.outcome.Finished, c.outcome.Problem
	r.Usage.Raise(c.outcome.Usage)
	// The protocol does not say what a count covers, and OpenCode's has only the turn's last model call.
	r.Usage.Partial = true
}
