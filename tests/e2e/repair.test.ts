import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { CASES, play } from "../models/repair/cases.ts"
import { steps } from "../support/model.ts"
import { keepToOneCore } from "../support/one-core.ts"
import { BLOG, FIXED_SLUG, makeProject, ONE_TASK } from "../support/project.ts"
import { native, serveRawModel } from "../support/raw-model.ts"
import { writeTinyGguf } from "../support/tiny-gguf.ts"

const J = JSON.stringify
const tagged = (name, input) => `<tool_call>${J({ name, arguments: input })}</tool_call>`
const ACCEPT = { status: "complete", integrity: "clean", contract: "aligned", findings: "[]" }

async function rawModel(script, routes = {}) {
  const model = await serveRawModel(script, routes)
  onTestFinished(model.close)
  return model
}

const ollamaWith = (...models) => ({
  "/api/version": () => ({ version: "0.24.0" }),
  "/api/tags": () => ({ models: models.map((model) => ({ size: 1, ...model })) }),
  "/api/show": () => ({ capabilities: ["tools"], model_info: {} }),
  "/api/ps": () => ({ models: models.map(({ name }) => ({ name, context_length: 32_768 })) }),
  "/api/generate": () => ({}),
})

test("each faulty reply gives the right file, and a quoted or cut-off call gives none", async () => {
  const project = makeProject()
  const results = await play(CASES, project, serveRawModel, ({ flags }) => project.luff("ask", "Go on", "--yes", flags))
  expect(results.filter(({ outcome }) => outcome !== "right")).toEqual([])
})

test("a run of nothing but malformed calls is verified, and each of them meets the guards", async () => {
  const project = makeProject({ ...BLOG, "indented.txt": "\ta\n", "twice.txt": "one\n\tsame\ntwo\n\tsame\nthree\n" })
  const scripts = {
    builder: steps(
      tagged("bash", { cmd: "git reset --hard" }),
      `[TOOL_CALLS]write_file[ARGS]{'file': '../outside.txt', 'text': 'x'}`,
      native("create_file", { file_path: "test/slug.test.js", contents: "" }),
      tagged("verdict", ACCEPT),
      native("write", { path: "src/slug.js" }),
      native("edit", { path: "twice.txt", oldString: "    same", newString: "    other" }),
      tagged("edit", { file: "indented.txt", old_str: "  a", new_str: "  b", thenRun: "git reset --hard" }),
      tagged("shell", { command: "echo once >> count.txt" }),
      tagged("write", { path: "src/slug.js", content: FIXED_SLUG }),
      `\`\`\`json\n${J({ name: "finish", arguments: { status: "done", message: "Did it." } })}\n\`\`\``,
    ),
    auditor: ({ prompt, step }) =>
      prompt.startsWith("Nothing was run")
        ? native("verdict", ACCEPT)
        : [tagged("write_file", { path: "audit.txt", content: "x" }), `I accept:\n${tagged("verdict", ACCEPT)}`][step],
  }
  const model = await rawModel((request) => scripts[request.role](request))
  const { json } = await project.luff(ONE_TASK, model.flags)

  expect(json.state).toBe("verified")
  expect(project.git("diff", "--name-only", "main", json.branch)).toBe("count.txt\nindented.txt\nsrc/slug.js")
  expect(project.git("show", `${json.branch}:count.txt`)).toBe("once")
  const resultsOf = (role) => model.requests.findLast((request) => request.role === role).results
  expect(resultsOf("builder").slice(0, 7)).toEqual([
    expect.stringMatching(/error.*(reset|discard|Git)/i),
    expect.stringContaining("outside the project"),
    expect.stringContaining("would change existing tests"),
    expect.stringMatching(/error.*verdict/),
    expect.stringMatching(/Invalid arguments.*content/),
    expect.stringMatching(/fits 2 places.*1: one.*2: \\tsame.*--.*5: three/),
    expect.stringMatching(/own indentation.*(reset|discard|Git)/s),
  ])
  expect(resultsOf("auditor")).toEqual([expect.stringContaining("No tool named")])
})

test("on Ollama, the small model reads what rules cannot, is counted, and is not believed", async () => {
  const project = makeProject()
  const replies = [
    `[TOOL_CALLS]write[ARGS]${J({ path: "a.txt", content: "one" })}`,
    'write(path="b.txt", content="two")',
    'write(path="c.txt", content="three and more")',
  ]
  const small = (content) => ({ json: { message: { content: J(content) }, prompt_eval_count: 7, eval_count: 1 } })
  const model = await rawModel(
    ({ body, prompt, step }) => {
      if (body.model === "coder:latest") return replies[step]
      return small(prompt.includes("b.txt") ? { path: "b.txt", content: "two" } : { path: "c.txt", content: "three" })
    },
    ollamaWith({ name: "coder:latest" }, { name: "functiongemma:270m" }),
  )
  project.settings({ ollamaUrl: model.origin, model: "coder" })
  const { json } = await project.luff("ask", "Go on", "--yes", "--json")

  expect([project.read("a.txt"), project.read("b.txt"), project.has("c.txt")]).toEqual(["one", "two", false])
  expect(json).toMatchObject({ text: replies[2], usage: { requests: 5, input: 314, output: 32 } })
  expect(model.requests[2].body).toMatchObject({
    model: "functiongemma:270m",
    format: { required: ["path", "content"] },
  })
})

test("a small model that is an alias of a hosted one is never asked", async () => {
  const project = makeProject()
  const hosted = { name: "functiongemma:270m", remote_host: "https://hosted.invalid" }
  const model = await rawModel(() => 'write(path="b.txt", content="two")', ollamaWith({ name: "coder:latest" }, hosted))
  project.settings({ ollamaUrl: model.origin, model: "coder" })
  await project.luff("ask", "Go on", "--yes")
  expect(model.requests.map(({ body }) => body.model)).toEqual(["coder:latest"])
})

test("an ambiguous edit shows no lines of a file that may not be read, and the switch turns repair off", async () => {
  const project = makeProject({
    "twice.txt": "hidden\nsame\nsame\n",
    "opencode.json": { permissions: [{ action: "read", resource: "*twice.txt", effect: "deny" }] },
  })
  const text = tagged("edit", { path: "twice.txt", oldString: "same", newString: "other" })
  const model = await rawModel(steps(text, "Done."))
  await project.luff("ask", "Go on", "--yes", model.flags)
  expect(model.requests[1].results).toEqual([expect.stringContaining("Found 2 matches")])

  project.settings({ repair: false })
  expect((await project.luff("ask", "Go on", "--yes", "--json", model.flags)).json.text).toBe(text)
})

test("the embedded model's call in a form that its grammar does not know is run", async () => {
  keepToOneCore()
  const project = makeProject()
  const model = join(project.root, "tiny.gguf")
  writeTinyGguf(model, { says: [`[TOOL_CALLS]write_file[ARGS]${J({ file: "a.txt", text: "one" })}`] })
  project.settings({ model, context: 8192, steps: 1 })
  await project.luff("ask", "Go on", "--yes")
  expect(project.read("a.txt")).toBe("one")
})
