// The part for OpenCode, and for Kilo, which is a fork of it.
const TITLE = @TITLE@
const SESSION_VARIABLE = @SESSION_VARIABLE@

export const Hookline = async ({ client, directory }) => {
  const sessions = new Map()
  let config = {}
  const toast = (message, variant) => client.tui.showToast({ body: { message, variant } })
  const hookline = connect(directory, (message) => toast(message, "warning"))

  const session = async (id, info, source = "resume") => {
    if (sessions.has(id)) return sessions.get(id)
    info ??= (await client.session.get({ path: { id } })).data
    const own = { id, source, info, parent: info?.parentID, messages: {}, prompts: [], denied: new Set() }
    sessions.set(id, own)
    own.top = own.parent ? (await session(own.parent)).top : own
    return own
  }

  // `call` tells a user-level plugin and a project's that they are forwarding the same event.
  const payload = (own, call, data) => {
    const agent = own.parent ? { agent_id: own.id, agent_type: own.info.agent } : {}
    return { session_id: own.top.id, mcp_servers: Object.keys(config.mcp ?? {}), call, ...agent, ...data }
  }
  const send = (name, ...rest) => hookline.send(name, payload(...rest))
  // The agent does not wait for a listener to its events.
  const sendNow = (name, ...rest) => hookline.sendNow(name, payload(...rest))

  const feedback = (own, text) => ({ path: { id: own.id }, body: { ...own.asked, parts: [{ type: "text", text }] } })

  // It is not awaited, because the session waits for this very hook before it ends.
  const halt = (own, said) => {
    if (said.continue !== false) return
    toast(said.stopReason, "error")
    client.session.abort({ path: { id: own.top.id } })
  }

  const end = () => {
    for (const own of sessions.values()) {
      if (own.unmet) console.error(`Hookline: ${TITLE} is exiting, although a hook wanted it to go on: ${own.unmet}`)
      if (own.started) sendNow("dispose", own, own.id, {})
    }
    sessions.clear()
  }
  process.once("exit", end)

  return {
    config: async (loaded) => void (config = loaded),

    dispose: async () => end(),

    "chat.message": async (input, output) => {
      const own = await session(input.sessionID)
      const { id, agent, model } = output.message
      own.asked = { agent, model }
      if (own.parent) return
      const replies = own.started ? [] : [await send("session.created", own, id, { source: own.source })]
      own.started = true
      const said = await send("chat.message", own, id, { input, output })
      if (said.decision) throw new Error(said.reason)
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic)
      if ("updatedPrompt" in said) typed.forEach((part, index) => (part.text = index ? "" : said.updatedPrompt))
      own.prompts = [...own.prompts.slice(-8), output]
      own.env ??= replies[0]?.env
      for (const text of [...replies, said].map((each) => each.additionalContext).filter(Boolean)) {
        const part = { type: "text", text, synthetic: true, messageID: id, sessionID: own.id }
        output.parts.push({ ...part, id: `${id.replace("msg", "prt")}${output.parts.length}` })
      }
    },

    "tool.execute.before": async (input, output) => {
      const own = await session(input.sessionID)
      own.denied.add(input.callID)
      const said = await hookline.judge("tool.execute.before", payload(own, input.callID, { input, output }))
      halt(own, said)
      if (said.permissionDecision) throw new Error(said.permissionDecisionReason)
      own.denied.delete(input.callID)
      if (said.updatedInput) replaceContents(output.args, said.updatedInput)
    },

    "tool.execute.after": async (input, output) => {
      const child = input.tool === "task" && sessions.get(output.metadata?.sessionId)
      for (let round = 0; child && !output.metadata.background; round++) {
        const said = await send("subagent.idle", child, `${input.callID} ${round}`, { text: child.text, round })
        if (!said.decision) break
        await client.session.prompt(feedback(child, said.reason))
        output.output += `\n\nThe sub-agent was told to go on, and then said: ${child.text}`
      }
      const own = await session(input.sessionID)
      const said = await send("tool.execute.after", own, input.callID, { input, output })
      halt(own, said)
      if ("updatedToolOutput" in said && output.content) output.content = [{ type: "text", text: said.updatedToolOutput }]
      else if ("updatedToolOutput" in said) output.output = said.updatedToolOutput
      if (said.additionalContext && output.content) output.content.push({ type: "text", text: said.additionalContext })
      else if (said.additionalContext) output.output += `\n\n${said.additionalContext}`
    },

    "experimental.text.complete": async ({ sessionID, partID }, output) => {
      if (!COMMANDS["experimental.text.complete"]) return
      const said = await send("experimental.text.complete", await session(sessionID), partID, { text: output.text })
      output.text = said.updatedResponse ?? output.text
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      const own = await session(sessionID)
      await send("session.compacting", own, own.last, {})
    },

    "shell.env": async ({ sessionID }, output) => {
      const top = sessionID && (await session(sessionID)).top
      if (top) Object.assign(output.env, top.env, { [SESSION_VARIABLE]: top.id })
    },

    event: async ({ event: { type, properties } }) => {
      const { info, part } = properties
      if (type === "session.created") return void session(info.id, info, "startup")
      const own = sessions.get(properties.sessionID)
      if (!own?.top) return
      if (type === "message.updated" && info.role === "assistant") own.messages[(own.last = info.id)] = info
      if (part?.type === "text" && part.messageID === own.last) own.text = part.text
      if (type === "permission.asked") await send(type, own, properties.id, { properties })
      if (part?.state?.status === "error" && !own.denied.delete(part.callID)) sendNow(type, own, part.callID, { properties })
      if (type === "session.idle" && !own.parent && own.stopped !== own.last) {
        own.stopped = own.last
        const turn = { messages: Object.values(own.messages), text: own.text, prompts: own.prompts }
        const said = sendNow(type, own, own.last, turn)
        if ((own.unmet = said.reason)) await client.session.promptAsync(feedback(own, said.reason))
      }
    },
  }
}
