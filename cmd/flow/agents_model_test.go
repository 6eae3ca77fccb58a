package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

type agentObject = map[string]any

// An agentTurn is one answer of the scripted model: a tool call, or else text.
type agentTurn struct {
	namespace, tool string
	args            any // an object, or the text for a free-form tool
	text            string
	// tokens is the size that the model reports for the conversation. A large one makes the agent compact it.
	tokens int
	// before runs when the request for this turn arrives.
	before func()
	// fault is an HTTP status, or one of those below.
	fault int
}

// These faults are a stream that breaks off half way, a rate limit that lasts two hours, and a prompt that is too long.
const agentCut, agentSpent, agentOverflow = -1, -2, -3

// agentCached is how many of a request's tokens are reported as cached.
const agentCached = 40

// An agentModel stands in for the APIs of Anthropic, OpenAI and Google. It is also the agents'
// proxy, and refuses that work, so nothing that they send leaves this machine.
type agentModel struct {
	*httptest.Server
	mu     sync.Mutex
	script []agentTurn
	// aside answers what is not part of the conversation: titles, summaries, and requests past the script's end.
	aside string
	// turns are the conversation's requests, and all has the others too.
	turns, all []string
	played     chan struct{} // closed at the last turn
	// A request that holds trigger is answered with fault, and takes no turn of the script.
	trigger string
	fault   int
	// refusal, if not "", is the whole body that goes with an HTTP status.
	refusal string
	// rewrite, if not nil, may change a turn when its request arrives.
	rewrite func(n int, turn *agentTurn)
}

func agentStartModel(t *testing.T, aside string, script ...agentTurn) *agentModel {
	m := &agentModel{script: script, aside: aside, played: make(chan struct{})}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

func (m *agentModel) failOn(trigger string, fault int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trigger, m.fault = trigger, fault
}

func (m *agentModel) requests() (turns, all []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.turns, m.all
}

func (m *agentModel) next(body string) (agentTurn, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.all = append(m.all, body)
	if m.fault != 0 && strings.Contains(body, m.trigger) {
		return agentTurn{tokens: 100, fault: m.fault}, fmt.Sprint(len(m.all))
	}
	turn := agentTurn{text: m.aside}
	var request struct {
		Tools []struct{ FunctionDeclarations []any }
	}
	_ = json.Unmarshal([]byte(body), &request) // then it offers no tools
	offersTools := len(request.Tools) > 1 || len(request.Tools) == 1 && len(request.Tools[0].FunctionDeclarations) > 0
	summarises := strings.Contains(body, "CONTEXT CHECKPOINT COMPACTION") || strings.Contains(body, "acting as a compaction engine") ||
		strings.Contains(body, "create a detailed summary of the conversation")
	if offersTools && !summarises {
		if m.turns = append(m.turns, body); len(m.turns) <= len(m.script) {
			turn = m.script[len(m.turns)-1]
		}
		if m.rewrite != nil {
			m.rewrite(len(m.turns)-1, &turn)
		}
		if len(m.turns) == len(m.script) {
			close(m.played)
		}
	}
	if turn.before != nil {
		turn.before()
	}
	turn.tokens = max(turn.tokens, 100)
	return turn, fmt.Sprint(len(m.all))
}

func (m *agentModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.Method != http.MethodPost || r.URL.IsAbs() {
		http.Error(w, "only the scripted model is here", http.StatusForbidden)
		return
	}
	api := r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]
	if !slices.Contains([]string{"messages", "responses", "completions", "streamGenerateContent", "generateContent"}, api) {
		http.NotFound(w, r)
		return
	}
	turn, id := m.next(string(body))
	sent := 0
	send := func(kind string, event agentObject) {
		w.Header().Set("Content-Type", "text/event-stream")
		if kind != "" {
			event["type"] = kind
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		if sent++; turn.fault == agentCut && (sent == 2 || kind == "") {
			fmt.Fprint(w, `data: {"`)
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		fmt.Fprintf(w, "data: %s\n\n", agentJSON(event))
	}
	switch {
	case turn.fault > 0 && m.refusal != "":
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(turn.fault)
		fmt.Fprint(w, m.refusal)
	case turn.fault > 0:
		agentRefuse(w, api, turn.fault, "Scripted refusal.", "1")
	case turn.fault == agentSpent:
		agentRefuse(w, api, http.StatusTooManyRequests, "Scripted refusal.", "7200")
	case turn.fault == agentOverflow:
		agentRefuse(w, api, http.StatusBadRequest, "prompt is too long: 250000 tokens > 200000 maximum", "1")
	case api == "messages":
		agentAnthropic(send, turn, id)
	case api == "responses":
		agentOpenAI(send, turn, id)
	case api == "completions":
		agentChat(send, turn, id)
		fmt.Fprint(w, "data: [DONE]\n\n")
	case api == "streamGenerateContent":
		send("", agentGoogle(turn))
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, agentJSON(agentGoogle(turn)))
	}
}

// agentRefuse answers in the form of each API.
func agentRefuse(w http.ResponseWriter, api string, status int, message, retryAfter string) {
	kinds := map[int][2]string{
		http.StatusUnauthorized:    {"authentication_error", "UNAUTHENTICATED"},
		http.StatusTooManyRequests: {"rate_limit_error", "RESOURCE_EXHAUSTED"},
	}[status]
	problem := agentObject{"type": kinds[0], "message": message}
	if strings.HasSuffix(api, "Content") {
		problem = agentObject{"code": status, "status": kinds[1], "message": message}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", retryAfter)
	w.WriteHeader(status)
	fmt.Fprint(w, agentJSON(agentObject{"type": "error", "error": problem}))
}

func agentJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func agentAnthropic(send func(string, agentObject), turn agentTurn, id string) {
	block, delta, stop := agentObject{"type": "text", "text": ""}, agentObject{"type": "text_delta", "text": turn.text}, "end_turn"
	if turn.tool != "" {
		block = agentObject{"type": "tool_use", "id": "toolu_" + id, "name": turn.tool, "input": agentObject{}}
		delta, stop = agentObject{"type": "input_json_delta", "partial_json": agentJSON(turn.args)}, "tool_use"
	}
	usage := agentObject{"input_tokens": turn.tokens - agentCached, "cache_read_input_tokens": agentCached - 10, "cache_creation_input_tokens": 10, "output_tokens": 1}
	send("message_start", agentObject{"message": agentObject{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}})
	send("content_block_start", agentObject{"index": 0, "content_block": block})
	send("content_block_delta", agentObject{"index": 0, "delta": delta})
	send("content_block_stop", agentObject{"index": 0})
	send("message_delta", agentObject{"delta": agentObject{"stop_reason": stop}, "usage": usage})
	send("message_stop", agentObject{})
}

func agentOpenAI(send func(string, agentObject), turn agentTurn, id string) {
	item := agentObject{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []any{agentObject{"type": "output_text", "text": turn.text}}}
	if text, freeForm := turn.args.(string); freeForm {
		item = agentObject{"type": "custom_tool_call", "call_id": "call_" + id, "name": turn.tool, "input": text}
	} else if turn.tool != "" {
		item = agentObject{"type": "function_call", "call_id": "call_" + id, "name": turn.tool, "arguments": agentJSON(turn.args)}
	}
	if turn.namespace != "" {
		item["namespace"] = turn.namespace
	}
	send("response.created", agentObject{"response": agentObject{"id": "resp_" + id}})
	send("response.output_item.done", agentObject{"item": item})
	send("response.completed", agentObject{"response": agentObject{"id": "resp_" + id,
		"usage": agentObject{"input_tokens": turn.tokens, "input_tokens_details": agentObject{"cached_tokens": agentCached}, "output_tokens": 1, "total_tokens": turn.tokens + 1}}})
}

func agentGoogle(turn agentTurn) agentObject {
	part := agentObject{"text": turn.text}
	if turn.tool != "" {
		part = agentObject{"functionCall": agentObject{"name": turn.tool, "args": turn.args}}
	}
	return agentObject{
		"candidates":    []any{agentObject{"content": agentObject{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}},
		"usageMetadata": agentObject{"promptTokenCount": turn.tokens, "cachedContentTokenCount": agentCached, "candidatesTokenCount": 1, "totalTokenCount": turn.tokens + 1},
	}
}
