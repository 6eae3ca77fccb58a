package mcp

import (
	"cmp"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/plan"
)

// caller is fixed by the first request, because newer protocols let a client name itself anew in each.
func (s *server) caller(client *sdk.Implementation) flow.Actor {
	s.naming.Do(func() {
		s.actor = flow.Actor{Name: cmp.Or(s.Agent, agentName(client, flow.DetectActor(s.Getenv))), Agent: true}
	})
	return s.actor
}

// agentName gives a client the name that it has on the command line.
// With two names, it could approve there what it had proposed here.
func agentName(client *sdk.Implementation, detected flow.Actor) string {
	var name string
	if client != nil {
		name = strings.Join(strings.FieldsFunc(client.Name, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), "-")
	}
	for _, known := range plan.Agents() {
		if lower := strings.ToLower(name); lower == known.Name || strings.HasPrefix(lower, known.Name+"-") {
			return known.Name
		}
	}
	if detected.Agent {
		return detected.Name
	}
	return cmp.Or(cutText(name, 100), "agent")
}
