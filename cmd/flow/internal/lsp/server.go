// Package lsp is flow's language server. It shows what the engine says of the text in an editor's
// buffers, and hands the editor edits to make. It changes no plan file, and runs no command of a plan's.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/flow/flow/flow"
)

// Options say for whom the server works.
type Options struct {
	Actor   flow.Actor
	Version string
	// Log gets what went wrong with messages that have no reply.
	Log io.Writer
}

type server struct {
	Options
	conn    jsonrpc2.Conn
	life    context.Context
	exit    context.CancelFunc
	workers sync.WaitGroup

	// These are set once, by initialize.
	started  bool
	editor   string
	encoding protocol.PositionEncodingKind
	edits    protocol.WorkspaceEditClientCapabilities

	mu        sync.Mutex
	stopping  bool
	documents map[uri.URI]*document
	plans     map[string]*livePlan // by folder
}

// Serve speaks the Language Server Protocol until the editor says exit or goes away, or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	s := &server{Options: opts, documents: map[uri.URI]*document{}, plans: map[string]*livePlan{}}
	s.life, s.exit = context.WithCancel(ctx)
	s.conn = jsonrpc2.NewConn(newStream(in, out, s.exit), jsonrpc2.WithCodec(codec{}))
	// protocol.NewServer would handle messages side by side, and so apply edits out of order.
	s.conn.Go(s.life, s.guarded(protocol.CancelHandler(s.handle)))
	select {
	case <-s.life.Done():
	case <-s.conn.Done():
	}
	s.mu.Lock()
	s.exit()
	orderly := s.stopping || !s.started || ctx.Err() != nil
	s.mu.Unlock()
	s.workers.Wait()
	if !orderly {
		return flow.NewError(flow.Invalid, "no-shutdown", "nothing is lost: the server keeps nothing", "the editor left without asking the server to shut down")
	}
	return nil
}

type releaseKey struct{}

// release lets the messages after a request be handled while it is.
func release(ctx context.Context) { ctx.Value(releaseKey{}).(func())() }

// guarded keeps the connection, which a panic or a notification's error would close.
func (s *server) guarded(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(pooled context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "flow failed: %v", cause)
			}
			if err != nil && !req.IsCall() {
				fmt.Fprintf(s.Log, "flow lsp: %q: %q\n", req.Method(), err)
				err = nil
			}
		}()
		// The library reuses a request's context, and one derived from it then panics on a goroutine of its own.
		result, err = handle(context.WithValue(s.life, releaseKey{}, func() { jsonrpc2.Async(pooled) }), req)
		if errors.Is(err, context.Canceled) {
			return nil, protocol.ErrRequestCancelled
		} else if refusal, ok := errors.AsType[*flow.Error](err); ok {
			return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), refusal.Message+"; "+refusal.Hint)
		}
		return result, err
	}
}

func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	switch method := req.Method(); {
	case method == protocol.MethodExit:
		s.exit()
		return nil, nil
	case method == protocol.MethodInitialize && !s.started:
		return answer(ctx, req, s.initialize)
	case !s.started:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case s.stopping || method == protocol.MethodInitialize:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "it is too late for this message")
	}
	switch req.Method() {
	case protocol.MethodShutdown:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopping = true
		return nil, nil
	case protocol.MethodTextDocumentDidOpen:
		return answer(ctx, req, s.didOpen)
	case protocol.MethodTextDocumentDidChange:
		return answer(ctx, req, s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return answer(ctx, req, s.didSave)
	case protocol.MethodTextDocumentDidClose:
		return answer(ctx, req, s.didClose)
	case protocol.MethodTextDocumentCompletion:
		return answer(ctx, req, s.complete)
	case protocol.MethodTextDocumentHover:
		return answer(ctx, req, s.hover)
	case protocol.MethodTextDocumentDefinition:
		return answer(ctx, req, s.definition)
	case protocol.MethodTextDocumentReferences:
		return answer(ctx, req, s.references)
	case protocol.MethodTextDocumentPrepareRename:
		return answer(ctx, req, s.prepareRename)
	case protocol.MethodTextDocumentRename:
		return answer(ctx, req, s.rename)
	case protocol.MethodTextDocumentCodeAction:
		return answer(ctx, req, s.quickFixes)
	}
	if req.IsCall() {
		return nil, jsonrpc2.NewError(jsonrpc2.MethodNotFound, "flow does not serve this method")
	}
	return nil, nil
}

func answer[P any](ctx context.Context, req *jsonrpc2.Request, handle func(context.Context, *P) (any, error)) (any, error) {
	params := new(P)
	if err := protocol.Unmarshal(req.Params(), params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters cannot be read: %v", err)
	}
	return handle(ctx, params)
}

// initializeParams is the little that flow reads, so that a capability which it does not know cannot fail the start.
type initializeParams struct {
	ClientInfo struct {
		Name string `json:"name"`
	} `json:"clientInfo"`
	Capabilities struct {
		General struct {
			PositionEncodings []protocol.PositionEncodingKind `json:"positionEncodings"`
		} `json:"general"`
		Workspace struct {
			WorkspaceEdit protocol.WorkspaceEditClientCapabilities `json:"workspaceEdit"`
		} `json:"workspace"`
	} `json:"capabilities"`
}

func (s *server) initialize(_ context.Context, p *initializeParams) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started, s.encoding, s.edits = true, protocol.PositionEncodingKindUTF16, p.Capabilities.Workspace.WorkspaceEdit
	s.editor = p.ClientInfo.Name
	known := []protocol.PositionEncodingKind{protocol.PositionEncodingKindUTF8, protocol.PositionEncodingKindUTF16, protocol.PositionEncodingKindUTF32}
	for _, offered := range slices.Backward(p.Capabilities.General.PositionEncodings) {
		if slices.Contains(known, offered) {
			s.encoding = offered
		}
	}
	yes := protocol.Boolean(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "flow", Version: protocol.NewOptional(s.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding:   s.encoding,
			TextDocumentSync:   &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: yes},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"[", "{", ",", " "}},
			HoverProvider:      yes, DefinitionProvider: yes, ReferencesProvider: yes,
			RenameProvider:     &protocol.RenameOptions{PrepareProvider: new(true)},
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		},
	}, nil
}

// notify leaves a failed write to the connection, which ends then.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.life, method, params) }
