#!/usr/bin/env node
// The smallest program on the Claude Agent SDK. SDK names its module, and OPTIONS is JSON for `query`.
const { query } = await import(process.env.SDK)
const options = { allowedTools: ["Bash"], ...JSON.parse(process.env.OPTIONS) }
for await (const message of query({ prompt: process.argv.at(-1), options })) {
  if (message.type === "result") console.log(message.result)
}
