package setup

import (
	_ "embed" // the plugin
	"fmt"
)

//go:embed dsh.mjs
var dshPlugin string

// dshPatch loads the plugin through a line of code, since a relative name would be looked for in the user's home.
const dshPatch = `# Written by "flow setup dsh". Start DeepSeek Harness in the folder above with: dsh web --patch .dsh/flow.yml
- insert:
    - id: flow-server
      name: "@deepseek-ai/dsh-mcp-client"
      config: {transport: stdio, serverName: flow, command: flow, args: [%s], toolCallTimeoutMs: 7200000}
    - id: flow-hooks
      name: "data:text/javascript,import { pathToFileURL } from 'node:url'; export const { apply } = await import(pathToFileURL('.dsh/flow.mjs'))"
`

func dshPlaces(_ *job, w wiring) []place {
	return []place{
		at(wholeFile{text: fmt.Sprintf(dshPatch, w.serverArgs)}, ".dsh/flow.yml"),
		at(wholeFile{text: dshPlugin}, ".dsh/flow.mjs"),
		at(instructions{}, "AGENTS.md"),
	}
}

func cursorPlaces(_ *job, w wiring) []place {
	hook := func(event, more string) jsonEntry {
		return jsonEntry{path: []string{"hooks", event}, value: fmt.Sprintf(`{"command":%q,%s"timeout":30}`, w.hookCommand, more)}
	}
	prompt := hook("beforeSubmitPrompt", "")
	prompt.unwanted = !w.recordPrompts
	return []place{
		at(jsonPart{w.server()}, ".cursor/mcp.json"),
		at(jsonPart{hooksVersion(), hook("sessionStart", ""), hook("preToolUse", `"matcher":"Shell|Write|Delete",`), hook("stop", ""), prompt}, ".cursor/hooks.json"),
		at(instructions{}, "AGENTS.md"),
	}
}

func copilotPlaces(_ *job, w wiring) []place {
	// With these names for the events, it sends what Claude Code does. It takes a hook that fails as a refusal,
	// so a colleague without flow could use no tool.
	hook := func(event string) jsonEntry {
		return jsonEntry{path: []string{"hooks", event}, value: fmt.Sprintf(`{"type":"command","command":%q,"timeoutSec":30}`, w.hookCommand+"; exit 0")}
	}
	prompt := hook("UserPromptSubmit")
	prompt.unwanted = !w.recordPrompts
	// .mcp.json, which it reads too, is Claude Code's.
	return []place{
		at(jsonPart{w.server()}, ".github/mcp.json"),
		at(jsonPart{hooksVersion(), hook("SessionStart"), hook("PreToolUse"), hook("Stop"), prompt}, ".github/hooks/flow.json"),
		at(instructions{}, "AGENTS.md"),
	}
}

func hooksVersion() jsonEntry { return jsonEntry{key: "version", value: "1", filler: true} }
