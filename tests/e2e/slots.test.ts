import { setTimeout as sleep } from "node:timers/promises"
import { expect, test } from "vitest"
import { finish, scriptedModel, steps, verdict, write } from "../support/model.ts"
import { makeProject } from "../support/project.ts"

/** Each turn of a builder takes two requests. */
const builder = async (request) => {
  await sleep(100)
  return steps(write(request.task.slice(4), "x\n"), finish())(request)
}

function planOf(project, names) {
  const tasks = [...names].map((name) => `- [ ] Add ${name}\n  - check: \`test -f ${name}\`\n`)
  return ["run", "--plan", project.put(`${project.root}/${names}.md`, tasks.join("")), "--away", "--json"]
}

test("two runs take turns on one server, however they spell it, and the one that waits is told why", async () => {
  const [project, other] = [makeProject(), makeProject()]
  let second
  const model = await scriptedModel({
    builder: async (request) => {
      if (!second) {
        const flags = model.flags.with(1, model.url.replace("127.0.0.1", "localhost"))
        second = other.start([planOf(other, "c"), flags], { env: { HOME: project.home } })
        await new Promise((told) => second.child.stderr.on("data", (text) => /Waiting for/.test(text) && told()))
      }
      return builder(request)
    },
  })
  const first = await project.luff(planOf(project, "ab"), model.flags)
  const { json, stderr } = await second.done
  expect([first.json.state, json.state]).toEqual(["verified", "verified"])
  expect(stderr.match(/Waiting for the model at localhost:\d+, which run \S+ \(process \d+\) is using/g)).toHaveLength(
    1,
  )
  const next = model.requests.flatMap((request, index) =>
    request.role === "builder" && request.step === 0 ? [[request.task, model.requests[index + 1].task]] : [],
  )
  expect(next.sort()).toEqual([..."abc"].map((name) => [`Add ${name}`, `Add ${name}`]))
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
  const { json } = await project.luff(planOf(project, "abc"), "--parallel", "2")
  expect(json.state).toBe("verified")
  for (const server of servers) {
    const seen = server.of("builder").map(({ task, step }) => `${task} ${step}`)
    const tasks = [...new Set(server.of("builder").map(({ task }) => task))]
    expect(seen).toEqual(tasks.flatMap((task) => [`${task} 0`, `${task} 1`]))
    expect(tasks).not.toEqual([])
  }
})
