import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { beforeAll, expect, test } from "vitest"
import { finish, listen, scriptedModel, serveModel, together, write } from "../support/model.ts"
import { BLOG, fixSlug, makeProject, ONE_TASK } from "../support/project.ts"

/** Its pauses add up to half a minute, so it runs beside the other tests. */
let overloaded
beforeAll(async () => {
  const root = mkdtempSync(join(tmpdir(), "luff-test-"))
  const model = await serveModel({ builder: { status: 503, message: "overloaded" } })
  const run = makeProject(BLOG, { root }).start([ONE_TASK, model.flags])
  overloaded = { model, run }
  return async () => {
    run.child.kill()
    await run.done
    model.close()
    rmSync(root, { recursive: true, force: true })
  }
})

test.each([
  ["vLLM", { "/v1/models": () => ({ data: [{ id: "only", max_model_len: 12_000 }] }) }],
  [
    "llama.cpp",
    {
      "/v1/models": () => ({ data: [{ id: "only" }] }),
      "/props": () => ({ default_generation_settings: { n_ctx: 12_000 } }),
    },
  ],
])("the one model and the window of a server like %s are found, and a larger window is refused", async (_, routes) => {
  const project = makeProject()
  const { url } = await scriptedModel({ builder: fixSlug }, routes)
  const { json } = await project.luff(ONE_TASK.with(4, "--away"), "--model-url", url)
  expect([json.state, json.models.builder]).toEqual(["verified", expect.stringMatching(/^only at .*12,000-token/)])
  expect(await project.luff(ONE_TASK, "--model-url", url, "--context", "16000")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("12000 tokens, not 16000"),
  })
})

test("checks that share a service run in turn, also for parallel tasks", async () => {
  const seen = { now: 0, most: 0, all: 0 }
  const { origin, close } = await listen((_, response) => {
    seen.all++
    seen.most = Math.max(seen.most, ++seen.now)
    setTimeout(() => response.end(String(--seen.now)), 400)
  })
  const project = makeProject()
  const tasks = ["a", "b"].map(
    (name) => `- [ ] Add ${name}\n  - check: \`node -e 'fetch("${origin}")' && test -f ${name}\`\n`,
  )
  project.put("plan.md", `Services: ${new URL(origin).port}\n${tasks.join("")}`)
  const model = await scriptedModel({ builder: ({ task }) => together(write(task.slice(4), "x\n"), finish()) })
  const { json } = await project.luff("run", "--plan", "plan.md", "--parallel", "2", "--yes", "--json", model.flags)
  close()
  expect([json.state, seen.most, seen.all >= 4]).toEqual(["verified", 1, true])
})

test("a request that keeps failing is tried five times, and the run can be resumed", async () => {
  const { json } = await overloaded.run.done
  expect([json.state, json.resumable, overloaded.model.requests.length]).toEqual(["failed", true, 5])
})
