import type { Context } from "@opencode/plugin/promise/plugin"
import type { AttachedMode } from "../../hosts/opencode/protocol.ts"
import { readRun } from "../../run/store.ts"
import { runLuff, show } from "../cli.ts"
import { notify } from "../economy/notices.ts"
import { BUSY, type Holds, type Work } from "../holds.ts"
import type { Site } from "../site.ts"
import { Job } from "./job.ts"

/** The `luff` processes that work for the TUI's conversations. */
export class Jobs {
  private readonly live = new Map<string, Job>()
  private readonly runs = new Map<string, string>()

  constructor(
    private readonly ctx: Context,
    private readonly site: Site,
    readonly holds: Holds,
  ) {}

  /** The run that a conversation has begun or followed. Another may be newer, and is not the one that its user means. */
  async runOf(sessionID: string): Promise<string | undefined> {
    const id = this.live.get(sessionID)?.run ?? this.runs.get(sessionID)
    const repository = await this.site.repository()
    return id && repository && !["applied", "abandoned"].includes(readRun(repository, id).state) ? id : undefined
  }

  /** A command line that is about the conversation's run unless it names another. */
  async aimed(sessionID: string, [command = "", ...rest]: string[]): Promise<string[]> {
    const run = await this.runOf(sessionID)
    return [command, ...(run ? [`--default-run=${run}`] : []), ...rest]
  }

  /** Starts a job for a user's command. Its result is shown, and the model can read that later. */
  async start(sessionID: string, args: string[], mode: AttachedMode = "user"): Promise<void> {
    await this.holds.makeRoom(sessionID)
    const aimed = await this.aimed(sessionID, args)
    if (this.holds.isBusy(sessionID)) return notify(this.ctx, sessionID, BUSY)
    const work = this.follow(sessionID, aimed, mode, (result) => show(this.ctx, sessionID, result))
    await this.holds.occupy(sessionID, `luff ${args[0]}`, work)
  }

  /** Runs a job for a tool call. */
  async call(sessionID: string, args: string[]): Job["ended"] {
    const aimed = await this.aimed(sessionID, args)
    if (this.holds.isBusy(sessionID)) throw new Error("luff is at work already. Make one such call at a time.")
    const work = this.follow(sessionID, aimed, "model", (result) => notify(this.ctx, sessionID, result))
    this.holds.attend(sessionID, work)
    return work.done.then(() => work.job.ended)
  }

  async stop(sessionID: string): Promise<void> {
    const job = this.live.get(sessionID)
    job?.stop()
    if (job) await this.holds.ended(sessionID)
  }

  private follow(
    sessionID: string,
    args: string[],
    mode: AttachedMode,
    tell: (result: string) => Promise<void>,
  ): Work & { job: Job } {
    const { directory } = this.ctx.location
    const job = new Job(args, mode, directory, (text) => notify(this.ctx, sessionID, text))
    this.live.set(sessionID, job)
    const done = job.ended
      .then(({ result }) => (result ? tell(result) : undefined))
      .catch(() => {})
      .finally(() => {
        if (job.run) this.runs.set(sessionID, job.run)
        this.live.delete(sessionID)
      })
    // The run that it watches is another process's, so ending the job does not end it.
    const watched = args[0] === "status" ? args.at(-1) : undefined
    const end = (): void => job.stop()
    return {
      ...{ job, done, answer: (words) => job.answer(words) },
      ...(watched ? { stop: () => runLuff(["stop", watched], directory), giveWay: end } : { stop: end }),
    }
  }
}
