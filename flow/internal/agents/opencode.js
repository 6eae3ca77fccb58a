// `opencode run` prints nothing while it waits to try again, or while a subagent works. This plugin prints that for flow.
export const FlowEvents = async () => {
  const longestWait = 60_000, pulse = 5_000
  const subagents = new Set()
  let lastSign = 0
  const print = (event, then) => process.stdout.write(JSON.stringify(event) + "\n", then)
  return {
    event: async ({ event: { type, properties: p } }) => {
      if (type === "session.created" && p.info.parentID) {
        subagents.add(p.info.id)
      } else if (type === "session.status" && p.status.type === "retry") {
        const wait = p.status.next - Date.now()
        // flow sits out a long wait itself, since it can tell the user, or turn to another agent.
        if (wait > longestWait) print({ type: "flow_limit", message: p.status.message, wait }, () => process.exit(1))
        else print({ type: "flow_retry", message: p.status.message })
      } else if (p?.part?.type === "step-finish" && subagents.has(p.part.sessionID)) {
        print({ type: "flow_subagent_step", part: p.part })
      } else if (type.startsWith("message.part.") && Date.now() - lastSign > pulse) {
        lastSign = Date.now()
        print({ type: "flow_alive" })
      }
    },
  }
}
