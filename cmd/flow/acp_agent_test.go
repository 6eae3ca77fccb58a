package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// acpAgent is the scripts' `acp-agent COMMAND...`: an agent on the Agent Client Protocol whose model is that command.
// It first asks to edit a file, and tells the command the answer as $MAY_EDIT.
func acpAgent() {
	var conn *acp.Connection
	var session acp.NewSessionRequest
	ready := make(chan struct{})
	conn = acp.NewConnection(func(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
		var turn acp.PromptRequest
		switch <-ready; {
		case method == acp.AgentMethodInitialize:
			return acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber}, nil
		case method == acp.AgentMethodSessionNew && json.Unmarshal(params, &session) == nil && session.Validate() == nil:
			return acp.NewSessionResponse{SessionId: "s"}, nil
		case method != acp.AgentMethodSessionPrompt || json.Unmarshal(params, &turn) != nil:
			return nil, acp.NewInvalidRequest(method)
		}
		if err := acpTurn(ctx, conn, session.Cwd, turn); err != nil {
			return nil, acp.NewInternalError(err.Error())
		}
		return acp.PromptResponse{StopReason: acp.StopReasonEndTurn, Usage: &acp.Usage{TotalTokens: 100}}, nil
	}, os.Stdout, os.Stdin)
	close(ready)
	<-conn.Done()
}

func acpTurn(ctx context.Context, conn *acp.Connection, dir string, turn acp.PromptRequest) error {
	answer, err := acp.SendRequest[acp.RequestPermissionResponse](conn, ctx, acp.ClientMethodSessionRequestPermission, acp.RequestPermissionRequest{
		SessionId: turn.SessionId, ToolCall: acp.ToolCallUpdate{ToolCallId: "t", Kind: acp.PatchSet(acp.ToolKindEdit)},
		Options: []acp.PermissionOption{{Kind: acp.PermissionOptionKindAllowOnce, OptionId: "yes"}, {Kind: acp.PermissionOptionKindRejectOnce, OptionId: "no"}},
	})
	if err != nil {
		return err
	}
	model := exec.CommandContext(ctx, os.Args[1], os.Args[2:]...)
	model.Dir, model.Stdin, model.Stderr = dir, strings.NewReader(turn.Prompt[0].Text.Text), os.Stderr
	model.Env = append(model.Environ(), "MAY_EDIT="+string(answer.Outcome.Selected.OptionId))
	said, err := model.Output()
	for piece := range slices.Chunk([]rune(string(said)), 5) {
		if err == nil {
			err = conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: turn.SessionId, Update: acp.UpdateAgentMessageText(string(piece))})
		}
	}
	if err != nil {
		return err
	}
	return conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, map[string]any{"sessionId": turn.SessionId,
		"update": map[string]any{"sessionUpdate": "usage_update", "cost": acp.Cost{Amount: 0.25, Currency: "USD"}}})
}
