package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/flow/flow/cmd/flow/internal/worker"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

// tools returns every tool. Their names and descriptions are in a model's context
// before any work is done, so related commands share a tool and every word is weighed.
func tools() []tool {
	return []tool{
		statusTool(), showTool(), listTool(), checkTool(), contextTool(),
		claimTool(), tickTool(), doneTool(), verifyTool(), noteTool(), askTool(), voteTool(),
		initTool(), proposeTool(), editTool(), draftTool(),
	}
}

// A reach is the most that a tool can do, which a client uses to decide whether to ask its user first.
type reach int

const (
	reads   reach = iota // it changes no plan file, draft or claim
	adds                 // nothing that was there is lost
	changes              // it can replace or remove
	runs                 // it starts commands that the plan names, which can do anything
)

func (r reach) annotations() *sdk.ToolAnnotations {
	hints := &sdk.ToolAnnotations{ReadOnlyHint: r == reads, IdempotentHint: r == reads}
	// Both of these are true unless they are given.
	if r == adds {
		hints.DestructiveHint = new(false)
	}
	if r != runs {
		hints.OpenWorldHint = new(false)
	}
	return hints
}

type tool struct {
	*sdk.Tool
	limit int
	run   func(context.Context, *call, json.RawMessage) (any, error)
}

// A call is one use of a tool.
type call struct {
	*server
	where
	paging
	// stream takes what commands print.
	stream io.Writer
	plan   *flow.Engine
	// guardsPlace is set for a call that writes, and does not say where. step is the step that it names, if any.
	guardsPlace bool
	step        string
}

// where is in every tool's arguments. The server's instructions describe it once for all.
type where struct {
	Folder string `json:"dir,omitempty"`
}

// paging is in the arguments of the tools that can be called again for the next page.
type paging struct {
	Cursor string `json:"cursor,omitempty"`
}

// define makes a tool whose parameters are the fields of A.
func define[A any](name string, r reach, description string, run func(context.Context, *call, A) (any, error)) tool {
	input := schemaOf(reflect.TypeFor[A]())
	return tool{
		Tool:  &sdk.Tool{Name: name, Description: description, InputSchema: input, Annotations: r.annotations()},
		limit: maxResult,
		run: func(ctx context.Context, c *call, data json.RawMessage) (any, error) {
			var args A
			if err := input.parse(data, &args); err != nil {
				return nil, err
			}
			given := reflect.ValueOf(args)
			c.Folder = given.FieldByName("Folder").String()
			// A claim is how a second agent of the same name starts its work here.
			if c.guardsPlace = r != reads && name != "claim" && c.Folder == ""; c.guardsPlace && given.FieldByName("Step").Kind() == reflect.String {
				c.step = given.FieldByName("Step").String()
			}
			if cursor := given.FieldByName("Cursor"); cursor.IsValid() {
				c.Cursor = cursor.String()
			}
			return run(ctx, c, args)
		},
	}
}

// withPlan opens the plan before a tool runs.
func withPlan[A any](run func(context.Context, *call, A) (any, error)) func(context.Context, *call, A) (any, error) {
	return func(ctx context.Context, c *call, args A) (any, error) {
		if err := c.openPlan(ctx); err != nil {
			return nil, err
		}
		return run(ctx, c, args)
	}
}

func (c *call) openPlan(ctx context.Context) (err error) {
	if c.plan, err = c.open(ctx, c.Folder, c.actor); err != nil || !c.guardsPlace || worker.Name(c.Getenv) != "" {
		return err
	}
	if there := c.plan.WorksElsewhere(ctx, c.step); there != "" {
		return usage(phrase.Of("call again with dir: %s; or, to write in this server's own checkout, with dir: %s", there, c.plan.Dir()),
			"%s has a claim in the worktree %s, and this call would write in %s", c.actor.Name, there, c.plan.Dir())
	}
	return nil
}

func (s *server) handler(t tool) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		s.caller(req.ClientInfo())
		output := &progress{}
		defer output.report(ctx, req)()
		c := &call{server: s, stream: output}
		value, err := t.run(ctx, c, req.Params.Arguments)
		return c.result(t, value, err), nil
	}
}

// result is the one place that turns a value and an error into a tool's result. As on the command
// line, a refusal comes with whatever the call still gave, such as the draft that was kept.
func (c *call) result(t tool, value any, err error) *sdk.CallToolResult {
	f := merge(value)
	f.refuse(err)
	var at cursor
	// A bare refusal has no pages, and says more than a complaint about the cursor would.
	if bare := err != nil && len(f) == 1; c.Cursor != "" && !bare {
		var lost error
		if at, lost = f.seek(c.Cursor); lost != nil {
			f, at, err = fields{}, cursor{}, lost
			f.refuse(err)
		}
	}
	if c.plan != nil {
		f["dir"] = encode(c.plan.Dir())
	}
	f.reword()
	f.fit(t.limit, at, t.Annotations.ReadOnlyHint)
	data := encode(f)
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(data)}}, StructuredContent: data, IsError: err != nil}
}

// merge joins the fields of JSON objects, any of which may be nil.
func merge(values ...any) fields {
	all := fields{}
	for _, value := range values {
		var f fields
		_ = json.Unmarshal(encode(value), &f) // null leaves it empty
		maps.Copy(all, f)
	}
	return all
}

// refuse adds an error. Its diagnostics stand beside it, where they can be paged.
func (f fields) refuse(err error) {
	if err == nil {
		return
	}
	refusal, ok := errors.AsType[*flow.Error](err)
	if !ok {
		refusal = flow.NewError(flow.IO, "io", "fix that and try again", "%v", err)
	}
	f["error"] = encode(flow.Error{Code: refusal.Code, Message: cutText(refusal.Message, 2000), Hint: cutText(forTools(refusal.Hint, refusal.Wording.Hint), 1000)})
	if len(refusal.Diagnostics) > 0 {
		f["diagnostics"] = encode(refusal.Diagnostics)
	}
}
