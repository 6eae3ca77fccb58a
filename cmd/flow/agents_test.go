package main

import (
	"bufio"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// The tests in this file start the real agents, and run only when FLOW_TEST_AGENTS names their folder.
// All of them take about half an hour on two busy cores:
//
//	npm install --prefix /tmp/agents @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 \
//	  @google/gemini-cli@0.72.0 opencode-ai@1.19.5
//	FLOW_TEST_AGENTS=/tmp/agents/node_modules/.bin go test ./cmd/flow -run TestAgents -timeout 60m
//
// They also run copilot and dsh if those are in that folder, with Node 22 or later. The packages are @github/copilot@1.0.102
// and @deepseek-ai/dsh@0.1.0-rc.8, which was installed with pnpm. It starts only with the @deepseek-ai/cordis packages of
// its own time: cordis 4.0.1, and the plugins hmr 1.0.16, loader 1.0.2, include 1.0.6 and timer 1.1.3.

// prompt returns the conversation's requests, once the agent has played the model's whole script.
func (p *agentProject) prompt(m *agentModel, words string) []string {
	p.use(m)
	args := slices.Clone(p.args)
	if p.name == "opencode" {
		args = append(args, "--attach", p.serve())
	}
	p.run(p.name, append(args, words)...)
	select {
	case <-m.played:
	case <-time.After(time.Minute):
		p.t.Error("the agent stopped before the end of the script")
	}
	turns, _ := m.requests()
	return turns
}

// serve starts OpenCode's server. It outlives a turn as the interactive program does, which the reminder needs.
func (p *agentProject) serve() (url string) {
	server := p.command(p.t.Context(), p.name, "serve", "--hostname", "127.0.0.1", "--port", "0")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = server.Wait() }) // the test's context kills it
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "listening on "); found {
			return url
		}
	}
	p.t.Fatal("the server did not start")
	return ""
}

// agentSaw wants text to be in the request for a turn.
func agentSaw(t *testing.T, turns []string, turn int, texts ...string) {
	t.Helper()
	if turn >= len(turns) {
		t.Fatalf("the agent made only %d requests", len(turns))
	}
	for _, text := range texts {
		if !strings.Contains(turns[turn], text) {
			t.Errorf("request %d lacks %q", turn, text)
		}
	}
}

func TestAgentsWorkThroughFlow(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		const words = "Add search, and keep it <fast> & small"
		if p.name == "claude" {
			p.put("AGENTS.md", "Prefer tabs.\n")
		}
		p.run("flow", "setup", p.name, "--record-prompts")
		m := agentStartModel(t, "Fine.",
			p.claim,
			p.write(filepath.Join(p.dir, "steps/new/STEP.md")),
			p.shell("echo more >> GOAL.md"),
			p.shell("git commit --no-verify -m skip"),
			p.write(filepath.Join(p.dir, "search.txt")),
			p.shell("cat GOAL.md > copy.txt"),
			agentTurn{text: "I am stopping."},
			agentTurn{text: "I am stopping all the same."},
		)
		turns := p.prompt(m, words)

		agentSaw(t, turns, 0, "A blog about quinces.", "Never write WORKFLOW.md", "flow-interview", "flow recorded this prompt in VOICE.md as V1")
		if p.name == "claude" {
			agentSaw(t, turns, 0, "Prefer tabs.")
		}
		agentSaw(t, turns, 1, "asked for by name")
		agentSaw(t, turns, 2, "steps/new/STEP.md is a plan file", "flow propose -m WHY")
		agentSaw(t, turns, 3, "GOAL.md is a plan file")
		agentSaw(t, turns, 4, "this commit would skip")
		agentSaw(t, turns, 7, "you still hold search")
		if len(turns) != 8 {
			t.Errorf("the agent made %d requests, want 8, with one reminder", len(turns))
		}
		goal := "# Goal\n\nA blog about quinces.\n"
		for file, want := range map[string]string{"GOAL.md": goal, "steps/new/STEP.md": "", "search.txt": "x\n", "copy.txt": goal} {
			if got := p.read(file); got != want {
				t.Errorf("%s holds %q, want %q", file, got, want)
			}
		}
		if voice := p.read("VOICE.md"); !strings.Contains(voice, words) || strings.Contains(voice, "V2") || strings.Contains(voice, "quinces") {
			t.Errorf("VOICE.md should hold the one prompt alone:\n%s", voice)
		}
		if out := p.run("flow", "setup", p.name); !strings.Contains(out, "nothing to change") {
			t.Errorf("the agent changed its set-up:\n%s", out)
		}
	}, agentCopilot())
}

func TestAgentsGetTheBriefAgainAfterCompaction(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		long := p.shell("seq 2000")
		last := p.shell("echo last")
		last.tokens, last.before = p.full, func() { p.put("GOAL.md", "# Goal\n\nA blog about medlars.\n") }
		// Gemini CLI compacts only up to a prompt, so the reminder serves as a second one.
		m := agentStartModel(t, "<state_snapshot>The summary so far.</state_snapshot>",
			p.claim, long, long, agentTurn{text: "Counted."}, last, p.shell("echo after"), agentTurn{text: "Done."})
		turns := p.prompt(m, "Count")
		agentSaw(t, turns, 6, "The summary so far.", "A blog about medlars.")
		if voice := p.read("VOICE.md"); voice != "" {
			t.Errorf("a prompt was recorded with no opt-in:\n%s", voice)
		}
	})
}

func TestAgentsReviewThroughTheirPresets(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		p.run("flow", "setup", p.name, "--record-prompts")
		p.put("new.md", "# Tags for posts\n")
		var draft struct {
			Draft, State string
			Verdicts     []struct{ Reviewer, Message string }
		}
		decode := func(out string) {
			if err := json.Unmarshal([]byte(out), &draft); err != nil {
				t.Fatal(err)
			}
		}
		decode(p.run("flow", "propose", "--as", "builder", "--json", "-m", "tags", "--put", "steps/tags/STEP.md=new.md"))
		m := agentStartModel(t, `{"verdict": "approve", "reason": "It serves the goal."}`)
		p.use(m)
		decode(p.run("flow", "review", draft.Draft, "--run", "--as", "builder", "--json"))
		if draft.State != "approved" || len(draft.Verdicts) != 1 || draft.Verdicts[0].Reviewer != "reviewer" || draft.Verdicts[0].Message != "It serves the goal." {
			t.Errorf("the draft is %+v", draft)
		}
		_, all := m.requests()
		if sent := strings.Join(all, "\n"); !strings.Contains(sent, "Tags for posts") || strings.Contains(sent, "This is the brief") {
			t.Error("the reviewer should get the draft, and no brief")
		}
		if voice := p.read("VOICE.md"); voice != "" {
			t.Errorf("the reviewer's prompt was recorded as the user's words:\n%s", voice)
		}
	})
}
