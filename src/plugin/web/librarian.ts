import type { Context } from "@opencode/plugin/promise/plugin"
import { CLOSING_KEY } from "../../hosts/opencode/protocol.ts"
import { WORKERS } from "../../hosts/roles.ts"
import { addressesIn } from "../../web/read/address.ts"
import { checkReport, REPORT_TOOL, type Report, renderReport, reportInput } from "../../web/research/report.ts"
import { converse, lastWords } from "../children.ts"
import { onIdle } from "../idle.ts"
import { type Desk, LIBRARIAN, showFromWeb } from "./desk.ts"
import { RESEARCH_OFF } from "./permit.ts"

const REMINDER = `Now call ${REPORT_TOOL}, with a url and an exact quote for each fact.`
/** Past its budget and these, a librarian is going round in circles. */
const SPARE_STEPS = 5
const UNCHECKED: Report = { findings: [], answer: "" }

export type Consult = (parentID: string, question: string, signal: AbortSignal) => Promise<Report>

/** The librarian, the same in a run, in `luff ask` and in the TUI. Returns a way to put a question to a fresh one. */
export async function addLibrarian(ctx: Context, desk: Desk): Promise<Consult> {
  const { system, tools: allowed } = WORKERS[LIBRARIAN]
  const turns = new Map<string, { report?: Report; isReminded?: boolean; steps: number }>()
  const consulted = new Map<string, Report>()
  const withFailure = async (sessionID: string, report: Report): Promise<Report> => {
    const isOff = (await desk.site.settings()).research === "off"
    const failure = isOff ? RESEARCH_OFF : desk.inquiry(sessionID).failure
    return failure ? { ...report, failure } : report
  }
  const deliver = (sessionID: string, report: Report): void => {
    turns.delete(sessionID)
    if (consulted.has(sessionID)) consulted.set(sessionID, report)
    // Shown before the turn has ended, it would wake the model again.
    else if (!desk.site.hasWorkers)
      ctx.session
        .wait({ sessionID })
        .then(async () => showFromWeb(ctx, sessionID, renderReport(await withFailure(sessionID, report))))
        .catch(() => {})
  }

  const hidden = !(await desk.site.switches()).agents
  // It is no subagent, so no model can start it and pass for the user.
  await ctx.agent.transform((agents) =>
    agents.update(LIBRARIAN, (agent) =>
      Object.assign(agent, {
        mode: "primary",
        hidden,
        system,
        description: "Researches on the web, with checked sources",
      }),
    ),
  )

  await ctx.tool.transform((tools) =>
    tools.add({
      name: REPORT_TOOL,
      description: "Give your findings and your answer. This ends your turn.",
      input: reportInput,
      options: { codemode: false },
      async execute(input, { sessionID }) {
        const report = await withFailure(sessionID, checkReport(input, desk.inquiry(sessionID).sources))
        turns.set(sessionID, { report, steps: 0 })
        return { content: renderReport(report), metadata: { [CLOSING_KEY]: { tool: REPORT_TOOL, input: report } } }
      },
    }),
  )

  await ctx.session.hook("prompt", ({ sessionID }) => void turns.delete(sessionID))

  await ctx.session.hook("context", async (request) => {
    const { agent, sessionID, tools } = request
    if (agent !== LIBRARIAN) return
    for (const name of Object.keys(tools)) if (!allowed.includes(name)) delete tools[name]
    // Without the project's instructions and paths: what it does not know, no page can get out of it.
    const own = desk.site.hasWorkers ? undefined : (await ctx.agent.list()).data.find(({ id }) => id === agent)?.system
    request.system = [{ type: "text", text: own ?? system }]
    const turn = turns.get(sessionID) ?? { steps: 0 }
    turns.set(sessionID, turn)
    const { researchQueries, researchPages } = await desk.site.settings()
    if (!turn.report && ++turn.steps <= researchQueries + researchPages + SPARE_STEPS) return
    deliver(sessionID, turn.report ?? UNCHECKED)
    await ctx.session.interrupt({ sessionID })
  })

  await onIdle(ctx, async (sessionID) => {
    const turn = turns.get(sessionID)
    if (!turn) return
    if (turn.isReminded || turn.report) return deliver(sessionID, turn.report ?? UNCHECKED)
    turn.isReminded = true
    await ctx.session.synthetic({ sessionID, text: REMINDER, description: "Asking for sources" })
  })

  return async (parentID, question, signal) => {
    const { model } = await ctx.session.get({ sessionID: parentID })
    const { id: sessionID } = await ctx.session.create({ parentID, agent: LIBRARIAN, model, title: question })
    consulted.set(sessionID, UNCHECKED)
    desk.inquiry(sessionID).learn(addressesIn(question), "user")
    try {
      await converse(ctx, sessionID, question, signal)
      const report = turns.get(sessionID)?.report ?? consulted.get(sessionID) ?? UNCHECKED
      if (report !== UNCHECKED) return report
      return await withFailure(sessionID, { findings: [], answer: await lastWords(ctx, sessionID, LIBRARIAN) })
    } finally {
      consulted.delete(sessionID)
    }
  }
}
