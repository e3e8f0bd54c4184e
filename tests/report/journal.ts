import { appendFileSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { parsePlan } from "../../src/plan/parse.ts"
import { toLine } from "../../src/run/journal.ts"
import { takeLease } from "../../src/run/lease.ts"

/** Sets the title, clears the screen, reverses what follows, and would be markup in a page. */
export const HOSTILE = "\x1b]0;owned\x07\x1b[2J\u202e\u200f\x9b<img src=x><script>document.title='owned'</script>"
export const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u

export const titles = (count) => Array.from({ length: count }, (_, index) => `Step ${index + 1}`)

export function approved(names) {
  const text = `# Many steps\n\nCheck: \`true\`\n\n${names.map((_, index) => `- [ ] ${index + 1}. Title\n`).join("")}`
  const plan = parsePlan(text)
  for (const [index, task] of plan.tasks.entries()) task.title = names[index]
  return { type: "approved", text, plan }
}

export const begun = (task, base = "base") => [
  { type: "task-started", task, base },
  { type: "step", step: "build", task },
]

export const landed = (task, commit, checks = []) => [
  { type: "landing", task, commit, state: "verified", proof: { checks, notes: [] } },
  { type: "landed", task },
]

/** A run that the test itself owns and writes, for what a real one would take too long to reach. */
export function writtenRun(project, id = "1-many-steps", at = Date.now()) {
  const folder = join(project.dir, ".git/luff/runs", id)
  const path = join(folder, "journal.jsonl")
  mkdirSync(folder, { recursive: true })
  const record = (...events) =>
    appendFileSync(
      path,
      events
        .flat(2)
        .map((event) => toLine({ at: Date.now(), ...event }))
        .join(""),
    )
  record({ type: "started", version: 1, run: id, request: "Many steps", base: project.base, leftOut: [], at })
  return { id, path, record, release: takeLease(folder) }
}
