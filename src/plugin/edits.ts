import { basename } from "node:path"
import type { Context } from "@opencode/plugin/promise/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import { ownershipRefusal, refuseLostTests } from "../hosts/edit-rules.ts"
import { scanSlop } from "../proof/slop.ts"
import { withNote } from "./results.ts"
import type { Site } from "./site.ts"

export const EDIT_TOOLS = ["edit", "write", "patch"]

interface EditedFile {
  file: string
  patch?: string
}

export async function protectTests(ctx: Context, { place }: Site): Promise<void> {
  await ctx.permission.hook("evaluate", (request) => {
    const message = request.action === "edit" && request.effect !== "deny" && ownershipRefusal(place, request.resources)
    if (message) Object.assign(request, { effect: "deny", message })
  })
  await ctx.tool.hook("execute.before", async ({ tool, input }) => {
    const { path, content } = input as { path?: unknown; content?: unknown }
    if (tool === "write" && typeof path === "string" && typeof content === "string")
      await refuseLostTests(place, path, content)
  })
}

/** Adds to the result of a builder's edit what it should know at once: slop in its lines, and how an install went. */
export async function annotateEdits(
  ctx: Context,
  site: Site,
  install: (sessionID: string, id: string) => Promise<string>,
): Promise<void> {
  const edits = new Map<string, EditedFile[]>()

  // Only the permission request has the patch for every kind of edit.
  await ctx.permission.hook("evaluate", ({ agent, action, source, metadata }) => {
    if (agent === "builder" && action === "edit" && source)
      edits.set(source.id, (metadata?.files as EditedFile[] | undefined) ?? [])
  })

  const noteOn = async (call: ToolContext): Promise<string> => {
    const files = edits.get(call.id) ?? []
    const slop = ((await site.settings()).slopScan ? files : [])
      .flatMap(({ patch = "" }) => scanSlop(patch))
      .map(({ path, line, note }) => `Note, ${path}:${line}: ${note}`)
    const isManifest = files.some(({ file }) => site.place.manifests?.includes(basename(file)))
    return [...slop, isManifest ? await install(call.sessionID, call.id) : ""].filter(Boolean).join("\n")
  }

  // Inside the tool, so that an edit's `then_run` comes after the install.
  await ctx.tool.transform((tools) => {
    for (const name of EDIT_TOOLS) {
      tools.update(name, (tool) => {
        const { execute } = tool
        tool.execute = async (input, call) => {
          try {
            const result = await execute(input, call)
            const note = await noteOn(call)
            return note ? withNote(result, note) : result
          } finally {
            edits.delete(call.id)
          }
        }
      })
    }
  })
}
