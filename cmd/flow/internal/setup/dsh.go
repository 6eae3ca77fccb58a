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
