package agents

import (
	"cmp"
	_ "embed" // the plugin
	"encoding/base64"
	"encoding/json"
	"path/filepath"
	"slices"
	"time"
)

//go:embed dsh.mjs
var dshPlugin []byte

// dshPatch has the prompt read from standard input, since an argument could not hold it. The expression may be
// evaluated more than once, and must wait whenever the pipe is empty, since Node has made it non-blocking.
// The plugin is given as a URL, because a path would have to be absolute.
const dshPatch = `- id: headless-runner
  config:
    task: !!js "globalThis.flowTask ??= (() => {
      const chunks = [];
      for (;;) {
        try {
          const chunk = Buffer.alloc(65536), n = process.getBuiltinModule('fs').readSync(0, chunk);
          if (n === 0) break;
          chunks.push(chunk.subarray(0, n));
        } catch (e) {
          if (e.code === 'EOF') break;
          if (e.code !== 'EAGAIN') throw e;
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
        }
      }
      return Buffer.concat(chunks).toString();
      })()"
- id: session-title-llm
  disabled: true
- insert:
    - id: flow-role
      name: "data:text/javascript;base64,`

const dshServer = `    - id: flow-role-server
      name: "@deepseek-ai/dsh-mcp-client"
      config: {transport: stdio, serverName: flow, command: flow, args: [mcp], toolCallTimeoutMs: 7200000}
`

func dsh() Driver {
	reviewer := func(tools string) Launch {
		l := dshLaunch("read-only", "      config: {tools: ["+tools+"]}\n")
		l.Isolated = true
		return l
	}
	return Driver{
		Reviewer:  reviewer(""),
		Inspector: func(string) Launch { return reviewer("read, grep, glob") },
		// Its own sandbox would keep a worker from build caches and from FLOW_WRITABLE.
		Worker: func(Workplace) Launch { return dshLaunch("danger-full-access", "      config: {}\n"+dshServer) },
		Reader: &dshReader{},
	}
}

func dshLaunch(mode, rows string) Launch {
	return Launch{
		// What follows the dashes, and so --model too, is taken as the task, which the patch replaces.
		Line:        `dsh --profile headless --patch ` + ShellWord("FLOW_DSH_PATCH") + ` task --`,
		Env:         []string{"DSH_PERMISSION_MODE=" + mode, "DSH_TOOLS_MODE=native"},
		Files:       map[string]string{"patch.yml": dshPatch + base64.StdEncoding.EncodeToString(dshPlugin) + "\"\n" + rows},
		FilesEnv:    func(folder string) []string { return []string{"FLOW_DSH_PATCH=" + filepath.Join(folder, "patch.yml")} },
		NoisePrefix: `{"dsh":"alive"`,
	}
}

// dshReader reads what dsh.mjs prints, and sums the usage of each model call.
type dshReader struct{ tokens int64 }

// A dshMessage is what an event has of a message, or of a call of a tool.
type dshMessage struct {
	CallID, Name, Arguments string
	Message                 struct {
		Content []struct {
			Type, Text, ToolCallID string
			Content                any
			IsError                bool
		}
	}
}

func (m dshMessage) tell(s *Story) {
	if m.CallID != "" {
		var input any = m.Arguments
		_ = json.Unmarshal([]byte(m.Arguments), &input) // a model may have written something else
		s.tool(m.CallID, m.Name, input)
	}
	for _, block := range m.Message.Content {
		switch {
		case block.ToolCallID != "":
			s.tool(block.ToolCallID, "", nil).end(textIn(block.Content), block.IsError)
		case block.Type == "reasoning":
			s.add(thought, block.Text)
		default:
			s.add(said, block.Text)
		}
	}
}

func (d *dshReader) Line(text []byte, r *Report) {
	var e struct {
		Dsh      string
		Subagent bool
		Data     struct {
			dshMessage
			Usage  *struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 }
			Reason struct {
				Kind  string
				Error struct {
					Message, Code        string
					Status               int
					ProviderRetryAfterMs float64
				}
			}
		}
	}
	if !r.decodeEvent(text, &e) || e.Dsh == "" { // the last message is printed again as it is, and may be JSON
		return
	}
	e.Data.tell(r.story)
	if u := e.Data.Usage; u != nil {
		d.tokens += u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
		r.Usage.Raise(Usage{Tokens: new(d.tokens)})
	}
	switch r.Retrying = e.Dsh == "llm/retry"; {
	case e.Subagent:
	case e.Dsh == "assistant/message":
		var said TextTail
		for _, block := range e.Data.Message.Content {
			if block.Type == "text" {
				said.Add([]byte(block.Text))
			}
		}
		if len(said) > 0 {
			r.Text = string(said)
		}
	case e.Dsh == "turn/end":
		r.Finished, r.Problem = true, nil
		if why, failure := e.Data.Reason.Kind, e.Data.Reason.Error; why != "completed" {
			r.Problem = &Problem{Message: cmp.Or(failure.Message, "its turn ended with the reason "+why), Kind: failure.Code, Status: failure.Status,
				Retryable: slices.Contains([]string{"TRANSPORT", "TIMEOUT", "STREAM_CLOSED", "EMPTY_RESPONSE"}, failure.Code)}
			r.RetryAfter = time.Duration(failure.ProviderRetryAfterMs * float64(time.Millisecond))
		}
	}
}

func (*dshReader) End(*Report) {}
