// Package mcp offers the engine to coding agents over the Model Context Protocol.
// It translates calls and results, and leaves every rule to the engine.
package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/flow/flow/cmd/flow/internal/skill"
	"github.com/flow/flow/flow"
)

const instructions = `flow keeps this project's plan in Markdown: GOAL.md, STANDARDS.md, IMPLEMENTATION.md, WORKFLOW.md, PROGRESS.md, VOICE.md and steps/ID/STEP.md. Change those files only with these tools.
Work in a loop: claim a step, read its context, do the work, note decisions, tick its boxes, call done. A step is finished only when done succeeds. If a check fails, fix the work, never the check.
A change to the plan is a draft, which someone else must approve. A pending draft of class plan goes to the configured reviewer: draft with action run. One that loosens the plan, or has no reviewer, waits for a person: tell the user, and go on with other work. A refusal's hint says what to do next.
Every tool takes dir, the plan's folder. If you work in a git worktree other than the one where this server started, always give it. A long result comes in pages: pass back a cursor from "more".
Where a text names a flow command, use the tool of that name; entries, drafts and log are list; why and diff are show; add and set are edit; review and commit are draft.
With no plan, or a plan with no steps, interview the user (the interview prompt), init if there is no plan, and propose the whole plan as one draft.`

// Options say where a server works, and for whom.
type Options struct {
	// Dir is where the search for a plan starts. There need be no plan there yet.
	Dir string
	// Agent is the caller's name. If it is empty, the name comes from the client.
	Agent string
	// Getenv reads the environment that the client gave the server.
	Getenv  func(string) string
	Version string
	// Log receives what is not protocol.
	Log io.Writer
}

// A server serves one connection.
type server struct {
	Options
	naming sync.Once
	actor  flow.Actor
	// session tells this connection's claims from those of another window of the same client, which has the same name.
	session string
}

// Serve answers one client until it goes or ctx ends. It returns when every call under way has stopped.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	s := &server{Options: opts, session: rand.Text()}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "flow", Version: opts.Version}, &sdk.ServerOptions{
		Instructions: instructions,
		// Left to itself, the SDK promises logging and notices of changed lists.
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Prompts: &sdk.PromptCapabilities{}, Resources: &sdk.ResourceCapabilities{}},
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { c.CacheScope = "private" },
	})
	for _, t := range tools() {
		protocol.AddTool(t.Tool, s.handler(t))
	}
	s.addResources(protocol)
	protocol.AddPrompt(&sdk.Prompt{
		Name:        "interview",
		Description: "Answer 20 to 50 questions before any code is written, and get a plan to approve",
		Arguments:   []*sdk.PromptArgument{{Name: "topic", Description: "What you want to build"}},
	}, interview)
	protocol.AddReceivingMiddleware(s.surviving)

	session, err := protocol.Connect(ctx, newStdio(ctx, in, out), nil)
	if err != nil {
		return err
	}
	return session.Wait()
}

func interview(_ context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
	text := skill.Interview()
	if topic := strings.TrimSpace(req.Params.Arguments["topic"]); topic != "" {
		text += "\n## What the user wants to build\n\n" + topic + "\n"
	}
	return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
}

// surviving keeps a fault in one call from ending the others, whose checks would be left running.
func (s *server) surviving(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (result sdk.Result, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				fmt.Fprintf(s.Log, "flow: %s: %v\n%s", method, fault, debug.Stack())
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("a fault in flow itself: %v", fault)}
			}
		}()
		return next(ctx, method, req)
	}
}
