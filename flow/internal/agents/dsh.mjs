// A plugin for DeepSeek Harness, whose headless profile prints nothing but the last message.
// It prints an event a line, sets the role's model, and takes a reviewer's tools away.
export const name = "flow-role"
export const inject = ["agentDefaultModel", "tools"]

export function apply(ctx, { tools }) {
  const print = (event) => process.stdout.write(JSON.stringify(event) + "\n")
  // A row's own model would lose to the one in the user's settings.
  const models = ctx.agentDefaultModel
  const usual = models.currentSelection.bind(models)
  if (process.env.FLOW_MODEL) models.currentSelection = () => ({ ...usual(), model: process.env.FLOW_MODEL })
  if (tools) {
    ctx.tools.guard((call) => (tools.includes(call.name) ? undefined : "A reviewer may not use this tool."))
    ctx.on("agent/session-start", ({ agent }) => void agent.ctx.tools.restrict({ allow: tools }))
  }

  let main
  let alive = 0
  ctx.on("session/event", (session, { type, data }) => {
    main ??= session
    if (["assistant/message", "tool/call", "tool/result", "llm/retry", "compaction/summary", "turn/end"].includes(type)) {
      print({ dsh: type, subagent: session !== main, data })
    } else if (Date.now() - alive > 1000) {
      alive = Date.now()
      print({ dsh: "alive" })
    }
  })
}
