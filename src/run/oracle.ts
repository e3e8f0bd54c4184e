import { patchBetween } from "../git/history.ts"
import { askInput } from "../hosts/closing.ts"
import { ModelError } from "../hosts/host.ts"
import { type Decision, ORACLE_CONTROL, type OracleCall } from "../hosts/oracle-control.ts"
import { workersOf } from "../models/routing.ts"
import { answerList } from "../prompts/briefs.ts"
import { analysisBrief, checkpointBrief, type OracleBrief } from "../prompts/oracle-briefs.ts"
import { clip, headline, printable } from "../system/text.ts"
import type { BuildContext } from "./context.ts"
import { askUser, converse, type Send } from "./converse.ts"
import { type Checkpoint, type EventOf, FINAL } from "./events.ts"
import { complexityOf, regrouped, type Schedule, ScheduleError, scheduleFor, withGate } from "./iterations.ts"
import { describeMetrics, type Metrics } from "./metrics.ts"
import { describeSchedule } from "./progress.ts"
import { iterationsOf } from "./schedule.ts"
import { taskOf } from "./state.ts"
import { isOpen } from "./task-state.ts"

type Ruling = Omit<EventOf<"checkpoint">, "type">

/** The Oracle has one tool, so a few requests are enough to get its call right. */
const MAX_STEPS = 4
const MAX_TURNS = 3
const MAX_WORDS_CHARS = 1500

const tidy = (text: string | undefined): string | undefined =>
  clip(printable(text ?? "").trim(), MAX_WORDS_CHARS) || undefined
const groupsIn = ({ iterations }: OracleCall): string[][] | undefined => iterations?.map((group) => group.map(String))

/** Gives the plan's open tasks a schedule: the table's, unless the Oracle offers a valid one. */
export async function analyse(context: BuildContext): Promise<void> {
  const { run, plan, settings } = context
  const open = plan.tasks.filter(({ id }) => isOpen(taskOf(run.state, id)))
  const isCalled = settings.oracle && complexityOf(plan.tasks.length) !== "trivial"
  const table = scheduleFor(open, workersOf(settings))
  // After a small amendment there is nothing to analyse, and still a result to review.
  const iterations = table.iterations.length > 0 ? table.iterations : [{ tasks: [], oracle: false, user: false }]
  const standing: Schedule = {
    ...table,
    complexity: complexityOf(plan.tasks.length),
    iterations: iterations.map((each, index) => ({
      ...each,
      oracle: isCalled && (each.oracle || index === iterations.length - 1),
    })),
  }
  const adopt = (chosen: Schedule, note?: string): void => {
    const gatesOf = (id: string): number => taskOf(run.state, id).gates ?? 0
    let schedule = chosen
    for (let gate = 1; gate <= gatesOf(FINAL); gate++) schedule = withGate(schedule, open, (id) => gatesOf(id) >= gate)
    run.record({ type: "scheduled", schedule, note })
  }
  if (!isCalled || table.complexity === "trivial") return adopt(standing)

  run.record({ type: "step", step: "analyse" })
  try {
    const send = await consult(context, false)
    context.stock.refill()
    const turn = await send(analysisBrief(briefOn(context, standing), context.host.contextOf("oracle")))
    const call = ORACLE_CONTROL.input.safeParse(turn.closing?.input).data
    if (call?.action !== "set_intervention_plan") throw new ScheduleError("It gave none.")
    const proposal = { ...call, problemType: headline(tidy(call.problemType) ?? "", 40), iterations: groupsIn(call) }
    adopt({ ...scheduleFor(open, workersOf(settings), proposal), by: "oracle" })
  } catch (error) {
    if (!(error instanceof ScheduleError || error instanceof ModelError)) throw error
    adopt(standing, `The Oracle's analysis was not used. ${headline(error.message, 200)}`)
  }
}

/** Has the Oracle decide at a checkpoint. It can stop a run, and it cannot make one succeed. */
export async function decide(context: BuildContext, iteration: number, metrics: Metrics): Promise<Ruling> {
  const checkpoint: Checkpoint = { iteration, by: "oracle", metrics }
  if (!context.settings.oracle) return { checkpoint, holds: false }
  const isEnd = iteration === iterationsOf(context.run.state).length
  // The gate has proved the result, so at the end only a spoken objection stands against it.
  const silence = { checkpoint, holds: !isEnd }
  try {
    return (await hear(context, checkpoint, isEnd)) ?? silence
  } catch (error) {
    if (!(error instanceof ModelError)) throw error
    return { ...silence, checkpoint: { ...checkpoint, reason: error.message } }
  }
}

async function hear(context: BuildContext, checkpoint: Checkpoint, isEnd: boolean): Promise<Ruling | undefined> {
  const { run, user, host } = context
  const { base, head, checkpoints, schedule } = run.state
  const { iteration, metrics } = checkpoint
  const earlier = checkpoints.at(-1)
  const measured = [
    ...(earlier ? [`At the last checkpoint: ${describeMetrics(earlier.metrics)}`] : []),
    `Now: ${describeMetrics(metrics)}`,
  ]
  const send = await consult(context, user.answer !== undefined)
  const patch = isEnd ? await patchBetween(run.repository.git, base, head) : undefined
  let prompt = checkpointBrief(
    {
      ...briefOn(context, schedule),
      iteration,
      metrics: measured,
      answers: answerList(run.state.answers),
      mayAsk: user.answer !== undefined,
      patch,
    },
    host.contextOf("oracle"),
  )
  for (let turns = 0, silences = 0; turns < MAX_TURNS && silences < 2; turns++) {
    const { closing } = await send(prompt)
    const questions = askInput.safeParse(closing?.input).data?.questions
    const call = ORACLE_CONTROL.input.safeParse(closing?.input).data
    if (call?.decision) return rulingOf(context, call, checkpoint, isEnd)
    if (isEnd && call?.action === "verify")
      return rulingOf(context, { ...call, decision: "continue" }, checkpoint, isEnd)
    const told =
      questions && user.answer ? answerList(await askUser(context, "oracle", questions)) : call ? measured : []
    silences += Number(told.length === 0)
    prompt = [...told, "Now call oracle_control with the action set_decision, a reason and a decision."].join("\n")
  }
  return undefined
}

function rulingOf({ run, plan, settings }: BuildContext, call: OracleCall, due: Checkpoint, isEnd: boolean): Ruling {
  const decision = call.decision?.toUpperCase() as Decision
  const checkpoint = { ...due, decision, reason: tidy(call.reason) ?? "It gave no reason." }
  const withNote = (note: string): Checkpoint => ({ ...checkpoint, reason: `${checkpoint.reason}\n${note}` })
  // At the end there is nothing left to adjust, so that is an objection.
  if (decision !== "ADJUST" || isEnd) return { checkpoint, holds: decision !== "CONTINUE" }
  const revision = tidy(call.revision)
  if (revision)
    return {
      checkpoint: withNote(`It proposes a change that only you can approve, with luff revise: ${revision}`),
      holds: true,
    }
  const [groups, { schedule }] = [groupsIn(call), run.state]
  const guidance = tidy(call.guidance) ?? (groups ? undefined : checkpoint.reason)
  try {
    const adjusted =
      groups && schedule ? regrouped(schedule, due.iteration, groups, plan.tasks, workersOf(settings)) : undefined
    return { checkpoint: { ...checkpoint, guidance }, holds: false, schedule: adjusted }
  } catch (error) {
    if (!(error instanceof ScheduleError)) throw error
    return { checkpoint: { ...withNote(`Its grouping was not used. ${error.message}`), guidance }, holds: false }
  }
}

function consult(context: BuildContext, mayAsk: boolean): Promise<Send> {
  const settings = { ...context.settings, steps: Math.min(context.settings.steps, MAX_STEPS) }
  const place = { directory: context.run.folders.scratch, withheld: mayAsk ? [] : ["ask_user"] }
  return converse({ ...context, settings }, "oracle", place)
}

function briefOn({ run, plan }: BuildContext, schedule: Schedule | undefined): OracleBrief {
  const tasks = plan.tasks.map(({ id, title, after }) => {
    const { state, rejections, reason, summary } = taskOf(run.state, id)
    const facts = [
      after.length > 0 && `after ${after.join(", ")}`,
      state !== "pending" && state,
      rejections.length > 0 && `refused ${rejections.length} times`,
    ].filter(Boolean)
    const words = reason ?? summary
    return `${id}. ${title}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}${words ? `\n   ${headline(words, 200)}` : ""}`
  })
  return { plan, tasks, schedule: schedule ? describeSchedule(schedule) : [] }
}
