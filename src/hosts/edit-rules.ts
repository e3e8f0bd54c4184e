import { relative, resolve } from "node:path"
import { Git } from "../git/git.ts"
import { WITHHELD } from "../guard/secrets.ts"
import { compareTests } from "../proof/judges/compare.ts"
import { belongsToTests } from "../proof/judges/paths.ts"
import { KEEP_TO_YOURS, mayChange, notYours } from "../proof/ownership.ts"
import type { Workplace } from "./host.ts"

export function refuseWithheld(input: unknown): void {
  if (JSON.stringify(input).includes(WITHHELD))
    throw new Error(
      "That text stands for a secret, and writing it would lose the real value. Edit only the lines around it.",
    )
}

/** The gate would refuse this too, but only at the cost of an attempt. */
export function ownershipRefusal({ directory, scope }: Workplace, paths: readonly string[]): string | undefined {
  if (!scope) return undefined
  const foreign = paths
    .map((path) => relative(directory, resolve(directory, path)))
    .filter((path) => !mayChange(path, scope))
  return foreign.length > 0 ? `Not written: ${notYours(foreign, scope)} ${KEEP_TO_YOURS}` : undefined
}

/** Small models write over a whole test file. The gate would refuse that too, but only at the cost of an attempt. */
export async function refuseLostTests(
  { directory, keepsTests }: Workplace,
  path: string,
  content: string,
): Promise<void> {
  const file = relative(directory, resolve(directory, path))
  if (!keepsTests || !belongsToTests(file)) return
  const old = await new Git(directory).attempt(["cat-file", "blob", `HEAD:${file}`])
  if (old.exit === 0 && compareTests(file, old.stdout, content))
    throw new Error(
      `Not written: that would change existing tests in ${file}. Change the code that they test, or add tests in a new file.`,
    )
}
