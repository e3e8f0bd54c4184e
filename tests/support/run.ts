import { onTestFinished, vi } from "vitest"
import { settingsSchema } from "../../src/config/schema.ts"
import { openRepository } from "../../src/git/repository.ts"
import { withProver } from "../../src/run/proving.ts"
import { Run } from "../../src/run/store.ts"

/** A run of a project in this process, with the project's home and no model. */
export async function openRun(project, env = {}) {
  for (const name of Object.keys(process.env)) if (/^(XDG_|npm_)/i.test(name)) vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries({ ...project.env, ...env })) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  const base = project.git("rev-parse", "HEAD")
  const run = Run.create(await openRepository(project.dir), { request: "", base, leftOut: [] })
  onTestFinished(() => run.close())
  const within = (plan, settings, use) =>
    withProver(run, plan, settingsSchema.parse(settings), new AbortController().signal, use)
  return { run, base, within }
}
