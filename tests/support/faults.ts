import { setTimeout as sleep } from "node:timers/promises"
import { planFor } from "./loop.ts"
import { call, finish, serveModel, together, write } from "./model.ts"
import { makeProject, processesWith } from "./project.ts"

const part = (name, imports, lines = 150) => ({
  ...{ export: name, file: `${name}.rs`, imports, owns: [`${name}.notes`], check: `test -s ${name}.rs`, lines },
  ...{ responsibility: `Add ${name}`, ensures: `It returns ${name}.`, errors: "There are none." },
})
const splitInto = (...parts) =>
  call("split", { wit: parts.map((one) => `interface ${one.export} { ${one.export}: func(); }`).join("\n"), parts })

/** Each builder adds a file and its notes. */
const SCENARIOS = {
  /** Four tasks, with an Oracle. */
  plan: { plan: planFor("abcd"), names: [..."abcd"], ending: "", commits: 4 },
  /** A task in two levels of parts, whose join fails until a repair adds `e`, and a task after it. */
  split: {
    plan: "1. Add e\n   - size: large\n   - check: `test -f e.rs`\n2. Add f\n   - check: `test -f f.rs`\n",
    splitter: ({ body }) =>
      JSON.stringify(body).includes("must export c")
        ? splitInto(part("d", ["a"]), part("c", ["d"]))
        : splitInto(part("a", []), part("b", []), part("c", ["a", "b"], 250)),
    ...{ names: [..."abcdef"], ending: ".rs", commits: 2 },
  },
}

/**
 * Runs a scenario, kills `victim` after `ms`, and resumes. Returns what went wrong, and how long the first process
 * lived. A builder never makes an edit twice, so one that is lost is missing from the result.
 */
export async function killAndResume({ root, victim, ms, workers, scenario = "plan" }) {
  const { plan, splitter, names, ending, commits } = SCENARIOS[scenario]
  const project = makeProject({ "README.md": "Hello\n" }, { root })
  const edited = new Set()
  const model = await serveModel({
    splitter,
    builder: ({ task, step, results }) => {
      const name = task.slice(4)
      if (step === 1 && results[0].includes(`${name}.notes`)) edited.add(name)
      return edited.has(name) ? together(write(name + ending, `fn ${name}\n`), finish()) : write(`${name}.notes`, "x\n")
    },
  })
  const run = [
    "run",
    "--plan",
    project.put("../plan.md", plan),
    "--yes",
    "--json",
    "--parallel",
    String(workers),
    ...model.flags,
  ]
  try {
    const started = performance.now()
    const { child, done } = project.start(run)
    const hasEnded = await Promise.race([done, sleep(ms, undefined, { ref: false })])
    const server = () => processesWith(root).find(({ command }) => command.includes("opencode serve"))
    // Before OpenCode has started, and after it has gone, only luff is there to kill.
    const pid = hasEnded ? undefined : ((victim === "opencode" ? server()?.pid : undefined) ?? child.pid)
    const killed = pid && kill(pid) ? (pid === child.pid ? "luff" : "opencode") : "nothing"
    await done
    const lived = performance.now() - started
    const strays = await straysAfter(root, 2000)

    const status = (await project.luff("status", "--json")).json
    const finished = (status.tasks ?? []).filter(({ state }) => state === "verified").map(({ title }) => title)
    const before = model.requests.length
    const { json } = await project.luff(status.error ? run : ["resume", "--yes", "--json"])
    const files = json.state === "verified" ? project.git("ls-tree", "--name-only", json.branch).split("\n") : []
    const faults = [
      json.state !== "verified" && `ended ${json.state}: ${json.reason ?? json.error}`,
      names.flatMap((name) => [name + ending, `${name}.notes`]).some((file) => !files.includes(file)) &&
        `lost an edit: ${files}`,
      files.length > 0 &&
        project.git("rev-list", "--count", `main..${json.branch}`) !== String(commits) &&
        "not one commit for each task",
      model.requests.slice(before).some(({ task }) => finished.includes(task)) && "repeated a task",
      ...[...strays, ...(await straysAfter(root, 2000))].map(({ command }) => `stray process: ${command}`),
      project.worktrees() > 0 && "stray worktree",
      project.git("status", "--porcelain") && "changed the checkout",
    ]
    return { killed, lived, faults: faults.filter(Boolean) }
  } finally {
    model.close()
  }
}

function kill(pid) {
  try {
    return process.kill(pid, "SIGKILL")
  } catch {
    return false
  }
}

export async function straysAfter(root, ms) {
  const deadline = performance.now() + ms * (process.env.VITEST ? 15 : 1)
  while (processesWith(root).length > 0 && performance.now() < deadline) await sleep(20)
  return processesWith(root)
}
