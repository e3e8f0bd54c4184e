import { once } from "node:events"
import { messageOf, UsageError } from "../../system/errors.ts"
import { memoised } from "../../system/once.ts"
import { formatBytes } from "./catalogue.ts"
import { download } from "./download.ts"
import { Engine } from "./engine.ts"
import { fitContext, loadContext, openMachine } from "./machine.ts"
import type { Endpoint, Finding, FromChild, ToChild, User, Wanted } from "./protocol.ts"
import { listen } from "./server.ts"
import { findSource } from "./source.ts"

export { embedLines } from "./embed.ts"

function send(message: FromChild): void {
  process.send?.(message)
}

const user: User = {
  progress: (line) => send({ type: "progress", line }),
  async confirm(question): Promise<boolean> {
    send({ type: "question", question })
    const [answer] = (await once(process, "message")) as [ToChild]
    return answer.type === "answer" && answer.agreed
  },
}

async function serve(wanted: Wanted): Promise<Endpoint> {
  const machine = await openMachine()
  const source = await findSource(wanted.model, machine.total)
  const path = "path" in source ? source.path : await download(source.hub, machine.total, user)
  const context = await fitContext(machine, path, wanted.context)
  const load = memoised(async () => {
    user.progress(`Loading ${source.name} on ${machine.device}, with a context of ${context} tokens`)
    return new Engine(await loadContext(machine.llama, path, context), context)
  })
  if (!wanted.lazy) await load()
  return { ...(await listen(load, source.name, context)), model: source.name, context }
}

async function inspect(wanted: Wanted): Promise<Finding> {
  const machine = await openMachine()
  const source = await findSource(wanted.model, machine.total)
  const plan = `llama.cpp runs ${source.name} on ${machine.device}`
  if ("path" in source) {
    const context = await fitContext(machine, source.path, wanted.context)
    return { ok: true, detail: `${plan}, from ${source.path}; a context of ${context} tokens fits in memory.` }
  }
  const { listed } = source.hub
  const terms = listed ? ` (${formatBytes(listed.bytes)}, ${listed.licence})` : ""
  return { ok: true, detail: `${plan}; it is not downloaded yet${terms}, and the first run will ask.` }
}

// The channel closes however the parent ends. process.exit() would wait for a batch on a worker thread.
const die = (): void => void process.kill(process.pid, "SIGKILL")
process.on("disconnect", die)
if (process.connected === false) die()

process.on("message", (message: ToChild) => {
  if (message.type !== "job") return
  const job = message.job === "serve" ? serve : inspect
  job(message.wanted).then(
    (outcome) => send({ type: "done", outcome }),
    (error) => send({ type: "failed", message: messageOf(error), usage: error instanceof UsageError }),
  )
})
