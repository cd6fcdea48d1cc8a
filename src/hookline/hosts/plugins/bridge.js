// Hookline's plugin, written by `hookline init`. Do not edit it: it only forwards to the launcher.
// The first part is the same for every agent. It exports nothing, because some agents run every export as a plugin.
import { spawn, spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { win32 } from "node:path"

// For each of the agent's events: the command for sh, and the arguments of `hookline` on Windows.
const COMMANDS = @COMMANDS@

const OPTIONS = { encoding: "utf8", timeout: 600_000, killSignal: "SIGKILL", windowsHide: true, maxBuffer: 1 << 27 }

const ON_WINDOWS = process.platform === "win32"
const isSwitchedOff = () => ON_WINDOWS && process.env.HOOKLINE === "0" // elsewhere the command sees to that

// Given only the name, Windows would look in the project first. `hookline init` saves a copy in the last folder.
const findProgram = () => {
  const folders = [...(process.env.PATH ?? "").split(";"), `${process.env.USERPROFILE}/.local/state/hookline/bin`]
  const program = folders.filter(win32.isAbsolute).map((folder) => win32.join(folder, "hookline.exe")).find(existsSync)
  if (program) return program
  throw new Error("To start Hookline, install it and run: hookline init. To work without it, set HOOKLINE=0")
}

// The program and the arguments that run an event's command.
const commandLine = (name) =>
  ON_WINDOWS ? [findProgram(), COMMANDS[name].windows.split(" ")] : ["/bin/sh", ["-c", COMMANDS[name].sh]]

const run = (name, cwd, input) =>
  new Promise((resolve, reject) => {
    if (isSwitchedOff()) return resolve({ status: 0, stdout: "" })
    const child = spawn(...commandLine(name), { ...OPTIONS, cwd })
    const printed = { stdout: "", stderr: "" }
    child.on("error", reject)
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => (printed[stream] += text))
    }
    // After a timeout, something that the command started may still hold its output open.
    child.on("exit", (status, signal) => signal && resolve({ ...printed, status }))
    child.on("close", (status) => resolve({ ...printed, status }))
    child.stdin.on("error", () => {}).end(input)
  })

// A reply has Claude Code's keys, all at the top level. Throws if Hookline did not answer.
const readReply = ({ status, stdout, stderr, error }) => {
  if (status !== 0) throw error ?? new Error(stderr?.trim() || "Hookline ended without an answer.")
  // The reply is one line of JSON. Something else may have printed before it.
  const reply = JSON.parse(stdout.match(/\{".*\}\s*$/)?.[0] ?? "{}")
  return { ...reply, ...reply.hookSpecificOutput }
}

// Sends events from an agent that runs in `cwd`. `warn` shows the user a message. None of the functions throws.
const connect = (cwd, warn) => {
  const encode = (name, payload) => JSON.stringify({ hook_event_name: name, cwd, ...payload })
  const ask = async (name, payload) => readReply(await run(name, cwd, encode(name, payload)))
  const asWarning = (error) => ({ systemMessage: error.message })
  const asDenial = (error) => ({ permissionDecision: "deny", permissionDecisionReason: error.message })

  const showWarning = (reply) => {
    try {
      if (reply.systemMessage) warn(reply.systemMessage)
    } catch {
      console.error(reply.systemMessage)
    }
    return reply
  }

  return {
    // For a call that is about to run. If Hookline does not answer, the reply is a denial.
    judge: (name, payload) => ask(name, payload).catch(asDenial).then(showWarning),

    // For any other event. If Hookline does not answer, the user is warned.
    send: (name, payload) => ask(name, payload).catch(asWarning).then(showWarning),

    // The same, where the agent does not wait for a promise and may be about to exit.
    sendNow: (name, payload) => {
      if (isSwitchedOff()) return {}
      try {
        const input = encode(name, payload)
        return showWarning(readReply(spawnSync(...commandLine(name), { ...OPTIONS, cwd, input })))
      } catch (error) {
        return showWarning(asWarning(error))
      }
    },
  }
}

// The agents keep the object that they passed, and would ignore a new one.
const replaceContents = (object, contents) => {
  for (const key of Object.keys(object)) delete object[key]
  Object.assign(object, contents)
}
