import type { Settings } from "../config/schema.ts"
import { isOwned, namesOneFile, overlapOf } from "../plan/owns.ts"
import { checksOf, newTask, type Plan, type Task } from "../plan/plan.ts"
import { namesTests } from "../proof/ownership.ts"
import type { Contract } from "../split/contract.ts"
import { describeContract } from "../split/stub.ts"
import { plural } from "../system/text.ts"
import { ancestorsOf, type RunState, taskOf, withParts } from "./state.ts"
import type { TaskState } from "./task-state.ts"

/** A split task's tree, as pure functions of the state. */

/** The task of the plan that a part belongs to. */
export function rootOf(run: RunState, task: TaskState): TaskState {
  return ancestorsOf(run, task).at(-1) ?? task
}

export function contractsOf(tasks: TaskState[]): Contract[] {
  return tasks.flatMap(({ part }) => part?.contract ?? [])
}

/** Its own and its parts', one for each module: a part that was split again hands its own on to one of its parts. */
export function contractsBelow(run: RunState, task: TaskState): Contract[] {
  return [...new Map(contractsOf(withParts(run, task)).map((each) => [each.file, each])).values()]
}

const ownedBy = (tasks: TaskState[]): string[] => [...new Set(tasks.flatMap(({ part }) => part?.owns ?? []))]

/** What belongs to the other branches of its tree. */
export function ownedElsewhere(run: RunState, task: TaskState): string[] {
  const line = [task, ...ancestorsOf(run, task)]
  return ownedBy(withParts(run, rootOf(run, task)).filter((each) => !line.includes(each)))
}

/** What a task of the plan or a part is asked to do. */
export function orderOf(run: RunState, plan: Plan, state: TaskState): Task | undefined {
  const { id: root } = rootOf(run, state)
  const planned = plan.tasks.find(({ id }) => id === root)
  if (!planned || !state.part) return planned
  const { contract, check, large } = state.part
  const owns = ownedBy(withParts(run, state))
  const rewrites = planned.rewrites.filter((pattern) => overlapOf([pattern], owns))
  const imports = contractsOf((state.imports ?? []).map((id) => taskOf(run, id)))
  return {
    ...newTask(state.id, state.title, planned.line),
    ...{ kind: planned.kind, rewrites, owns, checks: [check], large },
    details: [`${describeContract(contract, imports)}\n`],
  }
}

/** Why a task cannot be divided, if it cannot. */
export function whyWhole(run: RunState, plan: Plan, settings: Settings, state: TaskState): string | undefined {
  const task = orderOf(run, plan, state)
  if (!task || run.subject || state.parts) return "It is a repair."
  if (run.workflow?.name === "simplify") return "A simplification adds no modules."
  if (task.kind !== "change" && task.kind !== "refactor") return `A task of the kind ${task.kind} has no interfaces.`
  if (checksOf(plan, task).length === 0) return "It has no check to prove a join."
  const { owns = [] } = orderOf(run, plan, rootOf(run, state)) ?? {}
  const elsewhere = ownedElsewhere(run, state)
  const modules = owns.filter((path) => !namesTests([path]) && !isOwned(path, elsewhere))
  if (owns.length > 0 && modules.length < 2 && modules.every(namesOneFile))
    return `The plan's "owns" leaves it no room for a second module.`
  if (ancestorsOf(run, state).length >= settings.splitDepth)
    return `The setting "splitDepth" allows ${plural(settings.splitDepth, "level")}.`
  return roomForParts(run, settings) < 2
    ? `The setting "maxParts" allows ${plural(settings.maxParts, "part")}.`
    : undefined
}

export function roomForParts(run: RunState, settings: Settings): number {
  return settings.maxParts - [...run.tasks.values()].filter(({ part }) => part).length
}
