import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { onTestFinished, vi } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { openRepository } from "../../src/git/repository.ts"
import { CLOSING_TOOLS } from "../../src/hosts/closing.ts"
import { driveRun } from "../../src/run/engine.ts"
import { reportOn } from "../../src/run/report.ts"
import { startRun } from "../../src/run/start.ts"
import { Run } from "../../src/run/store.ts"
import { addsIt } from "./loop.ts"
import { decide, describeRequest, verdict } from "./model.ts"
import { makeProject } from "./project.ts"

/**
 * The engine in this process, for tests of its own rules. Git, the sandbox and the checks are real. In place of
 * OpenCode and a model, a host plays the scripts of model.ts, of which it knows `write`, `shell` and the closing tools.
 * The script `opening` can hold a role back before it asks for the model.
 */

/** A builder with a script for some tasks of `planFor`, by their names. It does the others well. */
export const byName = (scripts) => (request) => {
  const script = scripts[request.task.slice(4)] ?? addsIt
  return typeof script === "function" ? script(request) : script
}

function scriptedHost(project, scripts, requests, workers) {
  const turns = new Set()
  const reserve = async () => {
    while (turns.size >= workers) await Promise.race(turns)
    const { promise, resolve } = Promise.withResolvers()
    turns.add(promise)
    return { model: "scripted", release: async () => turns.delete(promise) && resolve() }
  }
  const open = async (role, place) => {
    await scripts.opening?.(role)
    const messages = [{ role: "system", content: `You are the ${role}` }]
    const send = async (content, { signal, observe }) => {
      const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve))
      messages.push({ role: "user", content })
      for (;;) {
        signal.throwIfAborted()
        const request = { ...describeRequest({ messages }), place }
        requests.push(request)
        const script = { auditor: verdict(), oracle: decide(), ...scripts }[role] ?? "I cannot."
        const { calls = [] } = await Promise.race([typeof script === "function" ? script(request) : script, stopped])
        signal.throwIfAborted()
        messages.push({ role: "assistant", content: "" })
        for (const { name, args } of calls) {
          if (name === "write") project.put(join(place.directory, args.path), args.content)
          if (name === "shell") await promisify(execFile)(place.shell, ["-c", args.command], { cwd: place.directory })
        }
        const closing = calls.find(({ name }) => name in CLOSING_TOOLS)
        const last = Boolean(closing) || calls.length === 0
        observe({ type: "step", usage: { requests: 1, input: 100, cached: 0, output: 10 }, last })
        if (last) return { text: "", closing: closing && { tool: closing.name, input: closing.args } }
      }
    }
    return { reserve, send }
  }
  return { open, contextOf: () => 32_768, describe: () => "scripted", close: async () => {} }
}

export async function engineOn(plan, scripts, { files = { "README.md": "Hello\n" }, ...given } = {}) {
  const project = makeProject(files)
  for (const name of Object.keys(process.env)) if (/^(XDG_|npm_|NODE_TEST)/i.test(name)) vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  const repository = await openRepository(project.dir)
  const order = typeof plan === "string" ? { planFile: project.put("../plan.md", plan) } : plan
  const first = await startRun(repository, settingsSchema.parse({}), order)
  first.close()
  const [requests, journal] = [[], []]
  const user = { approve: async () => "approved", canApprove: true, resumes: true, tell() {}, observe() {} }

  /**
   * One start of the engine. `before` may amend the run, or return more options. From the first event that `diesAt`
   * picks, nothing more is recorded, as if the process had been killed.
   */
  const drive = async ({ before = () => {}, diesAt = () => false, away = false, ...more } = {}) => {
    const settings = settingsSchema.parse({ memory: false, ...given, ...more })
    const [run, death] = [Run.open(repository, first.state.run), new AbortController()]
    const record = run.record.bind(run)
    run.record = (event) => {
      if (diesAt(event)) death.abort()
      death.signal.throwIfAborted()
      journal.push(event)
      record(event)
    }
    try {
      const options = await before(run, settings)
      run.record({ type: "opened", flags: {} })
      const startHost = async () => scriptedHost(project, scripts, requests, settings.parallel ?? 1)
      await driveRun(run, { settings, user: { ...user, away }, signal: death.signal, startHost, ...options })
    } catch (error) {
      if (!death.signal.aborted) throw error
    } finally {
      run.close()
    }
    return reportOn(run.state, repository.git)
  }
  return { project, drive, journal, requests, of: (role) => requests.filter((request) => request.role === role) }
}
