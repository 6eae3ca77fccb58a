// Package web serves the canvas: a page that is embedded in the program, and the calls that it makes to the engine.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
)

// UsualAddress is tried first. A browser keeps unsent edits by address, so they outlast a restart there.
const UsualAddress = "127.0.0.1:7366"

// bundle is built from ui/, by `npm run build`.
//
//go:embed dist
var bundle embed.FS

// Serve serves the plans of first's repository, acting as actor, until ctx ends.
// It calls ready with the address to open, which holds the token.
func Serve(ctx context.Context, first *flow.Engine, actor flow.Actor, addr string, ready func(url string)) error {
	listener, err := listen(addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	plans, err := newCatalogue(ctx, first, actor)
	if err != nil {
		return err
	}
	token := rand.Text()
	mux := http.NewServeMux()
	files, _ := fs.Sub(bundle, "dist") // the name is valid
	mux.Handle("/", http.FileServerFS(files))
	mux.Handle("/api/", withToken(token, plans.routes()))
	server := &http.Server{Handler: guarded(mux), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}

	ready("http://" + listener.Addr().String() + "/?token=" + token)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return flow.NewError(flow.IO, "io", "start it again", "%v", err)
	case <-ctx.Done():
	}
	// Calls under way are cancelled with ctx, and get a moment to answer.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 300*time.Millisecond)
	defer cancel()
	_ = server.Shutdown(grace)
	return nil
}

func listen(addr string) (net.Listener, error) {
	if addr == "" {
		if listener, err := net.Listen("tcp", UsualAddress); err == nil {
			return listener, nil
		}
	}
	host, port, err := net.SplitHostPort(cmp.Or(addr, "127.0.0.1:0"))
	if _, portErr := strconv.ParseUint(port, 10, 16); errors.Join(err, portErr) != nil {
		return nil, usage("usage", "write it as 127.0.0.1:8080; port 0 picks a free one", "%q is not a host and a port", addr)
	}
	if host != "" && !isLoopback(host) {
		return nil, usage("usage", phrase.Of("use 127.0.0.1, and reach it from elsewhere through a tunnel: ssh -L 7366:%s HOST", UsualAddress), "%q is not a loopback address, and the page is only for this machine", host)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, flow.NewError(flow.IO, "io", "choose another port, or leave out {--addr}", "%v", err)
	}
	return listener, nil
}

// isLoopback looks up no name, since a name can be made to lead anywhere.
func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

func usage(code string, hint phrase.Text, template string, values ...any) *flow.Error {
	return flow.NewError(flow.Usage, code, hint, template, values...)
}
