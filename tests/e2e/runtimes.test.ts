import { execFileSync, spawn } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest"
import { Ollama } from "../../src/models/ollama/client.ts"
import { keepLoaded } from "../../src/models/ollama/window.ts"
import { fromOllamaResponse, toOllamaRequest } from "../../src/models/ollama/wire.ts"
import { findProgram } from "../../src/system/programs.ts"
import { listen, verdict, write } from "../support/model.ts"
import { keepToOneCore } from "../support/one-core.ts"
import { FIXED_SLUG, makeProject, ONE_TASK, processesWith } from "../support/project.ts"
import { writeTinyGguf } from "../support/tiny-gguf.ts"

keepToOneCore()

const folder = mkdtempSync(join(tmpdir(), "luff-models-"))
afterAll(() => rmSync(folder, { recursive: true, force: true }))

/** A real model file whose weights make it say one tool call, whatever it is asked. */
function modelThatCalls(role, { calls: [{ name, args }] }) {
  const path = join(folder, `${role}.gguf`)
  const call = `\n{"name": "${name}", "arguments": ${JSON.stringify(args)
    .replaceAll('":', '": ')
    .replace(/,"(?=\w+": )/g, ', "')}}\n</tool_call>`
  writeTinyGguf(path, { says: ["<tool_call>", call] })
  return path
}
const builder = modelThatCalls("builder", write("src/slug.js", FIXED_SLUG))
const auditor = modelThatCalls("auditor", {
  calls: [{ name: "verdict", args: { findings: [], ...verdict().calls[0].args } }],
})

test("a whole run on the embedded runtime reuses its prefix and leaves no process", async () => {
  const project = makeProject()
  project.settings({ steps: 2, context: 8192, model: builder, tiers: { strong: { model: auditor, context: 8192 } } })
  const { json } = await project.luff(ONE_TASK)

  expect(json).toMatchObject({ state: "verified", models: { builder: expect.stringContaining("embedded") } })
  expect(json.usageByRole.builder.cached).toBeGreaterThan(json.usageByRole.builder.input / 3)
  expect(processesWith(project.root)).toEqual([])
})

test("with no model anywhere, luff offers a download with its size and licence, and makes none unasked", async () => {
  const project = makeProject()
  const { code, stderr } = await project.luff("run", "mend slugs")
  expect([code === 0, stderr]).toEqual([false, expect.stringMatching(/GB.*Apache.*--yes/s)])
})

describe.runIf(findProgram("ollama") || process.env.CI)("real Ollama", () => {
  const TEMPLATE =
    '{{ if .Tools }}{{ .Tools }}{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>\n{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\n</tool_call>{{ end }}{{ end }}<|im_end|>\n{{ end }}<|im_start|>assistant\n'
  let server
  let ollama

  beforeAll(async () => {
    const { origin, close } = await listen(() => {})
    close()
    const env = { PATH: process.env.PATH, HOME: folder, OLLAMA_HOST: origin, OLLAMA_NO_CLOUD: "1" }
    server = spawn("ollama", ["serve"], { env, stdio: "ignore", detached: true })
    ollama = new Ollama(origin)
    await vi.waitFor(() => ollama.answers(), { timeout: 30_000 })
    for (const [name, file] of Object.entries({ builder, auditor, "functiongemma:270m": auditor })) {
      writeFileSync(join(folder, "Modelfile"), `FROM ${file}\nPARAMETER num_thread 1\nTEMPLATE """${TEMPLATE}"""\n`)
      execFileSync("ollama", ["create", name], { env, cwd: folder, stdio: "pipe" })
    }
  })
  afterAll(() => process.kill(-server.pid, "SIGKILL"))

  test("a whole run gets a real window in place of the default 4,096 tokens", async () => {
    const project = makeProject()
    await ollama.load("builder")
    expect(await ollama.allocated("builder")).toBe(4096)
    project.settings({
      steps: 2,
      model: "builder",
      tiers: { strong: { model: "auditor", modelUrl: `${ollama.url}/v1` } },
    })
    const request = `Make slugs lower case. ${"Mind the details. ".repeat(300)}`
    const { json } = await project.start([ONE_TASK.with(1, request)], { env: { OLLAMA_HOST: ollama.url } }).done

    expect(json).toMatchObject({
      state: "verified",
      models: { builder: expect.stringMatching(/Ollama.*32,768-token/) },
    })
    expect(json.usageByRole.auditor.input).toBeGreaterThan(request.length)
  })

  test("a prompt that Ollama would cut is an error", async () => {
    const messages = [
      { role: "user", content: "the task" },
      { role: "assistant", content: "x".repeat(3000) },
      { role: "user", content: "y".repeat(3000) },
    ]
    const body = JSON.stringify(toOllamaRequest({ model: "builder", messages }, 4096))
    const response = await fromOllamaResponse(await fetch(`${ollama.url}/api/chat`, { method: "POST", body }))
    expect([response.status, (await response.json()).error.code]).toEqual([400, "context_length_exceeded"])
  })

  test("a loaded model is kept loaded", async () => {
    const expiry = async () =>
      Date.parse(
        (await (await fetch(`${ollama.url}/api/ps`)).json()).models.find(({ name }) => name === "builder:latest")
          .expires_at,
      )
    await ollama.load("builder", 8192)
    const first = await expiry()
    const stop = keepLoaded(ollama, "builder", 8192, 200)
    await vi.waitFor(async () => expect(await expiry()).toBeGreaterThan(first + 500), { timeout: 20_000 })
    stop()
    expect(await ollama.allocated("builder")).toBe(8192)
  })

  test("doctor finds the models, has one call a tool, and names a missing one", async () => {
    const project = makeProject()
    project.settings({ ollamaUrl: ollama.url })
    const { stdout } = await project.luff("doctor", "--live", "--model", "builder")
    expect(stdout).toMatch(
      /ok +Model: builder:latest on Ollama.*functiongemma:270m is the small model.*problem +Live test: .*did not call the tool/s,
    )
    expect((await project.luff("doctor")).stdout).toContain("ollama pull devstral-small-2:24b")
  })
})
