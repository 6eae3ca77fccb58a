// Written by `flow setup opencode`, removed by `flow setup opencode --undo`.
// It only passes events on: flow decides what to do about them.
import { execFile } from "node:child_process"

export const FlowPlugin = async ({ client, directory }) => {
  // If flow is missing or fails, OpenCode goes on, as other agents do when a hook fails.
  const flow = (name, session, fields) =>
    new Promise((resolve) => {
      const child = execFile("flow", ["setup", "hook", "opencode"], { cwd: directory, timeout: 30000, maxBuffer: 1 << 26 }, (_, stdout) => {
        try {
          const reply = JSON.parse(stdout)
          resolve({ ...reply, ...reply.hookSpecificOutput })
        } catch {
          resolve({})
        }
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ hook_event_name: name, session_id: session, cwd: directory, ...fields }))
    })
  const isSubagent = async (id) => Boolean((await client.session.get({ path: { id } })).data?.parentID)
  // For each session: its brief, flow's word on its last prompt, and the agent and model that had it.
  const briefs = new Map()
  const notices = new Map()
  const turns = new Map()

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return
      if (!briefs.has(sessionID)) briefs.set(sessionID, flow("SessionStart", sessionID))
      system.push(...[(await briefs.get(sessionID)).additionalContext, notices.get(sessionID)].filter(Boolean))
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!["write", "edit", "multiedit", "apply_patch", "bash"].includes(tool)) return
      const reply = await flow("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (await isSubagent(sessionID)) return
      turns.set(sessionID, { agent: message.agent, model: message.model })
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const reply = await flow("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") })
      notices.set(sessionID, reply.additionalContext)
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID
      if (event.type === "session.compacted") briefs.delete(id)
      // A turn that failed, or that the user interrupted, is not the agent choosing to stop.
      if (event.type === "session.error") turns.delete(id)
      if (event.type !== "session.idle" || !turns.has(id)) return
      const reply = await flow("Stop", id)
      if (reply.decision !== "block") return
      await client.session.promptAsync({ path: { id }, body: { ...turns.get(id), parts: [{ type: "text", text: reply.reason }] } })
    },
  }
}
