package mcp

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// pace is the shortest time between two reports.
	pace = 200 * time.Millisecond
	// heartbeat is the longest, since clients give up on a call that stays silent.
	heartbeat = 5 * time.Second
	maxReport = 200
)

// A progress keeps the last line that a call's commands printed. Writing never waits for the client.
type progress struct {
	mu   sync.Mutex
	last string
}

func (p *progress) Write(data []byte) (int, error) {
	if text := bytes.TrimSpace(data); len(text) > 0 {
		line := text[bytes.LastIndexAny(text, "\r\n")+1:]
		p.mu.Lock()
		defer p.mu.Unlock()
		p.last = strings.ToValidUTF8(string(line[:min(len(line), maxReport)]), "")
	}
	return len(data), nil
}

// report tells the client how the call is going, if it asked, until stop is called. Nothing is sent after that.
func (p *progress) report(ctx context.Context, req *sdk.CallToolRequest) (stop func()) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		said, at := "", time.Now()
		for ticks, count := time.Tick(pace), 0.0; ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			p.mu.Lock()
			line := p.last
			p.mu.Unlock()
			if line != said || time.Since(at) >= heartbeat {
				said, at, count = line, time.Now(), count+1
				// A client that has gone cancels the call.
				_ = req.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: cmp.Or(line, "working")})
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
