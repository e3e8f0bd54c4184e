import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { OBS_RECALL } from "../../context/recall.ts"
import { writeRefusal } from "../../guard/access.ts"
import { REPETITION_WARNING } from "../../hosts/repetition.ts"
import { messageOf } from "../../system/errors.ts"
import { headline } from "../../system/text.ts"
import { notify } from "../economy/notices.ts"
import { clearCommand } from "../guards.ts"
import { onIdle } from "../idle.ts"
import { textIn } from "../results.ts"
import type { Site } from "../site.ts"
import type { Assignment, Assignments } from "./assignments.ts"
import { showOutcome } from "./commands.ts"
import type { Specialist } from "./declare.ts"
import type { OpenScene } from "./scenes.ts"
import { confineShells } from "./shell.ts"

/** Registers the specialists and their tools, and holds each to what it declares. */
export async function addSpecialists(
  ctx: Context,
  site: Site,
  all: Specialist[],
  assignments: Assignments,
  openScene: OpenScene,
): Promise<void> {
  const ownTools = new Map(all.flatMap(({ own = [] }) => own.map((tool) => [tool.name, tool])))
  const mayHaveShell = await confineShells(ctx, assignments)
  /** The latest message of each conversation. */
  const tasks = new Map<string, string>()

  await ctx.tool.transform((tools) => {
    for (const tool of ownTools.values()) {
      tools.add({
        ...{ name: tool.name, description: tool.description, input: tool.input, options: { codemode: false } },
        async execute(input, call) {
          const assignment = assignments.of(call.sessionID)
          if (!assignment?.specialist.own?.includes(tool)) throw new Error(`${tool.name} is another agent's tool.`)
          const { scene, state, task } = assignment
          const clear = (command: string): Promise<void> => clearCommand(ctx, site, command, call)
          const content = await tool.execute(input, { ...scene, signal: call.signal, state, task, clear })
          assignment.isClosed ||= tool.closes
          return { content }
        },
      })
    }
  })

  await ctx.permission.hook("evaluate", (request) => {
    const { specialist, scene } = assignments.of(request.sessionID) ?? {}
    if (!specialist || !scene || request.action !== "edit") return
    const access = { ...request, directory: site.place.directory }
    const message = writeRefusal(access, scene.root, specialist.writes === "project" ? ["."] : specialist.writes)
    if (message) Object.assign(request, { effect: "deny", message })
  })

  const shape = async (request: SessionContext): Promise<Assignment | undefined> => {
    const { sessionID, agent, tools } = request
    if (assignments.of(sessionID)?.isOver) assignments.forget(sessionID)
    const chosen = !assignments.of(sessionID) && (await assignments.bundled(agent))
    if (chosen) {
      const scene = await openScene(sessionID, new AbortController().signal, (text) => notify(ctx, sessionID, text))
      ;(await assignments.begin(chosen, scene, tasks.get(sessionID) ?? "")).isDirect = true
    }
    const assignment = assignments.of(sessionID)
    const offered = assignment && toolsOf(assignment.specialist)
    for (const name of Object.keys(tools))
      if (offered ? !offered.includes(name) : ownTools.has(name)) delete tools[name]
    if (!assignment) return undefined
    if (tools.shell && !(await mayHaveShell(assignment))) delete tools.shell
    const { system, bare } = assignment.specialist
    const instructions = bare ? [] : request.system.filter(({ metadata }) => metadata?.experimental)
    request.system = [{ type: "text", text: system.trim() }, ...instructions]
    return assignment
  }

  /** Shown before the turn has ended, a report would wake the model again. */
  const deliver = (assignment: Assignment): void => {
    const { sessionID } = assignment.scene
    if (!assignment.isDirect || !(assignment.specialist.report || assignment.cutShort)) return
    void ctx.session
      .wait({ sessionID })
      .then(() => assignments.report(assignment).catch((error: unknown) => ({ text: messageOf(error) })))
      .then((outcome) => showOutcome(ctx, sessionID, outcome))
      .catch(() => {})
  }

  await ctx.session.hook("prompt", ({ sessionID, prompt }) => {
    tasks.set(sessionID, prompt.text)
    const assignment = assignments.of(sessionID)
    if (assignment?.isDirect) assignment.isOver = true
  })
  await ctx.session.hook("compaction", async (request) => void (await shape(request)))
  await ctx.session.hook("context", async (request) => {
    const assignment = await shape(request)
    if (!assignment) return
    const { steps } = assignment.scene.settings
    if (!assignment.isClosed && ++assignment.steps > steps)
      assignment.cutShort = `was stopped after ${steps} steps. Ask for less, or raise the setting "steps"`
    if (!assignment.isClosed && !assignment.cutShort) return
    deliver(assignment)
    await ctx.session.interrupt({ sessionID: request.sessionID })
  })

  await onIdle(ctx, async (sessionID) => {
    const assignment = assignments.of(sessionID)
    if (!assignment) return
    const closing = assignment.specialist.own?.find(({ closes }) => closes)
    if (!closing || assignment.isClosed || assignment.wasReminded) return deliver(assignment)
    assignment.wasReminded = true
    await ctx.session.synthetic({ sessionID, text: `Now call ${closing.name}.`, description: "Asking for the result" })
  })

  await ctx.tool.hook("execute.before", async ({ sessionID, tool, input }) => {
    const assignment = assignments.of(sessionID)
    if (!assignment || assignment.isDirect) return
    const subject = Object.values(input ?? {}).find((value) => typeof value === "string") ?? ""
    await assignment.scene.say(headline(`${assignment.specialist.name}: ${tool} ${subject}`, 100))
  })

  await ctx.tool.hook("execute.after", async (call) => {
    const { sessionID } = call
    const assignment = assignments.of(sessionID)
    if (!assignment) return
    const result = call.status === "completed" ? textIn(call.result) : call.error.message
    if (call.tool === "shell" && call.status === "completed")
      assignment.specialist.ran?.(assignment.state, (call.input as { command: string }).command, result)
    assignment.repetition.add(call.tool, call.input, result)
    if (!assignment.repetition.isCaught()) return
    if (assignment.wasWarned) assignment.cutShort = "kept repeating itself, so luff ended its turn"
    else await ctx.session.synthetic({ sessionID, text: REPETITION_WARNING, resume: false })
    assignment.wasWarned = true
  })
}

function toolsOf({ tools, own = [] }: Specialist): string[] {
  // OpenCode gives some models `patch` in place of `edit` and `write`.
  const patch = tools.includes("edit") || tools.includes("write") ? ["patch"] : []
  return [...tools, ...patch, ...own.map(({ name }) => name), OBS_RECALL]
}
