import { checksOf, type Plan, PlanError, type Task } from "../../plan/plan.ts"
import { namesTests } from "../../proof/ownership.ts"
import type { Bound } from "../workflow.ts"

const RECORD = "- Assert what the code does now, faults included. Add only tests, and change no code."
const follow = (design: string): string => `- Follow the design in ${design}`

/**
 * Gives a plan an overhaul's order: the contract, the architecture, then slices that each run the contract.
 * Throws where only its author can mend it.
 */
export function bindOverhaul(plan: Plan, file?: string): Bound {
  const refuse = (task: Task | undefined, reason: string): PlanError => new PlanError(task?.line ?? 1, reason, file)
  const [contract, architecture, ...slices] = plan.tasks
  if (!contract || !architecture || slices.length === 0)
    throw refuse(
      plan.tasks.at(-1),
      "An overhaul has at least three tasks: the contract, the architecture, and a slice.",
    )
  const checks = checksOf(plan, contract)
  if (checks.length === 0)
    throw refuse(contract, "The first task is the contract. Give it a check that runs its tests.")
  if (contract.owns.length === 0 || !contract.owns.every((pattern) => namesTests([pattern])))
    throw refuse(
      contract,
      'The first task is the contract, and owns nothing but test files. Name them as in "owns: test/contract.test.js" or "owns: tests/test_contract.py".',
    )
  const design = architecture.owns.find(isMarkdown)
  if (!design)
    throw refuse(architecture, 'The second task writes down the architecture. Give it "owns: ARCHITECTURE.md".')

  const keeping = (task: Task, earlier: Task, own: string[]): Task => ({
    ...task,
    kind: task.kind === "docs" || task.kind === "tests" ? task.kind : "refactor",
    after: union([earlier.id], task.after),
    checks: union(checks, own),
    uncheckable: false,
  })
  const isProse = architecture.owns.every(isMarkdown)
  const tasks: Task[] = [
    { ...contract, kind: "tests", checks, after: [], rewrites: [], details: union(contract.details, [RECORD]) },
    {
      ...keeping(architecture, contract, isProse ? architecture.checks : checksOf(plan, architecture)),
      ...{ kind: isProse ? "docs" : "refactor", after: [contract.id] },
    },
    ...slices.map((slice) => ({
      ...keeping(slice, architecture, checksOf(plan, slice)),
      details: union(slice.details, [follow(design)]),
    })),
  ]
  const note = `This is an overhaul. Task ${contract.id} records the contract on the old code, and task ${architecture.id} comes next. Every later task must pass the contract, and none may change it.`
  return { plan: { ...plan, tasks }, notes: [note] }
}

function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path)
}

function union(first: string[], second: string[]): string[] {
  return [...new Set([...first, ...second])]
}
