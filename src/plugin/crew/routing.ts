import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import * as z from "zod"
import { SPECIALIST_NAMES } from "../../crew/protocol.ts"
import { UsageError } from "../../system/errors.ts"
import { createQueue } from "../../system/queue.ts"
import { clip, printable } from "../../system/text.ts"
import { asData } from "../../web/text/markdown.ts"
import { notify } from "../economy/notices.ts"
import type { Holds } from "../holds.ts"
import { PRIMARY } from "../primary.ts"
import type { Assignments } from "./assignments.ts"
import { isBundled, perform } from "./commands.ts"
import type { Command, Outcome, Scene } from "./declare.ts"
import type { OpenScene } from "./scenes.ts"

const DELEGATE = "delegate"
const MAX_RESULT_CHARS = 6000

export function consultCommand(assignments: Assignments): Command {
  const names = assignments.listed.map(({ name }) => name)
  return {
    name: "consult",
    description: "Give one task to a specialist: /consult debugger the tests hang",
    async run(call) {
      const [, name = "", task] = /^@?(\S+)\s+(.+)$/s.exec(call.text) ?? []
      const isAgent = (await call.ctx.agent.list()).data.some(({ id }) => id === name.toLowerCase())
      if (task && isAgent && SPECIALIST_NAMES.includes(name.toLowerCase()))
        return assignments.consult(call, name.toLowerCase(), task)
      if (names.length === 0) throw new UsageError('The setting "agents" is false, so there are no specialists.')
      throw new UsageError(`Name a specialist and its task: /consult NAME TASK. They are: ${names.join(", ")}.`)
    },
  }
}

/** The primary agent's one tool for all specialists and workflows. What it offers is fixed when OpenCode starts. */
export async function addRouting(
  ctx: Context,
  commands: Command[],
  assignments: Assignments,
  openScene: OpenScene,
  holds: Holds,
): Promise<void> {
  const routes = [...assignments.listed, ...commands].filter(({ routed }) => routed)
  if (routes.length === 0) return
  const names = routes.map(({ name }) => name)
  const hints = routes.map(({ name, routed }) => `${name}: ${routed}`)
  const description = [
    "When a request fits one of these, hand it over. They see only task, so put all they need in it. to:",
    ...hints,
  ].join("\n")
  // The calls of one reply start together, and specialists share the checkout and the machine.
  const queues = new Map<string, ReturnType<typeof createQueue>>()

  const route = async (scene: Scene, to: string, task: string, agent: string): Promise<Outcome> => {
    const target = routes.find(({ name }) => name === to.toLowerCase().replace(/^[/@]/, ""))
    if (!target) throw new Error(`"to" must be one of: ${names.join(", ")}.`)
    const { readOnly = false } = ("system" in target ? await assignments.bundled(target.name) : target) ?? {}
    if (agent !== PRIMARY && !readOnly)
      throw new Error(`${target.name} may change files, so not in this mode. Tell the user.`)
    if ("system" in target) {
      if (!task.trim()) throw new Error("Give the whole task in task.")
      return assignments.consult(scene, target.name, task)
    }
    if (!(await isBundled(ctx, target))) throw new Error(`/${target.name} is the user's own. Ask them to give it.`)
    return perform(target, assignments, scene, { text: task.trim(), by: "model" })
  }

  await ctx.tool.transform((tools) =>
    tools.add({
      ...{ name: DELEGATE, description, options: { codemode: false } },
      input: z.object({ to: z.string(), task: z.string().default("") }),
      async execute({ to, task }, { sessionID, agent, signal }) {
        if ((await ctx.session.get({ sessionID })).parentID) throw new Error("Only the primary agent hands work over.")
        const queue = queues.get(sessionID) ?? createQueue()
        queues.set(sessionID, queue)
        const scene = await openScene(sessionID, signal, (text) => notify(ctx, sessionID, text))
        const stopped = (): void => holds.rest(sessionID)
        signal.addEventListener("abort", stopped)
        const { text, fromWeb } = await queue(() => route(scene, to, task, agent)).finally(() =>
          signal.removeEventListener("abort", stopped),
        )
        // The user reads the checked report itself, and not only what the model makes of it.
        await scene.say(text)
        const shown = clip(printable(text), MAX_RESULT_CHARS)
        return { content: `${fromWeb ? asData(shown) : shown}\nThe user has been shown this. Do not repeat it.` }
      },
    }),
  )

  // Plan mode keeps the same tools, so that the server keeps its cache.
  const offer = ({ agent, tools }: SessionContext): void => {
    if (agent !== PRIMARY && agent !== "plan") delete tools[DELEGATE]
    const properties = { to: { type: "string", enum: names }, task: { type: "string" } }
    if (tools[DELEGATE])
      tools[DELEGATE] = { description, input: { type: "object", properties, required: ["to", "task"] } }
  }
  await ctx.session.hook("context", offer)
  await ctx.session.hook("compaction", offer)
}
