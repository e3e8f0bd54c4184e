import { join, relative } from "node:path"
import { snapshotCheckout } from "../../git/checkout.ts"
import { addedPaths, changedPaths, patchBetween } from "../../git/history.ts"
import { headCommit, type Repository } from "../../git/repository.ts"
import { inTemporaryFolder } from "../../system/temporary.ts"
import { clip, listSome, shortHash } from "../../system/text.ts"
import type { Outcome } from "../protocol.ts"
import { makeCopies } from "./copies.ts"
import { accountOf, describeMeasurement } from "./describe.ts"
import { CommandFailed, type Limits, type Measurement, measure, runOnce } from "./measure.ts"

const MAX_PATCH_CHARS = 3000
/** Both copies get it as it now is, so that one which does less gains nothing. */
const BENCHMARK = /(^|[/_.-])bench(es|marks?)?([/_.-]|$)/i

export interface Trial {
  command: string
  /** Run once in each copy, and not timed. */
  build?: string
}

/** The checkout as it was when an optimizer began, and what has been measured against that. */
export class Optimization {
  private readonly trials: (Trial & { tree: string; measurement: Measurement })[] = []
  /** The trees on which a command failed that works on the old code. */
  private readonly broken = new Set<string>()

  private constructor(
    private readonly repository: Repository,
    private readonly secretFiles: string[],
    private readonly base: string,
  ) {}

  static async begin(repository: Repository, secretFiles: string[]): Promise<Optimization> {
    await headCommit(repository)
    return new Optimization(repository, secretFiles, await snapshotCheckout(repository, secretFiles))
  }

  /** `directory` is where in the checkout the commands run. */
  async measure({ command, build }: Trial, directory: string, limits: Limits): Promise<string> {
    const { tree, altered } = await this.now()
    const known = this.trials.find((each) => each.tree === tree && each.command === command && each.build === build)
    // Measuring until chance gives the wanted answer would prove nothing.
    if (known) return `Nothing has changed, so the result stands.\n${describeMeasurement(known.measurement)}`
    const code = altered.filter((path) => !BENCHMARK.test(path))
    const measurement = await inTemporaryFolder("measure", async (folder) => {
      const copies = await makeCopies(this.repository, this.base, code, folder)
      const within = relative(this.repository.root, directory)
      const labels = code.length > 0 ? (["before", "after"] as const) : (["before"] as const)
      const subjects = labels.map((label) => ({
        label: `${label}: ${command}`,
        command,
        cwd: join(copies[label], within),
      }))
      for (const [index, subject] of subjects.entries()) {
        try {
          if (build) await runOnce({ ...subject, label: build, command: build }, limits)
          await runOnce(subject, limits)
        } catch (error) {
          if (index > 0 && error instanceof CommandFailed) this.broken.add(tree)
          throw error
        }
      }
      return measure(subjects, limits)
    })
    this.trials.push({ command, build, tree, measurement })
    return describeMeasurement(measurement)
  }

  /** Only measurements of the files as they now are count, and all of those are shown. */
  async report(words: string): Promise<Outcome> {
    const { tree, altered, added } = await this.now()
    const measurements = this.trials.filter((each) => each.tree === tree).map(({ measurement }) => measurement)
    const afters = measurements.flatMap(({ results }) => results.slice(1))
    const verdicts = afters.map(({ comparison }) => comparison?.verdict)
    const faults: [boolean, string][] = [
      [altered.every((path) => BENCHMARK.test(path)), "no existing file was changed, benchmarks aside"],
      [this.broken.has(tree), "a command that worked now fails"],
      [afters.length === 0, "the files were not measured as they now are"],
      [afters.some(({ sameOutput }) => sameOutput === false), "the program now prints something else"],
      [verdicts.includes("slower"), "a command became slower"],
      [!verdicts.includes("faster"), "the difference could be noise"],
    ]
    const fault = faults.find(([applies]) => applies)?.[1]
    const isUnchecked = !fault && afters.some(({ sameOutput }) => sameOutput === undefined)
    const files = [
      altered.length > 0 && `Changed: ${listSome(altered, 20)}`,
      added.length > 0 && `Added: ${listSome(added, 20)}`,
      altered.length > 0 && `To take a change back: git restore --source=${shortHash(this.base)} FILE`,
    ]
    const patch = await patchBetween(this.repository.git, this.base, tree)
    const parts = [
      fault ? `No speed-up is shown: ${fault}.` : "A speed-up is shown.",
      ...measurements.map(describeMeasurement),
      isUnchecked && "The command prints nothing, or its output varies, so luff could not compare it. Run your tests.",
      files.filter(Boolean).join("\n"),
      altered.length > 0 ? clip(patch.trimEnd(), MAX_PATCH_CHARS) : accountOf(words),
    ]
    const data = { faster: !fault, measurements, changed: altered, added }
    return { text: parts.filter(Boolean).join("\n\n"), exit: fault ? 1 : 0, data }
  }

  private async now(): Promise<{ tree: string; altered: string[]; added: string[] }> {
    const { git } = this.repository
    const tree = await snapshotCheckout(this.repository, this.secretFiles)
    const [changed, added] = await Promise.all([changedPaths(git, this.base, tree), addedPaths(git, this.base, tree)])
    return { tree, added, altered: changed.filter((path) => !added.includes(path)) }
  }
}
