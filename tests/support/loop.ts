import { expect, vi } from "vitest"
import { call, finish, together, write } from "./model.ts"
import { makeProject, processesWith } from "./project.ts"

export const patiently = (assertion) => vi.waitFor(assertion, { timeout: 60_000, interval: 100 })
export const sleeping = (project) =>
  patiently(() => expect(processesWith(project.root).map(({ command }) => command)).toContain("sleep 600 "))
export const nothingLeft = (project) => patiently(() => expect(processesWith(project.root)).toEqual([]))

/** A plan whose task for each name is to add a file of that name. */
export const planFor = (names, head = "") =>
  `# Add files\n\n${head}\n\n${[...names].map((name, index) => `- [ ] ${index + 1}. Add ${name}\n  - check: \`test -f ${name}\`\n`).join("")}`

export const addsIt = ({ task }) => together(write(task.slice(4), "x\n"), finish())

export function plannedProject(plan, files = { "README.md": "Hello\n" }) {
  const project = makeProject(files)
  return { ...project, run: ["run", "--plan", project.put("../plan.md", plan), "--yes", "--json"] }
}

export const analysis = (fields) => call("oracle_control", { action: "set_intervention_plan", ...fields })

/** A script for the Oracle, with a reply for each of its moments. */
export const oracle = (replies) => (request) => {
  const first = request.body.messages.find(({ role }) => role === "user").content
  const moment = /## (Analyse|Checkpoint|Review)/.exec(JSON.stringify(first))[1].toLowerCase()
  const reply = replies[moment] ?? call("oracle_control", { action: "set_decision", decision: "continue" })
  return typeof reply === "function" ? reply(request) : reply
}

export const statesOf = ({ tasks }) => tasks.map(({ state }) => state)
export const builtBy = (model) =>
  model
    .of("builder")
    .filter(({ step }) => step === 0)
    .map(({ task }) => task.slice(4))
    .join("")
