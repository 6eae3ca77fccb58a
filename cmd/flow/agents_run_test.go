//go:build unix

package main

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const agentApproval = `{"verdict": "approve", "reason": "It searches."}`

// hire commits a plan whose one step this agent is to do and to review, against the model. The settings go under `run`.
func (p *agentProject) hire(m *agentModel, settings ...string) {
	p.put("IMPLEMENTATION.md", "---\nrun: {"+strings.Join(append(settings, "backoff: 10ms"), ", ")+"}\nroles:\n  implementer: {agent: "+p.name+"}\n  reviewer: {agent: "+p.name+"}\n---\n")
	p.put("steps/search/STEP.md", "---\ncheck: grep x search.txt\n---\n# Search\n\n- [ ] It finds quinces\n")
	p.run("git", "add", ".")
	p.run("git", "commit", "-qm", "start")
	p.use(m)
}

// json runs a command of flow's, which may fail.
func (p *agentProject) json(args ...string) mcpResult {
	ctx, cancel := context.WithTimeout(p.t.Context(), 5*time.Minute)
	defer cancel()
	out, _ := p.command(ctx, "flow", append(args, "--json")...).Output()
	return mcpParse(p.t, out)
}

// Every request to the scripted model costs this much.
const agentTokens = 101

func TestAgentsDoAStepUnderRun(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) { p.doAStep(t, "") })
}

func TestAgentsDoAStepInTheSandbox(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		p.doAStep(t, `! touch "$FLOW_PLAN/stray" && env -i PATH="$PATH" `, "sandbox: required")
	})
}

// doAStep has the agent do the step, with first put before its shell's call of flow.
func (p *agentProject) doAStep(t *testing.T, first string, settings ...string) {
	note := p.claim
	note.tool, note.args = strings.Replace(note.tool, "claim", "note", 1), agentObject{"text": "Noted over MCP."}
	m := agentStartModel(t, agentApproval,
		p.write("search.txt"),
		p.shell(first+`flow note "Noted in a shell." && flow tick search 1 && echo 7 > "$FLOW_OUTPUT"`),
		note,
		agentTurn{text: "It is done."},
	)
	p.hire(m, settings...)
	p.json("run").is("finished", true).is("done", `["search"]`)

	turns, all := m.requests()
	agentSaw(t, turns, 0, "A blog about quinces.", "It finds quinces")
	agentSaw(t, all, 4, "search.txt", "Your role: reviewer")
	if got := p.run("git", "show", "HEAD:search.txt"); got != "x\n" {
		t.Errorf("the branch has %q", got)
	}
	if got := p.run("git", "diff", "--name-only", strings.TrimSpace(p.run("git", "rev-list", "--max-parents=0", "HEAD"))); got != "PROGRESS.md\nsearch.txt\nsteps/search/STEP.md\n" {
		t.Errorf("the run changed:\n%s", got)
	}
	if step := p.read("steps/search/STEP.md"); !strings.Contains(step, "output: 7") {
		t.Errorf("the step is:\n%s", step)
	}
	if progress := p.read("PROGRESS.md"); strings.Count(progress, "agent implementer") != 2 || strings.Count(progress, "> Noted") != 2 {
		t.Errorf("the plan should have both notes, under the role's name:\n%s", progress)
	}
	report := p.json("report").is("total.tokens", 5*agentTokens)
	// Only Claude Code has a price for the scripted model.
	if usd := report.get("total.usd"); strings.HasPrefix(usd, "0.00") != (p.name == "claude") || p.name != "claude" && usd != "null" {
		t.Errorf("it cost %s", usd)
	}
}

func TestAgentsAreTriedAgainAfterAPassingFault(t *testing.T) {
	for name, fault := range map[string]int{"rate limit": http.StatusTooManyRequests, "broken stream": agentCut} {
		t.Run(name, func(t *testing.T) {
			agentEach(t, func(t *testing.T, p *agentProject) {
				m := agentStartModel(t, agentApproval,
					p.shell("echo x > search.txt; echo half way | tr ' ' -"),
					p.shell("flow tick search 1"),
					agentTurn{text: "It is done."},
				)
				m.failOn("half-way", fault)
				p.hire(m)
				p.json("run").is("finished", true)
				report := p.json("report").is("steps.0.rounds", 1).has("events.kind=retrying.text", "trying again")
				if fault != agentCut {
					report.is("total.tokens", 4*agentTokens).has("events.kind=retrying.text", "rate limit")
				}
			})
		})
	}
}

func TestAgentsWithARefusedKeyStopTheRun(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		m := agentStartModel(t, "")
		m.failOn("", http.StatusUnauthorized)
		p.hire(m)
		p.json("run").is("error.code", "role-failed").has("error.message", "its key was refused")
		p.json("status").is("steps.0.state", "ready")
	})
}

func TestAgentsEndWhenTheRunIsKilled(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		m := agentStartModel(t, "", p.shell(`trap '' TERM HUP; sleep 120 > "$FLOW_PLAN/lifeline"`))
		p.hire(m)
		fifo := filepath.Join(p.dir, "lifeline")
		if err := syscall.Mkfifo(fifo, 0o600); err != nil {
			t.Fatal(err)
		}
		run := p.command(t.Context(), "flow", "run")
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		// Opening waits for the agent's command to start, and reading for it to end.
		ended := make(chan error, 1)
		go func() {
			lifeline, err := os.Open(fifo)
			if err == nil {
				defer lifeline.Close()
				err = run.Process.Kill()
				_, _ = lifeline.Read(make([]byte, 1))
			}
			ended <- err
		}()
		select {
		case err := <-ended:
			if err != nil {
				t.Error(err)
			}
			_ = run.Wait()
		case <-time.After(time.Minute):
			t.Error("the agent's command did not start, or is still running")
		}
	})
}
