package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// An agentProgram says how to start one real coding agent against the scripted model, and what its tools are called.
type agentProgram struct {
	name string
	// args come before the prompt.
	args []string
	// configure writes the user's own settings, and returns the agent's environment.
	configure   func(p *agentProject, url string) []string
	claim       agentTurn
	view, write func(path string) agentTurn
	shell       func(command string) agentTurn
	// full is a number of tokens at which it compacts.
	full int
	// optional is for one that is skipped if it is not installed.
	optional bool
}

func agentPrograms() []agentProgram {
	step := agentObject{"step": "search"}
	return []agentProgram{{
		name: "claude", args: []string{"--allowedTools", "Write,Bash,mcp__flow", "--permission-mode", "default", "-p"}, full: 990_000,
		configure: func(_ *agentProject, url string) []string {
			return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
				"CLAUDE_CODE_MAX_RETRIES=1"}
		},
		claim: agentTurn{tool: "mcp__flow__claim", args: step},
		view: func(path string) agentTurn {
			return agentTurn{tool: "Read", args: agentObject{"file_path": path, "limit": 5}}
		},
		write: func(path string) agentTurn {
			return agentTurn{tool: "Write", args: agentObject{"file_path": path, "content": "x\n"}}
		},
		shell: func(command string) agentTurn { return agentTurn{tool: "Bash", args: agentObject{"command": command}} },
	}, {
		// The flag stands in for the user's trusting the hooks with /hooks.
		name: "codex", args: []string{"exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"}, full: 900_000,
		configure: func(p *agentProject, url string) []string {
			p.put(filepath.Join(p.home, ".codex/config.toml"), fmt.Sprintf(`model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false
model_providers.scripted = {name = "scripted", base_url = "%s/v1", env_key = "SCRIPTED_KEY", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0}
sandbox_workspace_write.exclude_slash_tmp = true
projects.%q.trust_level = "trusted"
`, url, p.dir))
			return []string{"SCRIPTED_KEY=dummy"}
		},
		claim: agentTurn{namespace: "mcp__flow", tool: "claim", args: step},
		view: func(path string) agentTurn {
			return agentTurn{tool: "exec_command", args: agentObject{"cmd": "head -5 " + path, "login": false}}
		},
		write: func(path string) agentTurn {
			return agentTurn{tool: "apply_patch", args: "*** Begin Patch\n*** Add File: " + path + "\n+x\n*** End Patch\n"}
		},
		shell: func(command string) agentTurn {
			return agentTurn{tool: "exec_command", args: agentObject{"cmd": command, "login": false}}
		},
	}, {
		name: "gemini", args: []string{"--approval-mode", "yolo", "-p"}, full: 900_000,
		configure: func(p *agentProject, url string) []string {
			p.put(filepath.Join(p.home, ".gemini/settings.json"), `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"},
"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}, "general": {"maxAttempts": 1, "enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`)
			p.put(filepath.Join(p.home, ".gemini/trustedFolders.json"), agentJSON(agentObject{p.dir: "TRUST_FOLDER"}))
			return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=dummy"}
		},
		claim: agentTurn{tool: "mcp_flow_claim", args: step},
		view: func(path string) agentTurn {
			return agentTurn{tool: "read_file", args: agentObject{"file_path": path, "start_line": 1, "end_line": 9}}
		},
		write: func(path string) agentTurn {
			return agentTurn{tool: "write_file", args: agentObject{"file_path": path, "content": "x\n"}}
		},
		shell: func(command string) agentTurn {
			return agentTurn{tool: "run_shell_command", args: agentObject{"command": command}}
		},
	}, {
		name: "opencode", args: []string{"run"}, full: 190_000,
		configure: func(p *agentProject, url string) []string {
			p.put(filepath.Join(p.home, ".config/opencode/opencode.json"), `{"model": "scripted/model", "autoupdate": false, "share": "disabled", "enabled_providers": ["scripted"],
"provider": {"scripted": {"npm": "@ai-sdk/anthropic", "options": {"baseURL": "`+url+`/v1", "apiKey": "dummy"}, "models": {"model": {"limit": {"context": 180000, "output": 8000}}}}}}`)
			// It installs its plugin typings as it starts, which flow's plugin does not need.
			return []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
				"npm_config_offline=true", "npm_config_registry=" + url}
		},
		claim: agentTurn{tool: "flow_claim", args: step},
		view: func(path string) agentTurn {
			return agentTurn{tool: "read", args: agentObject{"filePath": path, "limit": 9}}
		},
		write: func(path string) agentTurn {
			return agentTurn{tool: "write", args: agentObject{"filePath": path, "content": "x\n"}}
		},
		shell: func(command string) agentTurn {
			return agentTurn{tool: "bash", args: agentObject{"command": command, "description": "run it"}}
		},
	}}
}

// agentEach runs a test with each program, in a project that has been set up for it.
func agentEach(t *testing.T, test func(*testing.T, *agentProject), more ...agentProgram) {
	programs := os.Getenv("FLOW_TEST_AGENTS")
	if programs == "" {
		t.Skip("FLOW_TEST_AGENTS does not name the folder with claude, codex, gemini and opencode")
	}
	for _, program := range append(append(agentPrograms(), agentDSH()), more...) {
		t.Run(program.name, func(t *testing.T) {
			if _, err := os.Stat(filepath.Join(programs, program.name)); err != nil && program.optional {
				t.Skip("it is not installed")
			}
			root, err := filepath.EvalSymlinks(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			p := &agentProject{agentProgram: program, t: t, programs: programs, dir: filepath.Join(root, "project"), home: filepath.Join(root, "home")}
			p.env = append(testEnv(p.home), "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"), "PWD="+p.dir, "TMPDIR="+filepath.Join(root, "tmp"))
			p.put("../tmp/.keep", "")
			p.put("../home/.keep", "")
			p.put("WORKFLOW.md", "# Blog\n")
			p.put("GOAL.md", "# Goal\n\nA blog about quinces.\n")
			p.put("steps/search/STEP.md", "# Search\n")
			p.run("git", "init", "-q")
			p.run("flow", "setup", program.name)
			test(t, p)
		})
	}
}

type agentProject struct {
	agentProgram
	t                   *testing.T
	programs, dir, home string
	env                 []string
}

func (p *agentProject) put(path, text string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, path)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o666)
	}
	if err != nil {
		p.t.Error(err)
	}
}

func (p *agentProject) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(p.dir, path)) // a missing file reads as empty
	return string(data)
}

// use points the agent at the model, and at nothing else.
func (p *agentProject) use(m *agentModel) {
	p.env = append(p.env, "HTTP_PROXY="+m.URL, "HTTPS_PROXY="+m.URL, "NO_PROXY=127.0.0.1,localhost", "DO_NOT_TRACK=1")
	p.env = append(p.env, p.configure(p, m.URL)...)
}

func (p *agentProject) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	if name == p.name {
		name = filepath.Join(p.programs, name)
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir, p.env, time.Second
	return cmd
}

func (p *agentProject) run(name string, args ...string) string {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 3*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := p.command(ctx, name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s %q: %v\n%s\n%s", name, args, err, out, &stderr)
	}
	return string(out)
}
