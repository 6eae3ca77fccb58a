package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"time"
)

func claude() Driver {
	const line = `claude -p --output-format stream-json --verbose --no-session-persistence`
	reviewer := func(tools string, args ...string) Launch {
		return Launch{
			Line: line + ` --tools "` + tools + `" --strict-mcp-config --disable-slash-commands`, Args: args,
			// Even with no tools, "@path" in a draft would attach that file. Safe mode leaves out the user's hooks and memory.
			Env: []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_SAFE_MODE=1"}, Isolated: true,
		}
	}
	return Driver{
		Reviewer:  reviewer(""),
		Inspector: func(folder string) Launch { return reviewer("Read,Grep,Glob", "--add-dir="+folder) },
		Worker: func(at Workplace) Launch {
			allowed := "Bash,PowerShell,mcp__flow"
			if at.UsesProduct {
				// Its screenshots are outside its folder. The servers are the usual test browsers, and not the one that the user is signed in to.
				allowed += ",Read,mcp__playwright,mcp__plugin_playwright_playwright,mcp__chrome-devtools"
			}
			// Work in a worktree of its own making would never be merged.
			l := Launch{
				Line:        line + ` --input-format stream-json --include-partial-messages --permission-mode acceptEdits --allowedTools ` + allowed + ` --disallowedTools EnterWorktree`,
				NoisePrefix: `{"type":"stream_event"`,
				Prompt:      claudePrompt,
			}
			// This matters only if the user has its sandbox on. With --add-dir, its edit tools would reach the user's checkout.
			if len(at.Writable) > 0 && runtime.GOOS != "windows" {
				folders, _ := json.Marshal(at.Writable) // strings always can be
				l.Args = []string{`--settings={"sandbox":{"filesystem":{"allowWrite":` + string(folders) + `}}}`}
			}
			// It tells its cost only at the end, so flow could not stop it in time.
			if at.USD > 0 {
				l.Args = append(l.Args, fmt.Sprintf("--max-budget-usd=%.4f", at.USD+0.0001))
			}
			return l
		},
		Reader: &claudeReader{messages: map[string]claudeUsage{}, current: map[string]string{}},
	}
}

// claudePrompt keeps Claude Code from attaching the file that a word such as "@.env" names, as it looks for those only
// in a message's last block. The variable that turns attachments off would also cost a worker its skills and nested instructions.
func claudePrompt(prompt string) string {
	text, _ := json.Marshal(prompt) // a string always can be
	return `{"type":"user","message":{"role":"user","content":[{"type":"text","text":` + string(text) + `},{"type":"text","text":"Do as the text above asks."}]}}` + "\n"
}

// claudeReader counts tokens message by message, since totals and money come only at the end.
type claudeReader struct {
	messages map[string]claudeUsage
	current  map[string]string // the message being streamed, by the tool call that started its subagent
	tokens   int64
	kind     string // of the last error from the API
}

type claudeUsage struct {
	Input   int64 `json:"input_tokens"`
	Output  int64 `json:"output_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
}

func (u claudeUsage) total() int64 { return u.Input + u.Output + u.Read + u.Written }

type claudeMessage struct {
	ID      string
	Usage   claudeUsage
	Content []struct {
		Type, Text, Thinking, ID, Name string
		Input, Content                 any
		Call                           string `json:"tool_use_id"`
		IsError                        bool   `json:"is_error"`
	}
}

func (m claudeMessage) tell(s *Story, byAgent bool) {
	for _, block := range m.Content {
		switch {
		case block.Type == "tool_result":
			s.tool(block.Call, "", nil).end(textIn(block.Content), block.IsError)
		case block.Type == "tool_use":
			s.tool(block.ID, block.Name, block.Input)
		case byAgent:
			s.add(thought, block.Thinking)
			s.add(said, block.Text)
		}
	}
}

type claudeEvent struct {
	Type, Subtype, Error string
	Parent               string `json:"parent_tool_use_id"`
	Message              claudeMessage
	Event                struct {
		Type    string
		Message claudeMessage
		Usage   claudeUsage
	}
	Limit struct {
		Status         string
		ResetsAt       float64
		IsUsingOverage bool
	} `json:"rate_limit_info"`

	Result     string
	Errors     []string
	IsError    bool     `json:"is_error"`
	Status     int      `json:"api_error_status"`
	USD        *float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64 }
}

func (c *claudeReader) Line(text []byte, r *Report) {
	var e claudeEvent
	if !r.decodeEvent(text, &e) {
		return
	}
	e.Message.tell(r.story, e.Type == "assistant")
	switch {
	case e.Event.Type == "message_start":
		c.current[e.Parent], r.Retrying = e.Event.Message.ID, false
		c.count(e.Event.Message, r)
	case e.Event.Type == "message_delta":
		c.count(claudeMessage{ID: c.current[e.Parent], Usage: e.Event.Usage}, r)
	case e.Type == "assistant":
		c.kind, r.Retrying = e.Error, false
		c.count(e.Message, r)
	case e.Subtype == "api_retry":
		r.Retrying = true
		r.story.complain(e.Error)
	case e.Type == "rate_limit_event":
		// With extra usage it goes on past the limit, and a later error need not wait for the reset.
		if r.RetryAfter = 0; e.Limit.Status == "rejected" && !e.Limit.IsUsingOverage {
			r.RetryAfter = max(time.Until(time.Unix(int64(e.Limit.ResetsAt), 0)), 0)
		}
	case e.Type == "result":
		c.result(e, r)
	}
}

// count takes in one of several reports on a message, which each leave out or understate some numbers.
func (c *claudeReader) count(m claudeMessage, r *Report) {
	old, u := c.messages[m.ID], m.Usage
	u = claudeUsage{max(old.Input, u.Input), max(old.Output, u.Output), max(old.Read, u.Read), max(old.Written, u.Written)}
	if u != old {
		c.messages[m.ID], c.tokens = u, c.tokens+u.total()-old.total()
		r.Usage.Raise(Usage{Tokens: new(c.tokens)})
	}
}

func (c *claudeReader) result(e claudeEvent, r *Report) {
	// Unlike usage, modelUsage has the subagents' and the summaries' tokens too.
	total := Usage{USD: e.USD}
	if e.ModelUsage != nil {
		total.Tokens = new(int64)
	}
	for _, u := range e.ModelUsage {
		*total.Tokens += u.InputTokens + u.OutputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens
	}
	// Tokens that cost nothing are tokens whose price it does not know.
	if total.USD != nil && *total.USD == 0 && (c.tokens > 0 || total.Tokens != nil && *total.Tokens > 0) {
		total.USD = nil
	}
	r.Usage.Raise(total)
	if r.Text, r.Finished, r.Problem = e.Result, true, nil; e.IsError {
		r.Text, r.Problem = "", &Problem{Message: cmp.Or(e.Result, strings.Join(e.Errors, "\n"), e.Subtype), Kind: c.kind, Status: e.Status}
	}
}

func (*claudeReader) End(*Report) {}
