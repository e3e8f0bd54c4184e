import { randomUUID } from "node:crypto"
import { NOWHERE } from "../memory/conversations.ts"
import { blockOf } from "../memory/describe.ts"
import { hasMemory, openStore } from "../memory/open.ts"
import { ProjectMemory } from "../memory/project.ts"
import type { Store } from "../memory/store.ts"
import type { Role } from "../models/routing.ts"
import { describeTask, share } from "../prompts/material.ts"
import { messageOf } from "../system/errors.ts"
import { distPath } from "../system/paths.ts"
import type { RunContext } from "./context.ts"
import { orderOf } from "./parts.ts"
import { type RunState, taskOf } from "./state.ts"
import type { Run } from "./store.ts"

/** Of the role's window, the most that recall takes. */
const WINDOW_SHARE = 0.1

const stores = new WeakMap<Run, Promise<Store>>()

/** One index and one embedding model serve the whole run. */
export function storeOf({ run, settings }: RunContext): Promise<Store> {
  const known = stores.get(run)
  if (known) return known
  const store = openStore(settings, run.repository, [process.execPath, distPath("cli/main.js")])
  stores.set(run, store)
  run.watch(({ type }) => {
    if (type === "ended" && stores.delete(run)) store.then((opened) => opened.close()).catch(() => {})
  })
  return store
}

/** What to add to the end of a planner's or builder's brief. Other roles judge, or search the web, and get nothing. */
export async function recallFor(context: RunContext, role: Role, directory: string, task?: string): Promise<string> {
  const { run, host, user, secrets } = context
  const { repository, state } = run
  const isReminded = context.settings.memory && (role === "planner" || role === "builder")
  if (!isReminded || !hasMemory(context.settings, repository)) return ""
  try {
    const memoryBytes = Math.min(context.settings.memoryBytes, share(host.contextOf(role), WINDOW_SHARE))
    const settings = { ...context.settings, memoryBytes }
    const memory = new ProjectMemory(await storeOf(context), { ...repository, root: directory }, settings, secrets)
    const found = await memory.recall(workOf(state, task))
    if (found.length === 0) return ""
    const shown = found.map((each) => ({ ...each, place: NOWHERE }))
    memory.conversations.update(randomUUID(), () => ({ shown }))
    return blockOf(found.map(({ line }) => line))
  } catch (error) {
    user.tell(`The ${role} goes on without memory. ${messageOf(error)}`)
    return ""
  }
}

/** The rest of a brief is the same for every task, and would match every memory. */
function workOf(run: RunState, id: string | undefined): string {
  const { plan, request, revisions } = run
  const task = plan && id ? orderOf(run, plan, taskOf(run, id)) : undefined
  return plan && task ? describeTask(plan, task) : `${revisions.at(-1)?.note ?? ""}\n${request}`
}
