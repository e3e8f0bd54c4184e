import { openRepository } from "../../git/repository.ts"
import { qualify as judge, type Qualification } from "../../run/qualify.ts"
import { findRun, readRun } from "../../run/store.ts"
import { LuffError } from "../../system/errors.ts"
import type { Flags, Status } from "../flags.ts"
import { print } from "../output.ts"

export async function qualify(flags: Flags, name?: string): Status {
  const repository = await openRepository(process.cwd())
  const state = readRun(repository, findRun(repository, name))
  if (!(await repository.git.maybe(["rev-parse", "--verify", "--quiet", `${state.head}^{commit}`])))
    throw new LuffError(
      `Git no longer has ${state.head}, the result of run ${state.run}, so it cannot be judged. Fetch that commit from a clone that has it.`,
    )
  const qualification = await judge(state, repository.git)
  print(flags, qualification, () => render(qualification))
  return qualification.qualified ? 0 : 1
}

function render({ run, qualified, criteria }: Qualification): string {
  const lines = criteria.flatMap(({ met, claim, evidence }) => [
    `${(met ? "ok" : "failed").padEnd(8)}${claim}`,
    ...evidence.map((each) => `${" ".repeat(10)}${each}`),
  ])
  return [`Run ${run} ${qualified ? "qualifies" : "does not qualify"} as a self-hosted change.`, "", ...lines].join(
    "\n",
  )
}
