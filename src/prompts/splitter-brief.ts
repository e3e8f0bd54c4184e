import type { CommittedFiles } from "../git/history.ts"
import type { Plan, Task } from "../plan/plan.ts"
import type { Contract } from "../split/contract.ts"
import { SPLIT_EXAMPLE } from "../split/input.ts"
import { clip, fenced, listSome } from "../system/text.ts"
import { background, describeTask, fileList, namedFiles, projectInstructions, sections, share } from "./material.ts"

export interface SplitterBrief {
  plan: Plan
  task: Task
  checks: string[]
  files: CommittedFiles
  /** What a builder has run into, if one has tried. */
  why?: string
  failing: string
  /** Present when the task is itself a part. */
  contract?: Contract
  imports: Contract[]
  /** What the plan's task owns, and what other parts have of that. */
  bounds: string[]
  taken: string[]
}

export async function splitterBrief(
  { plan, task, checks, files, why, failing, contract, imports, bounds, taken }: SplitterBrief,
  window: number,
): Promise<string> {
  const failure = clip(failing, share(window, 0.08))
  const described = describeTask(plan, task)
  const frozen = contract && [
    `One part must export ${contract.export}, in ${contract.file}. Write only the new interfaces.`,
    `The other parts get new files${bounds.length > 0 ? `, within ${listSome(bounds, 12)}` : ""}. These are taken: ${listSome(taken, 20)}.`,
    ...(imports.length > 0
      ? [`A part that calls one of these must import it: ${imports.map((each) => each.export).join(", ")}.`]
      : []),
    // The splitter is to write neither, so it is shown neither.
    fenced(contract.wit.replace(/^package .*|^world [\s\S]*/gm, "").trim(), "wit"),
  ]
  return sections(
    ["An example of a call", JSON.stringify(SPLIT_EXAMPLE)],
    ["Project instructions", await projectInstructions(files, share(window, 0.08))],
    ["", background(plan, task)],
    ["Files", fileList(files, share(window, 0.06))],
    ["File contents now", await namedFiles(files, [described, ...checks, failure].join("\n"), share(window, 0.2))],
    ["How the checks fail now", failure],
    ["What a builder ran into", clip(why ?? "", share(window, 0.04))],
    ["The task to split", described],
    ["Its frozen interface", frozen?.join("\n")],
    ["Checks that must pass once the parts are joined", checks.map((check) => `\`${check}\``)],
    ["", "Call split now."],
  )
}
