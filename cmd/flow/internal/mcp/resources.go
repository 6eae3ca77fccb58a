package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/flow/flow/flow"
)

const (
	resourcePrefix = "flow://plan/"
	markdownType   = "text/markdown"
	resourcesAPage = 200
	// maxResource is a refusal and not a cut, because a resource has no pages and part of a file would pass for all of it.
	maxResource = 256 << 10
)

// addResources offers the files of the server's own plan. The SDK lists only
// what was registered, and files come and go, so the list is made at each request.
func (s *server) addResources(protocol *sdk.Server) {
	protocol.AddResourceTemplate(&sdk.ResourceTemplate{
		Name: "plan-file", URITemplate: resourcePrefix + "{+path}", MIMEType: markdownType,
		Description: "A file of the plan, such as GOAL.md or steps/ID/STEP.md",
	}, s.readResource)
	protocol.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if list, ok := req.(*sdk.ListResourcesRequest); ok {
				return s.listResources(ctx, list)
			}
			return next(ctx, method, req)
		}
	})
}

func (s *server) listResources(ctx context.Context, req *sdk.ListResourcesRequest) (sdk.Result, error) {
	result := &sdk.ListResourcesResult{Resources: []*sdk.Resource{}, Cacheable: sdk.Cacheable{CacheScope: "private"}}
	p, err := s.open(ctx, "", s.caller(req.ClientInfo()))
	if codeOf(err) == "no-plan" {
		return result, nil
	} else if err != nil {
		return nil, protocolError(err)
	}
	paths, err := p.Files(ctx)
	if err != nil {
		return nil, protocolError(err)
	}
	if req.Params != nil {
		from, _ := slices.BinarySearch(paths, req.Params.Cursor)
		paths = paths[from:]
	}
	if len(paths) > resourcesAPage {
		paths, result.NextCursor = paths[:resourcesAPage], paths[resourcesAPage]
	}
	for _, path := range paths {
		uri := resourcePrefix + strings.ReplaceAll(url.PathEscape(path), "%2F", "/")
		result.Resources = append(result.Resources, &sdk.Resource{URI: uri, Name: path, MIMEType: markdownType})
	}
	return result, nil
}

func (s *server) readResource(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	path, err := url.PathUnescape(strings.TrimPrefix(req.Params.URI, resourcePrefix))
	if err != nil {
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	}
	var shown *flow.Shown
	p, err := s.open(ctx, "", s.caller(req.ClientInfo()))
	if err == nil {
		shown, err = p.Show(ctx, path, "")
	}
	switch {
	case codeOf(err) == "no-plan", codeOf(err) == "no-step", err == nil && shown.Kind != "file":
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	case err != nil:
		return nil, protocolError(err)
	case len(shown.Text) > maxResource:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("%s is larger than the limit of %d KiB for a resource; the show tool reads it in pages", path, maxResource>>10)}
	}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: shown.Text, Meta: sdk.Meta{"revision": shown.Revision}}}}, nil
}

func codeOf(err error) string {
	if refusal, ok := errors.AsType[*flow.Error](err); ok {
		return refusal.Code
	}
	return ""
}

func protocolError(err error) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
}
