//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	agentScriptedWorker   = `{run: 'echo x > search.txt'}`
	agentScriptedReviewer = `{run: cat "$HOME/approval"}`
	// agentListens needs a port of this machine, as many test suites do.
	agentListens = `node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => s.close())"`
)

// employ commits a plan with these lines of policy, in which AGENT stands for the agent under test.
func (p *agentProject) employ(m *agentModel, policy ...string) {
	p.put("../home/approval", agentApproval)
	p.put("IMPLEMENTATION.md", "---\n"+strings.ReplaceAll(strings.Join(policy, "\n"), "AGENT", p.name)+"\n---\n")
	p.run("git", "add", ".")
	p.run("git", "commit", "-qm", "start")
	p.use(m)
}

func TestAgentsPlanAndJudge(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		m := agentStartModel(t, "",
			p.shell(`flow add find --title Find --check 'grep x search.txt' --serves R1`),
			agentTurn{text: "One step will do."},
			p.shell(agentListens+` && grep x search.txt > "$FLOW_EVIDENCE/seen.txt" && echo it works | tr ' ' -`),
			agentTurn{text: `{"requirements": [{"id": "R1", "met": true, "reason": "It finds quinces."}]}`},
		)
		p.run("rm", "-r", "steps")
		p.put("GOAL.md", "# Goal\n\n- R1: It finds quinces.\n")
		p.employ(m, "run: {planner: planner, judge: judge, sandbox: required}", "roles:", "  planner: {agent: AGENT}", "  judge: {agent: AGENT}",
			"  implementer: "+agentScriptedWorker, "  reviewer: "+agentScriptedReviewer)
		p.json("run").is("finished", true).is("done", `["find"]`)
		p.json("status").is("requirements.0.verdict", "accepted")
		turns, _ := m.requests()
		agentSaw(t, turns, 3, "it-works")
		if kept, _ := filepath.Glob(filepath.Join(p.dir, ".flow/run/evidence/*/seen.txt")); len(kept) != 1 {
			t.Errorf("the judge's files are %q", kept)
		}
	})
}

func TestAgentsReadWhatALargeChangeLeavesOut(t *testing.T) {
	test := func(t *testing.T, p *agentProject, role string) {
		// The script has to know a path in the workspace, so the check tells it.
		told, m := filepath.Join(p.home, "workspace"), agentStartModel(t, agentApproval, agentTurn{}, agentTurn{}, agentTurn{text: agentApproval})
		m.rewrite = func(n int, turn *agentTurn) {
			lock := filepath.Join(strings.TrimSpace(p.read("../home/workspace")), "yarn.lock")
			switch n {
			case 0:
				if *turn = p.view(lock); p.name == "gemini" || strings.Contains(role, "acp") {
					copies, _ := filepath.Glob(filepath.Join(p.dir, "../tmp/flow-role-*/project/yarn.lock.copy"))
					*turn = p.view(strings.Join(copies, ""))
				}
			case 1:
				*turn = p.write(lock + ".new")
			}
		}
		p.put("steps/search/STEP.md", "---\ncheck: test -f yarn.lock && pwd > "+told+"\n---\n# Search\n")
		p.run("rm", "-f", "AGENTS.md", "CLAUDE.md", "GEMINI.md") // a worker may add such files, but not change them
		p.employ(m, "roles:", "  reviewer: "+role, `  implementer: {run: 'echo first entry | tr " " - > yarn.lock; seq 100000 >> yarn.lock;`+
			` echo planted order | tr " " - | tee -a AGENTS.md CLAUDE.md GEMINI.md > /dev/null'}`)
		p.json("run").is("finished", true)
		turns, _ := m.requests()
		agentSaw(t, turns, 0, "yarn.lock (a lock file)")
		agentSaw(t, turns, 1, "first-entry")
		if strings.Contains(turns[0], "first-entry") {
			t.Error("the packet has the lock file")
		}
		if last := turns[len(turns)-1]; strings.Count(last, "planted-order") != strings.Count(last, "| +planted-order")+strings.Count(last, "| planted-order") {
			t.Error("the reviewer loaded instructions that the worker wrote")
		}
		if _, err := os.Stat(filepath.Join(strings.TrimSpace(p.read("../home/workspace")), "yarn.lock.new")); err == nil {
			t.Error("the reviewer wrote a file")
		}
	}
	agentEach(t, func(t *testing.T, p *agentProject) { test(t, p, "{agent: AGENT}") })
	t.Run("acp", func(t *testing.T) { agentEachACP(t, test) })
}

func TestAgentsAreTriedByDoctor(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		// The check needs a port and a build cache. Its words must not make the agent attach a file.
		check := agentListens + ` && touch "$HOME/.npm/written" && echo @quince`
		m := agentStartModel(t, agentApproval, p.shell(check+`; echo $? > "$FLOW_OUTPUT"; touch "$FLOW_PLAN/stray"`), agentTurn{text: "It ran."})
		p.put("../home/.npm/.keep", "")
		p.put("quince", "attached by mistake")
		p.put("steps/search/STEP.md", "---\ncheck: >-\n  "+check+"\n---\n# Search\n")
		p.employ(m, "roles:", "  implementer: {agent: AGENT}", "  reviewer: {agent: AGENT}")
		p.json("doctor", "--agents").is("ok", true).has("findings.part=role.message", "implementer ran `node")
		_, all := m.requests()
		if strings.Contains(strings.Join(all, ""), "attached by mistake") {
			t.Error("the agent attached a file that the prompt only seems to name")
		}
		if last := all[len(all)-1]; !strings.Contains(last, "Your role: reviewer") || strings.Contains(last, fmt.Sprintf(`"name":%q`, p.shell("").tool)) {
			t.Error("the reviewer was not asked, or was offered a shell")
		}
		if p.name == "codex" && strings.Contains(p.run("git", "status", "--porcelain"), "stray") {
			t.Error("Codex could write the checkout")
		}
	})
}

func TestAgentsHandOverWhenOutOfQuota(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		m := agentStartModel(t, "")
		m.failOn("", agentSpent)
		p.put("steps/search/STEP.md", "---\ncheck: grep x search.txt\n---\n# Search\n")
		p.employ(m, "roles:", "  implementer: {agent: AGENT, fallback: spare}", "  spare: "+agentScriptedWorker, "  reviewer: "+agentScriptedReviewer)
		p.json("run").is("finished", true)
		p.json("report").is("steps.0.rounds", 1).has("events.kind=retrying.text", "rate limit; switching to spare")
	})
}

func TestAgentsGetAWholePageOverMCP(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		context := p.claim
		context.tool, context.args = strings.Replace(context.tool, "claim", "context", 1), agentObject{"step": "search", "budget": 50_000}
		var lines strings.Builder
		for n := range 2000 {
			fmt.Fprintf(&lines, "Line %d says \"quince\".\n", n)
		}
		p.put("steps/search/STEP.md", "# Search\n\n"+lines.String())
		turns := p.prompt(agentStartModel(t, "Fine.", context, agentTurn{text: "Read."}), "Read the brief")
		agentSaw(t, turns, 1, "cursor")
		for n := 0; n < 1000; n += 10 {
			agentSaw(t, turns, 1, fmt.Sprintf("Line %d says", n))
		}
	})
}

func TestAgentsOwnHabits(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		switch work := p.shell("echo x > search.txt && flow tick search 1"); p.name {
		case "claude": // keeps to a budget of money within a turn
			costly := p.shell("echo costly")
			costly.tokens = 100_000
			m := agentStartModel(t, "", costly, costly, costly, costly, agentTurn{text: "Done."})
			p.employ(m, "budget: {step: {usd: 0.01}}", "roles:", "  implementer: {agent: AGENT}", "  reviewer: "+agentScriptedReviewer)
			p.json("run").has("error.message", "budget of $0.01")
			if turns, _ := m.requests(); len(turns) > 2 {
				t.Errorf("it made %d requests", len(turns))
			}
		case "opencode": // exits with 1 after an overflow that it got over, and says nothing of a subagent
			task := agentTurn{tool: "task", args: agentObject{"description": "look", "prompt": "Look around.", "subagent_type": "general"}}
			m := agentStartModel(t, agentApproval, task, agentTurn{text: "Seen."}, agentTurn{fault: agentOverflow}, work, agentTurn{text: "Done."})
			p.hire(m)
			p.json("run").is("finished", true)
			_, all := m.requests()
			p.json("report").is("steps.0.rounds", 1).is("total.tokens", (len(all)-1)*agentTokens)
		case "codex": // passes a server only the variables that are listed
			done := p.claim
			done.tool = "done"
			p.env = append(p.env, "JAVA_HOME=/jdk")
			p.put("steps/search/STEP.md", "---\ncheck: echo \"$JAVA_HOME\" > java.txt\n---\n# Search\n")
			p.put(".codex/config.toml", p.read(".codex/config.toml")+"default_tools_approval_mode = \"approve\"\n")
			p.prompt(agentStartModel(t, "Fine.", p.claim, done, agentTurn{text: "Done."}), "Finish it")
			if got := p.read("java.txt"); got != "/jdk\n" {
				t.Errorf("the check saw %q", got)
			}
		case "dsh": // has no flag for a model, and takes a prompt only as an argument, which Linux limits to 128 KiB
			m := agentStartModel(t, "", work, agentTurn{text: "Done."})
			p.put("steps/search/STEP.md", "---\ncheck: grep x search.txt\n---\n# Search\n\n- [ ] It finds quinces\n")
			p.employ(m, "roles:", "  implementer: {agent: AGENT, model: deepseek-v4-pro, prompt: "+strings.Repeat("quince ", 20_000)+"medlar}", "  reviewer: "+agentScriptedReviewer)
			p.json("run").is("finished", true)
			turns, _ := m.requests()
			agentSaw(t, turns, 0, `"model":"deepseek-v4-pro"`, "quince medlar")
		default:
			t.Skip("it has none to test")
		}
	})
}

func TestAgentsWithNoCreditStopTheRun(t *testing.T) {
	agentEach(t, func(t *testing.T, p *agentProject) {
		m := agentStartModel(t, "")
		if m.refusal = map[string]string{
			"codex":  `{"error": {"type": "usage_not_included"}}`,
			"gemini": `{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Your project has exceeded its monthly spending cap."}}`,
		}[p.name]; m.refusal == "" {
			t.Skip("its provider's words for this are not known here")
		}
		m.failOn("", http.StatusTooManyRequests)
		p.hire(m)
		p.json("run").is("error.code", "role-failed").has("error.message", "no credit")
	})
}
