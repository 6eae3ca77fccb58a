package main

import "path/filepath"

// agentDSH is DeepSeek Harness, which needs Node 22.
func agentDSH() agentProgram {
	return agentProgram{
		name: "dsh", args: []string{"--profile", "headless", "--patch", ".dsh/flow.yml"}, full: 990_000, optional: true,
		configure: func(p *agentProject, url string) []string {
			// It would otherwise keep all of so short a conversation when it compacts.
			p.put(filepath.Join(p.home, ".dsh/cordis.patch.yml"), "- {id: compaction-basic, config: {retainTokens: 100}}\n")
			return []string{"DEEPSEEK_BASE_URL=" + url, "DEEPSEEK_SEARCH_BASE_URL=" + url, "DEEPSEEK_API_KEY=dummy", "DSH_TELEMETRY_DISABLED=1", "NODE_USE_ENV_PROXY=1"}
		},
		claim: agentTurn{tool: "mcp__flow__claim", args: agentObject{"step": "search"}},
		view: func(path string) agentTurn {
			return agentTurn{tool: "read", args: agentObject{"file_path": path, "limit": 5}}
		},
		write: func(path string) agentTurn {
			return agentTurn{tool: "write", args: agentObject{"file_path": path, "content": "x\n"}}
		},
		shell: func(command string) agentTurn {
			return agentTurn{tool: "bash", args: agentObject{"command": command, "description": "run it"}}
		},
	}
}

// agentCopilot has no preset, so only some tests are for it.
func agentCopilot() agentProgram {
	return agentProgram{
		name: "copilot", args: []string{"--allow-all-tools", "-p"}, full: 190_000, optional: true,
		configure: func(p *agentProject, url string) []string {
			p.put(filepath.Join(p.home, ".copilot/config.json"), agentJSON(agentObject{"trustedFolders": []string{p.dir}}))
			return []string{"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_BASE_URL=" + url, "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=scripted"}
		},
		claim: agentTurn{tool: "flow-claim", args: agentObject{"step": "search"}},
		view: func(path string) agentTurn {
			return agentTurn{tool: "view", args: agentObject{"path": path, "view_range": []int{1, 9}}}
		},
		write: func(path string) agentTurn {
			return agentTurn{tool: "create", args: agentObject{"path": path, "file_text": "x\n"}}
		},
		shell: func(command string) agentTurn {
			return agentTurn{tool: "bash", args: agentObject{"command": command, "description": "run it"}}
		},
	}
}

// agentChat answers as the Chat Completions API does.
func agentChat(send func(string, agentObject), turn agentTurn, id string) {
	delta, stop := agentObject{"role": "assistant", "content": turn.text}, "stop"
	if turn.tool != "" {
		call := agentObject{"index": 0, "id": "call_" + id, "type": "function", "function": agentObject{"name": turn.tool, "arguments": agentJSON(turn.args)}}
		delta, stop = agentObject{"role": "assistant", "tool_calls": []any{call}}, "tool_calls"
	}
	send("", agentObject{"id": id, "object": "chat.completion.chunk", "model": "scripted", "choices": []any{agentObject{"index": 0, "delta": delta, "finish_reason": stop}},
		"usage": agentObject{"prompt_tokens": turn.tokens, "prompt_tokens_details": agentObject{"cached_tokens": agentCached}, "completion_tokens": 1, "total_tokens": turn.tokens + 1}})
}
