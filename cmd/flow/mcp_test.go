package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCPTakesTheInterviewsExampleFromNothingToAFinishedStep(t *testing.T) {
	p := mcpNewProject(t, nil)
	c := p.connect("builder")
	c.refused("no-plan", "status", `{}`).has("error.hint", "`init`")
	c.call("list", `{"what": "plans"}`).is("plans", "[]")

	prompt, err := c.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "interview", Arguments: map[string]string{"topic": "a search box"}})
	if err != nil {
		t.Fatal(err)
	}
	interview := prompt.Messages[0].Content.(*sdk.TextContent).Text
	if !strings.HasPrefix(interview, "# ") || !strings.HasSuffix(interview, "a search box\n") {
		t.Errorf("the prompt is:\n%s", interview)
	}
	var put []map[string]string
	for _, file := range regexp.MustCompile("(?s)`([^`\n]+)`\n\n```markdown\n(.*?)```\n").FindAllStringSubmatch(interview, -1) {
		put = append(put, map[string]string{"path": file[1], "text": file[2]})
	}
	files, _ := json.Marshal(put)
	base := c.call("init", `{}`).get("revision")
	draft := c.call("propose", `{"message": "the plan", "base": %q, "put": `+string(files)+`}`, base).
		is("state", "pending").is("class", "protected").is("files.length", 6).get("draft")
	c.refused("approval-required", "draft", `{"action": "commit", "draft": %q}`, draft)
	p.flow("review", draft, "--approve").is("state", "approved")
	c.call("draft", `{"action": "commit", "draft": %q}`, draft).is("state", "committed")
	c.call("check", `{"strict": true}`).is("diagnostics", "[]")

	// The example's commands are for a Go project, which this is not.
	p.write("steps/index/STEP.md", strings.Replace(p.read("steps/index/STEP.md"), "go test ./search/", "git hash-object made", 1))
	p.write("STANDARDS.md", "# Standards\n")
	p.run("git", "init", "-q")
	p.run("git", "add", ".")
	p.run("git", "commit", "-qm", "start")
	c.call("claim", `{}`).is("step", "index")
	c.call("context", `{"step": "index"}`).has("text", "Send what readers type")
	c.refused("open-boxes", "done", `{"step": "index"}`).has("diagnostics.1.hint", `tick {"boxes":[2],"step":"index"}`)
	c.call("tick", `{"step": "index", "boxes": [1, 2]}`)
	c.refused("check-failed", "done", `{"step": "index"}`).has("checks.0.tail", "made").has("error.hint", `done {"step":"index"}`)
	p.write("made", "")
	c.call("done", `{"step": "index", "message": "Indexed.\nDoubts: Slow"}`).is("state", "committed").is("evidence", "proven")
	c.call("context", `{}`).has("text", "Doubts:\n> - Slow")
	c.call("status", `{}`).is("steps.*.state", "done,ready")
	c.call("verify", `{"steps": ["index"]}`).is("ok", true)
	c.call("check", `{"doctor": true}`).is("findings.part=store.status", "ok")
}

func TestMCPChangesAPlanThroughReview(t *testing.T) {
	p := mcpNewProject(t, mcpPlan("serves: [R1]"))
	c, other := p.connect("builder"), p.connect("checker")
	first := c.call("status", `{}`).get("revision")
	approved := func(args string, texts ...string) {
		t.Helper()
		id := c.refused("approval-required", "edit", args, texts...).is("state", "pending").get("draft")
		c.refused("own-draft", "draft", `{"action": "approve", "draft": %q}`, id)
		seen := other.call("show", `{"draft": %q}`, id).has("diff", "STEP.md").get("digest")
		other.call("draft", `{"action": "approve", "draft": %q, "seen": %q, "commit": true}`, id, seen).is("state", "committed")
	}
	approved(`{"action": "add", "step": "b", "title": "Bee", "needs": ["a"]}`)
	approved(`{"action": "set", "step": "b", "set": ["owner=sam"]}`)
	approved(`{"action": "rename", "step": "b", "to": "c"}`)
	c.call("show", `{"id": "c"}`).has("text", "owner: sam").is("step.title", "Bee").is("reasons.*.step", "c,a")
	c.call("status", `{"next": true}`).is("steps.*.id", "a")
	c.call("status", `{"values": "{\"a\": true}", "state": "ready"}`).is("steps.*.id", "c")
	c.call("status", `{"graph": "dot"}`).has("graph", "digraph")
	approved(`{"action": "remove", "step": "c"}`)
	c.call("list", `{"what": "revisions", "limit": 1}`).is("revisions.*.approvers", `["checker"]`)
	c.call("show", `{"id": "GOAL.md", "at": %q}`, first).is("revision", first)

	id := c.refused("invalid-draft", "propose", `{"message": "d", "put": [{"path": "steps/d/STEP.md", "text": "---\nneeds: [z]\n---\n"}]}`).
		is("state", "invalid").is("diagnostics.0.code", "unknown-step").has("error.hint", `propose {"amend":`).get("draft")
	c.call("propose", `{"amend": %q, "put": [{"path": "steps/d/STEP.md", "text": "# D\n"}]}`, id).is("state", "pending")
	other.call("draft", `{"action": "reject", "draft": %q, "message": "not needed"}`, id).is("state", "rejected")
	p.write("WORKFLOW.md", "# Edited by hand\n")
	c.refused("stale", "draft", `{"action": "commit", "draft": %q}`, id).has("error.hint", `draft {"action":"rebase"`)
	c.call("draft", `{"action": "rebase", "draft": %q}`, id)
	c.call("list", `{"what": "drafts"}`).is("drafts.*.draft", id)
	c.call("draft", `{"action": "discard", "draft": %q}`, id).is("state", "discarded")

	c.refused("base-required", "propose", `{"message": "m", "delete": ["GOAL.md"]}`).has("error.hint", "give base with")
	c.call("propose", `{"message": "m", "patch": %q}`, "--- a/WORKFLOW.md\n+++ b/WORKFLOW.md\n@@ -1 +1 @@\n-# Edited by hand\n+# Patched\n").is("files", `["WORKFLOW.md"]`)
	c.refused("approval-required", "edit", `{"action": "revert", "to": %q}`, first).is("files", `["WORKFLOW.md"]`)
}

func TestMCPLooksBack(t *testing.T) {
	p := mcpNewProject(t, mcpPlan("check: git --version"))
	p.run("git", "init", "-q")
	p.run("git", "add", ".")
	p.run("git", "commit", "-qm", "start")
	p.write("code", "new\n")
	p.flow("done", "a", "-m", "Summary: Made it.\nDoubts:\n- Is it right?")
	p.run("git", "add", ".")
	p.run("git", "commit", "-qm", "work")
	c := p.connect("builder")
	c.call("show", `{"id": "a"}`).is("results.*.summary", "Made it.").is("commits.0.files", `["code"]`)
	c.call("show", `{"id": "a", "diff": true}`).has("diff", "+new")
	c.call("list", `{"what": "report", "since": "1h"}`).is("new.*.id", "a").is("doubts.*.text", "Is it right?")
	noted := c.call("note", `{"text": "one"}`).get("revision")
	p.flow("add", "b")
	c.refused("approval-required", "edit", `{"action": "revert", "to": %q, "only": true}`, noted).is("files", `["PROGRESS.md"]`)
}

func TestMCPKeepsEntries(t *testing.T) {
	c := mcpNewProject(t, mcpPlan("")).connect("builder")
	old := c.call("note", `{"text": "use tabs", "kind": "decision", "step": "a"}`).get("entry")
	c.call("note", `{"text": "use spaces", "supersedes": %q}`, old)
	c.call("list", `{"what": "entries", "kind": "decision"}`).is("entries.*.text", "use spaces").is("revision", c.call("status", `{}`).get("revision"))
	c.call("note", `{"text": "tabs after all", "restore": %q}`, old)
	c.call("note", `{"text": "it was wrong", "retract": %q}`, old)
	c.call("list", `{"what": "entries", "search": "use tabs", "all": true}`).is("entries.id="+old+".state", "retracted")
	c.call("ask", `{"text": "Which one?", "step": "a"}`)
	c.call("claim", `{}`).is("reason", "needs-person")
	c.call("status", `{}`).has("notes", `list {\"kind\":\"question\",\"what\":\"entries\"}`)
	c.call("note", `{"text": "an aside"}`)
	if moved := c.call("edit", `{"action": "compact", "keep": 0}`).get("moved"); moved == "0" {
		t.Error("nothing was archived")
	}
}

func TestMCPStartsReviewersAndPanels(t *testing.T) {
	files := mcpPlan("")
	files["IMPLEMENTATION.md"] = "---\nroles:\n  judge: {run: cat yes.json}\n  critic: {run: cat no.json, advisory: true}\nreview: {by: [judge, critic]}\n---\n# Rules\n"
	files["yes.json"], files["no.json"] = `{"verdict": "approve", "reason": "fine"}`, `{"verdict": "reject", "reason": "too big"}`
	p := mcpNewProject(t, files)
	c := p.connect("builder")
	id := c.try("edit", `{"action": "add", "step": "b"}`).get("draft")
	c.try("draft", `{"action": "run", "draft": %q, "commit": true}`, id).is("verdicts.reviewer=judge.started", true).
		has("error.hint", `draft {"action":"reply","draft":"`+id+`","message":"TEXT","roles":["critic"]}`)
	c.call("draft", `{"action": "reply", "draft": %q, "roles": ["critic"], "message": "it is one file"}`, id)
	c.call("draft", `{"action": "commit", "draft": %q}`, id).is("state", "committed")

	p.write("yes.json", `{"vote": "b", "reason": "it is new"}`)
	p.write("no.json", `{"vote": "a", "reason": "it is old"}`)
	p.flow("confirm") // the roles name these files
	c.call("vote", `{"text": "What next?", "options": ["a", "b"]}`).is("winner", "b")
}

func TestMCPCallerIsTheAgentThatTheCommandLineWouldSee(t *testing.T) {
	for _, tc := range []struct{ client, serverEnv, shellEnv, want string }{
		{"claude-code", "", "CLAUDECODE=1", "claude-code"},
		{"codex-mcp-client", "", "CODEX_THREAD_ID=1", "codex"},
		{"gemini-cli-mcp-client", "", "GEMINI_CLI=1", "gemini"},
		{"opencode", "", "OPENCODE=1", "opencode"},
		{"a-script", "CLAUDECODE=1", "CLAUDECODE=1", "claude-code"},
		{"claude-code", "FLOW_AGENT=builder", "FLOW_AGENT=builder", "builder"},
		{"Some\nEditor", "", "FLOW_AGENT=some-editor", "Some-Editor"},
		{"sam", "", "FLOW_AGENT=sam", "sam"},
		{"", "", "AI_AGENT=1", "agent"},
	} {
		t.Run(tc.client+tc.serverEnv, func(t *testing.T) {
			p := mcpNewProject(t, mcpPlan(""))
			id := p.with(strings.Fields(tc.serverEnv)...).connect(tc.client).try("edit", `{"action": "add", "step": "b"}`).is("author", tc.want).is("agent", true).get("draft")
			p.with(tc.shellEnv).flow("review", id, "--approve").is("error.code", "own-draft")
		})
	}
}

func TestMCPCallerCannotChangeItsName(t *testing.T) {
	c := mcpNewProject(t, mcpPlan("")).connect("builder")
	id := c.try("edit", `{"action": "add", "step": "b"}`).get("draft")
	c.refused("usage", "draft", `{"action": "approve", "draft": %q, "as": "other"}`, id)
	got, err := c.CallTool(t.Context(), &sdk.CallToolParams{
		Meta: sdk.Meta{sdk.MetaKeyClientInfo: sdk.Implementation{Name: "other", Version: "1"}},
		Name: "draft", Arguments: map[string]string{"action": "approve", "draft": id},
	})
	if err != nil || follow(got.StructuredContent, []string{"error", "code"}) != "own-draft" {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestMCPRefusesABudgetOfNothing(t *testing.T) {
	c := mcpNewProject(t, mcpPlan("")).connect("builder")
	c.refused("usage", "context", `{"budget": 0}`).has("error.message", "more than 0")
	c.refused("usage", "context", `{"budget": -1}`).has("error.message", "more than 0")
	c.call("context", `{"budget": null}`).is("budget", 8000)
}

func TestMCPTheSkillAndTheBlockGiveTheSameAdvice(t *testing.T) {
	p := mcpNewProject(t, mcpPlan(""))
	p.flow("setup", "codex")
	server, guide, interview := p.connect("codex").InitializeResult().Instructions, p.read(".agents/skills/flow/SKILL.md"), p.read(".agents/skills/flow-interview/SKILL.md")
	_, front, _ := strings.Cut(p.read("IMPLEMENTATION.md"), "---\n")
	policy, _, _ := strings.Cut(strings.ReplaceAll(front, "codex", "claude"), "---\n")
	for advice, texts := range map[string][]string{
		"A pending draft of class plan goes to the configured reviewer":     {server, guide, p.read("AGENTS.md")},
		"One that loosens the plan, or has no reviewer, waits for a person": {server, guide, p.read("AGENTS.md")},
		"no plan, or a plan with no steps":                                  {server, guide, interview},
		"---\n" + policy:                                                    {interview},
	} {
		for _, text := range texts {
			if !strings.Contains(text, advice) {
				t.Errorf("%q is not in:\n%s", advice, text)
			}
		}
	}
}

func TestMCPGivesAStepToOneConnectionOfAClient(t *testing.T) {
	p := mcpNewProject(t, mcpPlan("check: git --version"))
	clients := []mcpClient{p.connect("codex"), p.connect("codex"), p.connect("codex")}
	var winner, loser mcpClient
	for range 5 {
		codes := make([]string, len(clients))
		var racing sync.WaitGroup
		for i, c := range clients {
			racing.Go(func() { codes[i] = c.try("claim", `{"step": "a"}`).get("error.code") })
		}
		if racing.Wait(); strings.Count(strings.Join(codes, " "), "claimed") != len(clients)-1 {
			t.Fatalf("the claims ended as %v", codes)
		}
		for i, code := range codes {
			if code == "claimed" {
				loser = clients[i]
			} else {
				winner = clients[i]
			}
		}
		winner.call("claim", `{"step": "a"}`).is("resumed", true)
		winner.call("claim", `{"step": "a", "release": true}`).is("released", true)
	}
	// An agent whose server was restarted must be able to finish what it holds.
	winner.call("claim", `{}`).is("step", "a")
	loser.call("done", `{"step": "a"}`).is("state", "committed")
}

func TestMCPWritesWhereTheCallerIs(t *testing.T) {
	p := mcpNewProject(t, map[string]string{"README": "", ".gitignore": "/trees\n/build\n", "build/deep/GOAL.md": "# Built\n"})
	for _, git := range []string{"init -q", "add .", "commit -qm first", "worktree add -q trees/bare"} {
		p.run(strings.Fields("git " + git)...)
	}
	c := p.connect("builder", "--as", "worker")
	c.call("init", `{"dir": ".agent"}`)
	c.call("init", `{"dir": "docs/second", "template": ".agent"}`)
	for _, git := range []string{"add .", "commit -qm plan", "worktree add -q ../beside"} {
		p.run(strings.Fields("git " + git)...)
	}
	beside := filepath.Join(filepath.Dir(p.dir), "beside")
	c.call("note", `{"dir": %q, "text": "in the worktree"}`, beside).is("dir", filepath.Join(beside, ".agent")).is("author", "worker")
	c.refused("no-plan", "note", `{"dir": "trees/bare", "text": "not in the main checkout"}`)
	if !strings.Contains(p.read("../beside/.agent/PROGRESS.md"), "in the worktree") || p.read(".agent/PROGRESS.md") != "" {
		t.Error("a note went to the wrong checkout")
	}
	// An agent whose claim is in a worktree has to say where it writes.
	p.run("flow", "add", "a", "-C", beside)
	c.call("claim", `{"dir": %q, "step": "a"}`, beside)
	c.refused("usage", "note", `{"text": "lost in the main checkout"}`)
	c.call("note", `{"dir": ".", "text": "meant for the main checkout"}`)
	c.call("list", `{"what": "plans"}`).is("plans.*.default", "true,false,false,false").is("plans.1.dir", filepath.Join(p.dir, "docs", "second"))
	c.call("check", `{"staged": true, "against": "HEAD"}`).is("ok", true)

	p.write("../elsewhere/GOAL.md", "# Another project\n")
	c.refused("outside", "status", `{"dir": "../elsewhere"}`)
	c.refused("outside", "list", `{"what": "plans", "dir": ".."}`)
	c.refused("outside", "init", `{"dir": "../new"}`)
	c.refused("usage", "init", `{"dir": ".git/new"}`)
	c.refused("outside", "init", `{"dir": "third", "template": "../elsewhere"}`)
	if os.Symlink(filepath.Join("..", "elsewhere"), filepath.Join(p.dir, "link")) == nil {
		c.refused("outside", "init", `{"dir": "link/new"}`)
	}
}

func TestMCPStaysInItsFolderOutsideGit(t *testing.T) {
	p := mcpNewProject(t, map[string]string{"other/GOAL.md": "# Other\n"})
	c := p.connect("builder", "-C", "new")
	c.refused("outside", "status", `{"dir": "../other"}`)
	c.call("init", `{}`).is("dir", filepath.Join(p.dir, "new"))
	c.call("status", `{"dir": "."}`)
	c.refused("outside", "status", `{"dir": "../other"}`)
}

func TestMCPOffersPlanFilesAsResources(t *testing.T) {
	p := mcpNewProject(t, nil)
	c := p.connect("builder")
	list := func() (uris []string) {
		for resource, err := range c.Resources(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			uris = append(uris, resource.URI)
		}
		return uris
	}
	if uris := list(); uris != nil {
		t.Fatalf("with no plan there are %v", uris)
	}
	p.write("GOAL.md", "# Goal\n")
	p.write("steps/索引/STEP.md", "# 索引\n")
	p.write("notes.md", "no plan file")
	got, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: list()[1]})
	if err != nil || got.Contents[0].Text != "# 索引\n" || got.Contents[0].Meta["revision"] != c.call("status", `{}`).get("revision") {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, path := range []string{"notes.md", "../project/GOAL.md", "%E7%B4%A2%E5%BC%95"} {
		if _, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "flow://plan/" + path}); err == nil || !strings.Contains(err.Error(), "not found") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
