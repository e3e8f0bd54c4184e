// What luff adds to a model that answers at once, beside stock OpenCode doing the same edit. Arms are interleaved.
// Arguments choose cases: small, tasks, large, install. ROUNDS=1 is a quick look, and LUFF names another build's main.js.
import { execFileSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { opencodeBinary, ripgrepFolder } from "../../src/hosts/opencode/binaries.ts"
import { finish, serveModel, steps, together, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug, LUFF, makeProject, ONE_TASK } from "../support/project.ts"

const ROUNDS = Number(process.env.ROUNDS ?? 5)
const ONE = "luff run, 1 task"
const root = mkdtempSync(join(tmpdir(), "luff-bench-"))
const model = await serveModel({
  builder: ({ task }) => (task.startsWith("Add ") ? together(write(task.slice(4), "x\n"), finish()) : fixSlug),
  luff: "Hello.",
  other: steps(write("src/slug.js", FIXED_SLUG), "Done."),
})
const provider = {
  package: "@opencode/ai/providers/openai-compatible",
  settings: { baseURL: model.url },
  models: { big: {} },
}
const stockEnv = {
  OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: "own/big", providers: { own: provider }, update: "disable" }),
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  PATH: `${process.env.PATH}:${ripgrepFolder()}`,
}
const planOf = (count) =>
  Array.from({ length: count }, (_, index) => `- [ ] Add f${index}\n  - check: test -f f${index}\n`).join("")

// Counts are steady where times are not. They cover luff's own process, without OpenCode and the commands.
const [probe, probed] = [join(root, "probe.cjs"), join(root, "probed.json")]
writeFileSync(
  probe,
  `let processes = 0
require("node:diagnostics_channel").subscribe("child_process", () => processes++)
process.on("exit", () => {
  const { user, system } = process.cpuUsage()
  const counts = { processes, "own CPU, s": Math.round((user + system) / 1e4) / 100 }
  require("node:fs").writeFileSync(${JSON.stringify(probed)}, JSON.stringify(counts))
})`,
)
const luff = [process.execPath, "--require", probe, process.env.LUFF ?? LUFF]
const filler = (folder, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}/${n % 500}/${n}.txt`, `${n}\n`]))

async function measure(name, title, prepare, arms) {
  if (process.argv.length > 2 && !process.argv.includes(name)) return
  const project = makeProject(BLOG, { root: mkdtempSync(join(root, "case-")), luff })
  // A large commit would start its own gc in the background.
  project.git("config", "gc.auto", "0")
  prepare(project)
  project.commitAll()
  project.git("gc", "--quiet")
  const rows = {}
  for (let round = ROUNDS > 1 ? 0 : 1; round <= ROUNDS; round++) {
    for (const [name, arm] of Object.entries(arms)) {
      const [asked, started] = [model.requests.length, performance.now()]
      const { code, json, stderr } = await arm(project)
      const seconds = (performance.now() - started) / 1000
      if (code !== 0) throw new Error(`${name} failed: ${stderr}`)
      const requests = model.requests.slice(asked)
      rows[name] ??= { times: [] }
      // The first round warms the disk.
      if (round > 0) rows[name].times.push(seconds)
      if (requests.length > 0)
        Object.assign(rows[name], {
          requests: requests.length,
          "first request, bytes": JSON.stringify(requests.find(({ tools }) => tools.length > 0).body).length,
        })
      if (json?.tasks) {
        if (json.state !== "verified") throw new Error(`${name} ended ${json.state}`)
        Object.assign(rows[name], { tasks: json.tasks.length }, JSON.parse(readFileSync(probed, "utf8")))
        rows[name]["checks, s"] =
          (await project.luff("evidence", "--json")).json.evidence.reduce((sum, { ms }) => sum + ms, 0) / 1000
      }
      project.git("checkout", "-q", ".")
    }
  }
  console.log(title)
  const median = (times) => Number(times.sort((a, b) => a - b)[Math.floor(times.length / 2)].toFixed(2))
  const table = Object.entries(rows).map(([name, { times, tasks, ...rest }]) => {
    // Starting and ending a run cost the same however many tasks it has, so the run of one task is taken off.
    const more = tasks > 1 && rows[ONE] && (median(times) - median(rows[ONE].times)) / (tasks - 1)
    return [name, { "median, s": median(times), ...(more && { "each task, s": Number(more.toFixed(3)) }), ...rest }]
  })
  console.table(Object.fromEntries(table))
}

const oneTask = {
  "luff run --check": (project) => project.luff(ONE_TASK, model.flags),
  "opencode run, no proof": (project) =>
    project.startProgram([opencodeBinary(), "run", "--standalone", "Make slugs lower case"], { env: stockEnv }).done,
}
const tasks =
  (count, head = "") =>
  (project) =>
    project.luff("run", "--plan", project.put("../plan.md", head + planOf(count)), "--yes", "--json", model.flags)
const putAll = (project, files) => {
  for (const [path, text] of Object.entries(files)) project.put(path, text)
}

await measure("small", "4 files", () => {}, {
  ...oneTask,
  "luff ask": (project) => project.luff("ask", "hi", model.flags),
  "luff status": (project) => project.luff("status"),
  "luff guard": (project) => project.luff("guard", "--", "npm test"),
  "luff --help": (project) => project.luff("--help"),
  "node alone": (project) => project.startProgram([process.execPath, "-e", ""]).done,
})
await measure("tasks", "4 files, many tasks", () => {}, {
  [ONE]: tasks(1),
  "luff run, 10 tasks": tasks(10),
  "luff run, 100 tasks": tasks(100),
})
await measure("large", "50,000 files", (project) => putAll(project, filler("data", 50_000)), {
  ...oneTask,
  [ONE]: tasks(1),
  "luff run, 10 tasks": tasks(10),
})
const withDependency = (project) => {
  putAll(project, { ...filler("../package", 5000), "../package/package.json": { name: "big", version: "1.0.0" } })
  execFileSync("tar", ["czf", join(project.dir, "big.tgz"), "package"], { cwd: project.root })
  putAll(project, { "package.json": { dependencies: { big: "file:big.tgz" } }, ".gitignore": "node_modules\n" })
  execFileSync("npm", ["install", "--package-lock-only", "--no-audit"], { cwd: project.dir, env: project.env })
}
const installing = (reuseBuilds) => (project) => {
  project.settings({ reuseBuilds })
  return tasks(10, "Setup: npm ci\n")(project)
}
await measure("install", "npm ci of 5,000 files", withDependency, {
  "luff run, 10 tasks": installing(true),
  "the same, without reuseBuilds": installing(false),
})
model.close()
rmSync(root, { recursive: true })
