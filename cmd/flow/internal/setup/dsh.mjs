// Written by `flow setup dsh`, removed by `flow setup dsh --undo`.
// It only passes events on: flow decides what to do about them.
import { execFile } from "node:child_process"

export function apply(ctx) {
  // If flow is missing or fails, the agent goes on, as others do when a hook fails.
  const flow = (name, agent, fields) =>
    new Promise((resolve) => {
      const { id, cwd = process.cwd() } = agent?.session.header ?? {}
      const child = execFile("flow", ["setup", "hook", "dsh"], { cwd, timeout: 30000, maxBuffer: 1 << 26 }, (_, stdout) => {
        try {
          const reply = JSON.parse(stdout)
          resolve({ ...reply, ...reply.hookSpecificOutput })
        } catch {
          resolve({})
        }
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify({ hook_event_name: name, session_id: id, cwd, ...fields }))
    })
  const message = (text) => ({ id: crypto.randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "plugin", plugin: "flow" } })
  const isSubagent = (agent) => agent.session.header.origin === "subagent"
  const briefed = new WeakSet()

  ctx.on("session/event", (session, { type }) => {
    if (type === "compaction/summary") briefed.delete(session)
  })
  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const step = await next()
    if (step.kind !== "enter" || isSubagent(agent)) return step
    const replies = []
    if (!briefed.has(agent.session)) replies.push(await flow("SessionStart", agent))
    briefed.add(agent.session)
    for (const { content } of messages.filter((m) => m.source.kind === "user")) {
      const typed = content.filter((block) => block.type === "text")
      replies.push(await flow("UserPromptSubmit", agent, { prompt: typed.map((block) => block.text).join("\n") }))
    }
    return { ...step, messages: [...step.messages, ...replies.map((reply) => reply.additionalContext).filter(Boolean).map(message)] }
  })
  ctx.on("tools/pre-execute", async (call, next) => {
    if (!["write", "edit", "str_replace_editor", "bash"].includes(call.name)) return next()
    const reply = await flow("PreToolUse", call.agent, { tool_name: call.name, tool_input: call.arguments })
    return reply.permissionDecision === "deny" ? { kind: "deny", reason: reply.permissionDecisionReason } : next()
  })
  ctx.on("agent/turn-stopping", async ({ agent }) => {
    if (isSubagent(agent)) return
    const reply = await flow("Stop", agent)
    if (reply.decision === "block") agent.steer(message(reply.reason))
  })
}
