//go:build unix

package main

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestMCPStopsACheckWhenItsCallEnds(t *testing.T) {
	for name, end := range map[string]func(*mcpWire){
		"the client cancels": func(w *mcpWire) {
			w.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
			for w.receive().get("id") != "1" {
				continue // reports that were on their way
			}
			w.send(`{"jsonrpc":"2.0","id":2,"method":"ping"}`)
			w.receive().is("id", 2)
		},
		"its output closes": func(w *mcpWire) { w.in.Close() },
		"it stops reading":  func(w *mcpWire) { w.out.Close() },
		"it sends SIGTERM":  func(w *mcpWire) { _ = w.server.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			files := mcpPlan("check: exec sh slow.sh")
			files["slow.sh"] = "n=0\nuntil test -e stop; do n=$((n+1)); echo \"pid $$ round $n\"; sleep 0.05; done\n"
			p := mcpNewProject(t, files)
			before := p.flow("status").get("revision")
			w := p.dial()
			w.send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"done","arguments":{"step":"a"},"_meta":{"progressToken":"t"}}}`)
			pid := 0
			for count := 1; pid == 0; count++ {
				report := w.receive().is("method", "notifications/progress").is("params.progressToken", "t").is("params.progress", count)
				if words := strings.Fields(report.get("params.message")); words[0] == "pid" {
					pid, _ = strconv.Atoi(words[1])
				}
			}
			if end(w); name != "the client cancels" {
				if err := w.server.Wait(); err != nil {
					t.Errorf("the server ended with %v", err)
				}
			}
			if syscall.Kill(pid, 0) == nil {
				t.Error("the check is still running")
			}
			p.write("stop", "")
			p.flow("status").is("revision", before).is("steps.0.state", "ready").is("notes", "[]")
			p.flow("done", "a").is("state", "committed")
		})
	}
}
