// The part for Pi.
import { fileURLToPath } from "node:url"

const FILE_TOOLS = ["read", "write", "edit", "grep", "find", "ls"]
const SOURCES = { new: "clear", fork: "resume", manual: "manual", threshold: "auto", overflow: "auto" }

const textOf = (content) => content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")

const toolCall = ({ toolName, toolCallId, input }) => {
  const isUrl = FILE_TOOLS.includes(toolName) && input.path?.startsWith("file://")
  const tool_input = isUrl ? { ...input, path: fileURLToPath(input.path) } : input
  return { call: toolCallId, tool_name: toolName, tool_use_id: toolCallId, tool_input }
}

export default (pi) => {
  let turn = {}
  let overwritten = {} // the variables that hooks have exported, with their earlier values
  const contextForResult = []

  const notify = (ctx, message, level) => (ctx.hasUI ? ctx.ui.notify(message, level) : console.error(message))

  // Calls `handle` with the event, Pi's context, and a function that sends the event to Hookline.
  const on = (name, handle) =>
    pi.on(name, (event, ctx) => {
      const hookline = connect(ctx.cwd, (message) => notify(ctx, message, "warning"))
      const { sessionManager } = ctx
      const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() }
      const send = name === "tool_call" ? hookline.judge : hookline.send
      return handle(event, ctx, (data) => send(name, { ...session, ...data }))
    })

  const addContext = ({ additionalContext: content }) => {
    if (content) pi.sendMessage({ customType: "hookline", content, display: false }, { triggerTurn: false })
  }

  const haltIfTold = (ctx, reply) => {
    if (reply.continue !== false) return
    notify(ctx, reply.stopReason, "error")
    ctx.abort()
  }

  const start = (reply) => {
    for (const [name, value] of Object.entries(reply.env ?? {})) {
      overwritten = { [name]: process.env[name], ...overwritten }
      process.env[name] = value
    }
    addContext(reply)
  }

  on("session_start", async ({ reason }, ctx, send) => {
    const hasHistory = ctx.sessionManager.getBranch().some((entry) => entry.type === "message")
    start(await send({ source: hasHistory ? "resume" : (SOURCES[reason] ?? "startup") }))
  })

  on("input", async ({ text, streamingBehavior }, ctx, send) => {
    const reply = await send({ prompt: text })
    if (reply.decision) {
      notify(ctx, reply.reason, "error")
      return { action: "handled" }
    }
    if (!streamingBehavior) turn = { started: Date.now(), response_tokens: 0, repeated: false }
    addContext(reply)
    if ("updatedPrompt" in reply) return { action: "transform", text: reply.updatedPrompt }
  })

  // If this throws, Pi blocks the call.
  on("tool_call", async (event, ctx, send) => {
    const reply = await send(toolCall(event))
    const { permissionDecision: decision, permissionDecisionReason: reason } = reply
    haltIfTold(ctx, reply)
    if (decision === "deny") return { block: true, reason }
    if (reply.updatedInput) replaceContents(event.input, reply.updatedInput)
    if (decision !== "ask") return
    const question = `${reason}\n\n${event.input.command ?? JSON.stringify(event.input)}`
    if (ctx.hasUI && (await ctx.ui.confirm(`Allow this call to ${event.toolName}?`, question))) return
    return { block: true, reason: `${reason}\nThis needs the user's approval, which was not given.` }
  })

  on("tool_result", async (event, ctx, send) => {
    const { structuredContent, isError } = event
    const result = { output: textOf(event.content), failed: isError, exit_code: structuredContent?.exit_code }
    const reply = await send({ ...toolCall(event), ...result })
    haltIfTold(ctx, reply)
    if (reply.additionalContext) contextForResult.push({ type: "text", text: reply.additionalContext })
    // The result of a call from a script goes to that script, so its context waits for the script's own result.
    const context = event.parentToolCallId ? [] : contextForResult.splice(0)
    if ("updatedToolOutput" in reply) return { content: [{ type: "text", text: reply.updatedToolOutput }, ...context] }
    if (context.length) return { content: [...event.content, ...context], structuredContent }
  })

  on("message_end", async ({ message }, ctx, send) => {
    if (message.role !== "assistant") return
    const content = []
    for (const [index, part] of message.content.entries()) {
      const isOffered = part.type === "text" && COMMANDS.message_end
      const reply = isOffered ? await send({ call: `${message.timestamp} ${index}`, response: part.text }) : {}
      content.push("updatedResponse" in reply ? { ...part, text: reply.updatedResponse } : part)
    }
    turn.response = textOf(content)
    turn.response_tokens += message.usage.output
    turn.call = String(message.timestamp)
    if (COMMANDS.message_end) return { message: { ...message, content } }
  })

  on("agent_before_settle", async ({ outcome, entries }, ctx, send) => {
    if (outcome !== "completed") return
    const reply = await send({ ...turn, duration_ms: Date.now() - turn.started })
    if (!reply.decision) return
    turn.repeated = true
    const feedback = { type: "custom_message", customType: "hookline", content: reply.reason, display: true }
    return { continue: true, entries: [...entries, feedback] }
  })

  on("session_before_compact", async ({ reason }, ctx, send) => {
    await send({ source: SOURCES[reason] })
  })

  on("session_compact", async (event, ctx, send) => start(await send({ source: "compact" })))

  on("ui_prompt_start", async ({ title }, ctx, send) => {
    await send({ source: "permission_prompt", message: title ?? "Pi is waiting for your answer" })
  })

  on("session_shutdown", async ({ reason }, ctx, send) => {
    await send({ source: SOURCES[reason] ?? reason })
    for (const [name, value] of Object.entries(overwritten)) {
      if (value === undefined) delete process.env[name]
      else process.env[name] = value
    }
  })
}
