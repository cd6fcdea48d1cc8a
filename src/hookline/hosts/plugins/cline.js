// The part for Cline.
//
// Cline gives a plugin's hook 3 seconds, and then goes on as if it had no objection. So no hook here waits that long.
// A tool call that has no answer yet is denied. Any other late answer is applied by the message builder, which runs
// before each request to the model and has 60 seconds.
import { writeSync } from "node:fs"

const HOOK_PATIENCE = 2_000
const BUILDER_PATIENCE = 55_000
const STILL_RUNNING = "Hookline is still checking this call, so it has not run. Make exactly the same call again."
const REFUSED = "(A hook refused this prompt. Do nothing for it.)"

let hookline, session, mainAgent, started, halted, unmet
let turn = {}
const running = new Set()
const unanswered = new Map() // the replies to come for calls that were denied for lack of time
const allowed = new Set()
const changes = new Map() // for the builder, by a tool call's id or a prompt's text: { replacement, context }
const forNextPrompt = [] // replies whose context has to wait
const forNextResult = []

// What the promise gives, or undefined if it takes longer than that.
const within = (milliseconds, promise) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds)
    promise.then(resolve, () => resolve()).finally(() => clearTimeout(timer))
  })

// Waits as long as a hook may. If the promise takes longer, its value goes to `whenLate` instead.
const inTime = async (promise, whenLate = () => {}) => {
  const value = await within(HOOK_PATIENCE, promise)
  if (value === undefined) {
    const late = promise.then(whenLate).catch(() => {})
    running.add(late)
    late.then(() => running.delete(late))
  }
  return value
}

const isSubagent = ({ agentId }) => agentId !== mainAgent

const payload = (snapshot, call, data) => {
  const agent = isSubagent(snapshot) ? { agent_id: snapshot.agentId } : {}
  return { session_id: session.session?.sessionId, call, ...agent, ...data }
}
const toolPayload = ({ snapshot, toolCall: { toolName, toolCallId }, input }, data) =>
  payload(snapshot, toolCallId, { tool_name: toolName, tool_use_id: toolCallId, tool_input: input, ...data })

// Cline shows neither a plugin's console nor the reason for a stop.
const print = (text) => writeSync(2, `Hookline: ${text}\n`)
const stopRun = (reason) => {
  print(reason)
  return { stop: true, reason }
}

const contextOf = (replies) => replies.flatMap((reply) => reply.additionalContext ?? []).join("\n\n")
const haltOf = (replies) => replies.find((reply) => reply.continue === false)?.stopReason

const judgePrompt = async (snapshot, parts) => {
  if (!started) {
    started = true
    const source = snapshot.messages.length > 1 ? "resume" : "startup"
    forNextPrompt.push(await hookline.send("firstRun", payload(snapshot, snapshot.runId, { source })))
  }
  const typed = parts.flatMap((part) => (part.type === "text" ? [part.text] : []))
  const prompt = typed.join("\n").replace(/^<user_input[^>]*>([^]*)<\/user_input>$/, "$1")
  const files = parts.flatMap((part) => (part.type === "file" ? [part.path] : []))
  const reply = await hookline.send("beforeRun", payload(snapshot, snapshot.runId, { prompt, files }))
  if (prompt.trim() === unmet?.trim()) turn.repeated = true
  else turn = { started: snapshot.messages.at(-1).createdAt, response_tokens: 0, repeated: false }
  unmet = undefined
  // Cline keeps a refused prompt in the conversation, and would send it with the next one.
  for (const part of parts) {
    if (reply.decision) changes.set(keyOf(part), { replacement: REFUSED })
    else if (changes.get(keyOf(part))?.replacement) changes.delete(keyOf(part))
  }
  if (reply.decision) return { refusal: reply.reason }
  return { context: contextOf([...forNextPrompt.splice(0), reply]) }
}

// A tool that takes a list gives an entry { query, result, error, success } for each item, and `editor` gives one.
const judgeResult = async (call) => {
  const { output, isError } = call.result
  const isEntry = (value) => value?.query !== undefined && "success" in value
  const isList = Array.isArray(output) && output.length > 0 && output.every(isEntry)
  const replies = []
  const entries = []
  for (const [item, entry] of (isList ? output : [output]).entries()) {
    const error = isEntry(entry) || isError ? entry?.error : undefined
    const result = { item, output: isEntry(entry) ? entry.result : (error ?? entry), error }
    const id = `${call.toolCall.toolCallId} ${item}`
    const reply = await hookline.send("afterTool", toolPayload(call, { ...result, call: id }))
    replies.push(reply)
    if (!("updatedToolOutput" in reply)) entries.push(entry)
    else entries.push(isEntry(entry) ? { ...entry, result: reply.updatedToolOutput } : reply.updatedToolOutput)
  }
  halted ??= haltOf(replies)
  if (!isSubagent(call.snapshot)) replies.push(...forNextResult.splice(0))
  const isChanged = replies.some((reply) => "updatedToolOutput" in reply)
  return { context: contextOf(replies), replacement: isChanged ? (isList ? entries : entries[0]) : undefined }
}

const judgeStop = async ({ snapshot, result }) => {
  const stop = payload(snapshot, result.runId, { response: result.outputText })
  if (isSubagent(snapshot)) {
    const { decision, reason } = await hookline.send("afterSubagentRun", stop)
    if (decision) forNextResult.push({ additionalContext: `A hook did not accept the sub-agent's work: ${reason}` })
    return true
  }
  turn.response_tokens += result.usage.outputTokens
  unmet = (await hookline.send("afterRun", { ...stop, ...turn, duration_ms: Date.now() - turn.started })).reason
  if (unmet) session.emitEvent("queue_message", { prompt: unmet })
  return true
}

const keyOf = (part) => part.tool_use_id ?? part.path ?? part.text ?? part.image ?? part.data

const changePart = (part) => {
  const { replacement } = changes.get(keyOf(part)) ?? {}
  if (replacement === undefined) return part
  if (part.type !== "tool_result") return { type: "text", text: replacement }
  return { ...part, content: typeof replacement === "string" ? replacement : JSON.stringify(replacement) }
}

const changeMessage = (message) => {
  if (message.role !== "user") return message
  const parts = Array.isArray(message.content) ? message.content : [{ type: "text", text: message.content }]
  if (!parts.some((part) => changes.has(keyOf(part)))) return message
  const context = parts.map((part) => changes.get(keyOf(part))?.context).filter(Boolean)
  return { ...message, content: [...parts.map(changePart), ...context.map((text) => ({ type: "text", text }))] }
}

const hooks = {
  beforeRun: async ({ snapshot }) => {
    const parts = snapshot.messages.at(-1).content
    // A teammate names no parent. Only what the user sends is in these tags.
    const isFromUser = !snapshot.parentAgentId && parts.some((part) => part.text?.startsWith("<user_input"))
    if (isFromUser || !mainAgent) mainAgent = snapshot.agentId
    if (isSubagent(snapshot)) return
    halted = undefined
    unanswered.clear()
    const judged = await inTime(judgePrompt(snapshot, parts), ({ refusal, context }) => {
      if (refusal) halted = refusal
      else changes.set(keyOf(parts.find((part) => part.type === "text")), { context })
    })
    if (judged?.refusal) return stopRun(judged.refusal)
    if (judged?.context) return { appendContext: judged.context }
  },

  beforeModel: () => (halted ? stopRun(halted) : undefined),

  beforeTool: async (call) => {
    const key = JSON.stringify([call.snapshot.agentId, call.toolCall.toolName, call.input])
    const judging = unanswered.get(key) ?? hookline.judge("beforeTool", toolPayload(call))
    unanswered.set(key, judging)
    const reply = await inTime(judging)
    if (!reply) return { skip: true, reason: STILL_RUNNING }
    unanswered.delete(key)
    halted ??= haltOf([reply])
    if (halted) return { skip: true, reason: halted }
    if (reply.permissionDecision === "deny") return { skip: true, reason: reply.permissionDecisionReason }
    allowed.add(call.toolCall.toolCallId)
    const policy = reply.permissionDecision === "allow" ? { policy: { autoApprove: true } } : {}
    return reply.updatedInput ? { ...policy, input: reply.updatedInput } : policy
  },

  afterTool: async (call) => {
    const id = call.toolCall.toolCallId
    if (!allowed.delete(id) && call.result.isError) return // it was denied, here or by an earlier plugin
    unanswered.clear() // what this call did may change those answers
    const judged = await inTime(judgeResult(call), (change) => changes.set(id, change))
    // Context goes through the builder, because Cline drops a hook's `appendContext` if a later plugin has one too.
    if (judged?.context) changes.set(id, { context: judged.context })
    if (judged?.replacement !== undefined) return { result: { ...call.result, output: judged.replacement } }
  },

  afterRun: async (run) => {
    if (run.result.status === "completed") await inTime(judgeStop(run))
  },
}

// Cline lets a call run if the hook throws.
const denyOnError = (hook) => (call) => hook(call).catch((error) => ({ skip: true, reason: `Hookline: ${error}` }))

const end = async () => {
  await Promise.all(running)
  if (unmet) print(`Cline is exiting, although a hook wanted it to go on: ${unmet}`)
  if (started) await hookline.send("dispose", payload({ agentId: mainAgent }, "end", {}))
}

export default {
  // Of two plugins with one name, Cline loads only one.
  name: COMMANDS.beforeTool.sh.includes("~/.config/") ? "hookline-user" : "hookline",
  manifest: { capabilities: ["hooks", "messageBuilders"] },
  hooks: { ...hooks, beforeTool: denyOnError(hooks.beforeTool) },

  setup: (api, context) => {
    session = context
    // A plugin cannot show the user a message.
    const warn = (message) => forNextResult.push({ additionalContext: `Tell the user: ${message}` })
    hookline = connect(context.cwd ?? process.cwd(), warn)
    context.onDispose(() => within(HOOK_PATIENCE, end()))
    const build = async (messages) => {
      await within(BUILDER_PATIENCE, Promise.all(running))
      return messages.map(changeMessage)
    }
    api.registerMessageBuilder({ name: "hookline", build })
  },
}
