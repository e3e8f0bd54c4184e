import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { writeLauncher } from "../../src/guard/sandbox/launcher.ts"
import { startRunHost } from "../../src/hosts/start.ts"
import { serverOf } from "../../src/models/slots/line.ts"
import { takeSlot } from "../../src/models/slots/slots.ts"
import { call, finish, scriptedModel, serveModel, shell, steps, together, verdict, write } from "../support/model.ts"
import { BLOG, makeProject, ONE_TASK, processesWith } from "../support/project.ts"

/** Its pauses add up to half a minute, so it runs beside the other tests. */
let overloaded
beforeAll(async () => {
  const root = mkdtempSync(join(tmpdir(), "luff-test-"))
  const model = await serveModel({ builder: { status: 503, message: "overloaded" } })
  const run = makeProject(BLOG, { root }).start([ONE_TASK.with(3, "test -f a"), model.flags])
  overloaded = { model, run }
  return async () => {
    run.child.kill()
    await run.done
    model.close()
    rmSync(root, { recursive: true, force: true })
  }
})

/** Each turn of a builder takes two requests. */
const builder = async (request) => {
  await sleep(100)
  return steps(write(request.task.slice(4), "x\n"), finish())(request)
}

afterEach(() => void vi.unstubAllEnvs())

const toldToWait = ({ child }) =>
  new Promise((told) => child.stderr.on("data", (text) => /Waiting for/.test(text) && told()))

function planOf(project, names) {
  const tasks = [...names].map((name) => `- [ ] Add ${name}\n  - check: \`test -f ${name}\`\n`)
  return ["run", "--plan", project.put(`${project.root}/${names}.md`, tasks.join("")), "--away", "--json"]
}

test("the five tasks of two runs take turns on one server, however they spell it, and the one that waits is told why", async () => {
  const [project, other] = [makeProject(), makeProject()]
  let second
  const model = await scriptedModel({
    builder: async (request) => {
      if (!second) {
        const flags = model.flags.with(1, model.url.replace("127.0.0.1", "localhost"))
        second = other.start([planOf(other, "de"), flags], { env: { HOME: project.home } })
        await toldToWait(second)
      }
      return builder(request)
    },
  })
  const first = await project.luff(planOf(project, "abc"), model.flags)
  const { json, stderr } = await second.done
  expect([first.json.state, json.state]).toEqual(["verified", "verified"])
  expect(stderr.match(/Waiting for the model at localhost:\d+, which run \S+ \(process \d+\) is using/g)).toHaveLength(
    1,
  )
  const next = model.requests.flatMap((request, index) =>
    request.role === "builder" && request.step === 0 ? [[request.task, model.requests[index + 1].task]] : [],
  )
  expect(next.sort()).toEqual([..."abcde"].map((name) => [`Add ${name}`, `Add ${name}`]))
})

test("with several servers, each works at once and keeps its own conversations", async () => {
  const project = makeProject()
  const begun = []
  const meet = async (request) => {
    if (request.step === 0) begun.push(request.task)
    while (begun.length < 2) await sleep(20)
    return builder(request)
  }
  const scripts = { builder: meet, auditor: verdict() }
  const servers = [await scriptedModel(scripts), await scriptedModel(scripts)]
  project.settings({ model: "scripted", context: 32768, servers: servers.map(({ url }) => ({ url })) })
  const { json } = await project.luff(planOf(project, "abc"))
  expect(json.state).toBe("verified")
  for (const server of servers) {
    const seen = server.of("builder").map(({ task, step }) => `${task} ${step}`)
    const tasks = [...new Set(server.of("builder").map(({ task }) => task))]
    expect(seen).toEqual(tasks.flatMap((task) => [`${task} 0`, `${task} 1`]))
    expect(tasks).not.toEqual([])
  }
})

test("five subagents take turns, and luff ask waits its turn without timing out", async () => {
  const project = makeProject()
  const tasks = [..."abcde"].map((name) => call("subagent", { agent: "general", description: name, prompt: name }))
  const model = await scriptedModel({
    other: async (request) => {
      if (request.prompt === "Delegate") return steps(together(...tasks), "All done.")(request)
      await sleep(50)
      return steps(call("read", { path: "package.json" }), "Done.")(request)
    },
  })
  project.settings({ requestTimeout: 4 })
  vi.stubEnv("XDG_STATE_HOME", `${project.home}/.local/state`)
  const ahead = await takeSlot([{ server: serverOf(model.url), slots: 1 }], {
    owner: "run 1",
    signal: new AbortController().signal,
  })
  const ask = project.start(["ask", "Delegate", "--agent", "build", "--yes", model.flags])
  await toldToWait(ask)
  await sleep(4200)
  expect(model.requests).toEqual([])
  await ahead.release()
  expect(await ask.done).toMatchObject({ code: 0, stdout: "All done.\n" })
  const order = model.requests.map(({ prompt }) => prompt.at(-1)).slice(1, -1)
  expect(order.join("")).toMatch(/^(?:(\w)\1){5}$/)
})

test("a builder keeps its shell if OpenCode drops its directory in a long wait, and leaves no process in it", async ({
  signal,
}) => {
  const { dir: directory, env, root } = makeProject({})
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value)
  const command = "sleep 60 >/dev/null 2>&1 & echo $ENTERED; exit 3"
  const model = await scriptedModel({ builder: steps(shell(command), finish()) })
  const settings = settingsSchema.parse({ modelUrl: model.url, model: "scripted", context: 32768 })
  const { host } = await startRunHost(settings, ["builder"], root, { signal })
  onTestFinished(() => host.close())
  const conversation = await host.open("builder", { directory, shell: writeLauncher(root, "ENTERED=yes") })
  await host.server.client.debug.location.evict({ location: { directory } })
  await conversation.send("Go", { signal, observe() {} })
  expect(model.requests.at(-1).results).toEqual([expect.stringMatching(/^yes\n.*3/s)])
  await vi.waitFor(() => expect(processesWith(root).map(({ command }) => command)).not.toContain("sleep 60 "), 10_000)
})

test("doctor shows each role's model, and live, what the provider said of its cache", async () => {
  const project = makeProject()
  const usage = { prompt_tokens_details: { cached_tokens: 0 } }
  const model = await scriptedModel({ builder: { ...finish(), usage } })
  project.settings({
    ...{ model: "small", context: 32768, servers: [{ url: model.url, slots: 2 }] },
    tiers: { strong: { model: "big", modelUrl: model.url, context: 32768 } },
  })
  const { code, stdout } = await project.luff("doctor", "--live")
  expect(code).toBe(0)
  expect(stdout).toMatch(
    /2 builders at a time.*builder +economy +small at \S+ with 2 slots\s+builder's retry +strong +big/s,
  )
  expect(stdout).toMatch(
    /ok +Live test: A tool was called .*, by small.*\nnote +Cache: The provider reported 0 of 100 prompt tokens/,
  )
  expect(new Set(model.requests.map(({ body }) => JSON.stringify([body.messages[0], body.tools]))).size).toBe(1)
})

test("a request that keeps failing is tried five times, and the run can be resumed", async () => {
  const { json } = await overloaded.run.done
  expect([json.state, json.resumable, overloaded.model.requests.length]).toEqual(["failed", true, 5])
})
