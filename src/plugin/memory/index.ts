import type { Context } from "@opencode/plugin/promise/plugin"
import type { SessionContext } from "@opencode/plugin/promise/session"
import { memoryWords } from "../../crew/words.ts"
import type { ProjectMemory } from "../../memory/project.ts"
import { OB1_KEY } from "../../system/environment.ts"
import { runLuff, wordsOf } from "../cli.ts"
import { notify } from "../economy/notices.ts"
import { onIdle } from "../idle.ts"
import type { Site } from "../site.ts"
import { Capture, sendAlone } from "./capture.ts"
import { Desk, orNothing } from "./desk.ts"
import { carryOver, remind } from "./recall.ts"
import { addMemoryTool, LEAN_TOOL, MEMORY_TOOL } from "./tool.ts"

export async function addMemory(ctx: Context, site: Site): Promise<void> {
  await ctx.session.hook("generate", sendAlone)
  await ctx.shell.hook("create.before", (command) => {
    command.env = { ...command.env, [OB1_KEY]: undefined }
  })
  // In a run, the engine recalls and captures, whichever program the roles work in.
  if (site.hasWorkers) return
  await serveConversations(new Desk(ctx, site))
  await addMemoryCommands(ctx, site)
}

async function serveConversations(desk: Desk): Promise<void> {
  const { ctx } = desk
  const capture = new Capture(desk)

  /** The tool is there even while the store is empty, since one that came later would change the prompt's prefix. */
  const prepare = async (request: SessionContext): Promise<ProjectMemory | undefined> => {
    const { sessionID, tools } = request
    const memory = await orNothing(desk.meet(request).then(() => desk.memoryFor(sessionID)))
    if (memory && tools[MEMORY_TOOL]) tools[MEMORY_TOOL] = LEAN_TOOL
    else delete tools[MEMORY_TOOL]
    return memory
  }
  const beforeRequest = async (request: SessionContext): Promise<void> => {
    const memory = await prepare(request)
    if (!memory) return
    await remind(desk, memory, request)
    await capture.step(request.sessionID)
  }
  const beforeCompaction = async (request: SessionContext): Promise<void> => {
    const memory = await prepare(request)
    if (!memory) return
    await capture.post(request.sessionID)
    carryOver(memory, request.sessionID)
  }

  await ctx.session.hook("context", (request) => orNothing(beforeRequest(request)))
  await ctx.session.hook("compaction", (request) => orNothing(beforeCompaction(request)))
  await onIdle(ctx, (sessionID) => orNothing(capture.finish(sessionID)))
  await addMemoryTool(desk)
}

async function addMemoryCommands(ctx: Context, site: Site): Promise<void> {
  const run = async (sessionID: string, words: string[]): Promise<void> => {
    const printed = await runLuff(["memory", ...words], site.place.directory)
    // No model reads it, since some of it has not been reviewed.
    await notify(ctx, sessionID, printed.replaceAll("luff memory ", "/memory "))
  }
  await ctx.command.transform((commands) => {
    commands.add({
      name: "memory",
      description: "add TEXT, search QUERY, list, review, or forget ID",
      execute({ sessionID, prompt }) {
        return run(sessionID, memoryWords(prompt.text))
      },
    })
    commands.add({
      name: "retro",
      description: "Turn past runs' failed attempts and your corrections into lessons to review",
      execute: ({ sessionID, prompt }) => run(sessionID, ["retro", ...wordsOf(prompt.text)]),
    })
  })
}
