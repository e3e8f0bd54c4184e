import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { call, decide, finish, serveModel, shell, steps, together, verdict, write } from "../support/model.ts"
import { makeProject } from "../support/project.ts"

/** Eight independent tasks, on one worker and on four, with a model that takes a fixed time for each request. */

const LATENCY_MS = Number(process.argv[2] ?? 3000)
const NAMES = [..."abcdefgh"]
const PLAN = `# Add files\n\n${NAMES.map((name, index) => `${index + 1}. Add ${name}\n   - owns: ${name}\n   - check: \`test -f ${name}\`\n`).join("")}`

const BUILDERS = {
  "1 request": (name) => [together(write(name, "x\n"), finish())],
  "4 requests": (name) => [call("read", { path: "README.md" }), write(name, "x\n"), shell(`test -f ${name}`), finish()],
}

async function timeRun(replies, workers, oracle) {
  const root = mkdtempSync(join(tmpdir(), "luff-bench-"))
  const project = makeProject({ "README.md": "Hello\n" }, { root })
  project.settings({ oracle })
  const late = (script) => async (request) => {
    await sleep(LATENCY_MS)
    return script(request)
  }
  const model = await serveModel({
    builder: late((request) => steps(...replies(request.task.slice(4)))(request)),
    auditor: late(() => verdict()),
    oracle: late(() => decide()),
  })
  const started = performance.now()
  const plan = project.put("../plan.md", PLAN)
  const { json } = await project.luff("run", "--plan", plan, "--yes", "--json", "--parallel", `${workers}`, model.flags)
  const seconds = (performance.now() - started) / 1000
  model.close()
  rmSync(root, { recursive: true, force: true })
  if (json.state !== "verified") throw new Error(`The run ended ${json.state}: ${json.reason ?? json.error}`)
  return { seconds, requests: model.requests.length }
}

console.log(`Each request takes ${LATENCY_MS} ms.`)
const rows = []
for (const [builder, replies] of Object.entries(BUILDERS)) {
  for (const oracle of [true, false]) {
    const [one, four] = [await timeRun(replies, 1, oracle), await timeRun(replies, 4, oracle)]
    const shown = ({ seconds, requests }) => `${seconds.toFixed(1)} s, ${requests} requests`
    rows.push({ builder, oracle, one: shown(one), four: shown(four), times: (one.seconds / four.seconds).toFixed(2) })
  }
}
console.table(rows)
