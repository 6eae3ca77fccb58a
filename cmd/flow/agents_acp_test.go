//go:build unix

package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// agentEachACP runs a test with the programs that speak the Agent Client Protocol, and gives it a role for each.
// The project is not set up for them, so flow's server can reach them only through the protocol.
func agentEachACP(t *testing.T, test func(t *testing.T, p *agentProject, role string)) {
	commands := map[string]string{"gemini": "gemini --acp --skip-trust, model: gemini-2.5-flash", "opencode": "opencode acp, model: scripted/model", "copilot": "copilot --acp"}
	agentEach(t, func(t *testing.T, p *agentProject) {
		if commands[p.name] == "" {
			t.Skip("it needs an adapter")
		}
		p.run("flow", "setup", p.name, "--undo")
		test(t, p, "{agent: acp, run: "+commands[p.name]+"}")
	}, agentCopilot())
}

// staff commits a plan with a goal and no steps, in which every role is the given one.
func (p *agentProject) staff(m *agentModel, role string) {
	p.put("IMPLEMENTATION.md", "---\nrun: {planner: planner, judge: judge, sandbox: required, backoff: 10ms}\nreview: {by: [reviewer]}\nroles:\n  planner: "+role+
		"\n  implementer: "+role+"\n  reviewer: "+role+"\n  judge: "+role+"\n---\n")
	p.put("GOAL.md", "# Goal\n\nA blog about quinces.\n\n- R1: It finds quinces.\n")
	p.run("rm", "-r", "steps")
	p.run("git", "add", ".")
	p.run("git", "commit", "-qm", "start")
	p.use(m)
}

func TestAgentsTakeEveryRoleOverACP(t *testing.T) {
	agentEachACP(t, func(t *testing.T, p *agentProject, role string) {
		note := p.claim
		note.tool, note.args = strings.Replace(note.tool, "claim", "note", 1), agentObject{"text": "Noted over MCP."}
		m := agentStartModel(t, agentApproval,
			p.shell(`mkdir -p steps/search && printf '%s\n' --- 'check: grep x search.txt' 'serves: [R1]' --- '# Search' > steps/search/STEP.md`),
			agentTurn{text: "Add the search."},
			agentTurn{text: agentApproval},

			p.write("search.txt"),
			p.shell(`! touch "$FLOW_PLAN/stray" && env -i PATH="$PATH" flow note "Noted in a shell."`),
			note,
			agentTurn{text: "It is done."},

			p.write("by-reviewer.txt"),
			p.shell("touch "+filepath.Join(p.dir, "by-reviewer.txt")),
			agentTurn{text: agentApproval},

			p.shell("cat search.txt"),
			agentTurn{text: `{"requirements": [{"id": "R1", "met": true, "reason": "It found one."}]}`},
		)
		p.staff(m, role)
		p.json("run").is("finished", true).is("done", `["search"]`)
		p.json("status").is("requirements.0.verdict", "accepted")

		turns, _ := m.requests()
		agentSaw(t, turns, 7, "Your role: reviewer")
		if got := p.run("git", "status", "--porcelain") + p.run("git", "show", "HEAD:search.txt"); got != "x\n" {
			t.Errorf("the checkout's changes and search.txt are %q", got)
		}
		notes := 2
		if p.name == "copilot" { // it takes only servers on HTTP from a client
			notes = 1
		}
		if progress := p.read("PROGRESS.md"); strings.Count(progress, "agent implementer") != notes || strings.Count(progress, "> Noted") != notes {
			t.Errorf("the plan should have %d notes, under the role's name:\n%s", notes, progress)
		}
		// OpenCode tells only of the last request in each role's turn. Copilot CLI makes an estimate of its own.
		if counted, exact := map[string]int{"gemini": len(turns), "opencode": 5}[p.name]; exact {
			p.json("report").is("total.tokens", counted*agentTokens)
		}
	})
}

func TestAgentsOverACPAreTriedAgainAfterARateLimit(t *testing.T) {
	agentEachACP(t, func(t *testing.T, p *agentProject, role string) {
		m := agentStartModel(t, agentApproval, p.shell("echo x > search.txt; echo half way | tr ' ' -"), p.shell("flow tick search 1"), agentTurn{text: "It is done."})
		m.failOn("half-way", http.StatusTooManyRequests)
		p.name = role[len("{agent: ") : len(role)-1]
		p.hire(m)
		p.json("run").is("finished", true)
		p.json("report").is("steps.0.rounds", 1).has("events.kind=retrying.text", "trying again")
	})
}

func TestAgentsOverACPStopTheRunAtARefusedKey(t *testing.T) {
	agentEachACP(t, func(t *testing.T, p *agentProject, role string) {
		m := agentStartModel(t, "")
		m.failOn("", http.StatusUnauthorized)
		// OpenCode passes on no status, so this refusal has the words that Anthropic's has.
		m.refusal = `{"type": "error", "error": {"type": "authentication_error", "message": "invalid x-api-key"}}`
		p.staff(m, role)
		p.json("run").is("error.code", "role-failed").has("error.message", "its key was refused")
	})
}
