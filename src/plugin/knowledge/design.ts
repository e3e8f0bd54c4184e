import * as z from "zod"
import { designSource, templatesIn, unknownSource } from "../../knowledge/design/reference.ts"
import { isInside } from "../../knowledge/shelf.ts"
import system from "../../prompts/crew/webdev.md"
import { listSome } from "../../system/text.ts"
import { holdsSecret, notSent } from "../../web/research/outgoing.ts"
import { type Command, type Scene, type Specialist, type ToolCall, tool } from "../crew/declare.ts"
import { RESEARCH_OFF } from "../web/permit.ts"
import { outputOf } from "./luff.ts"

const FORCE = /(^|\s)--force(?=\s|$)/

interface Designing {
  /** The user gave `--force`. */
  force?: boolean
  report?: string
  refusal?: string
}

/** `permit` comes before anything goes out, or a file is opened. */
async function makeDesign(
  scene: Scene,
  text: string,
  force: boolean,
  permit?: (source: { url: string } | { html: string }) => Promise<void>,
): Promise<string> {
  const { root, settings, site, signal } = scene
  const source = designSource(text, site.place.directory, root, settings.designDir)
  if (!source) throw unknownSource(text, root, settings.designDir)
  const flags = [...(force ? ["--force"] : []), ...settings.privateHosts.map((host) => `--allow-host=${host}`)]
  if ("template" in source) return outputOf(["design", ...flags, "--", source.template], root, signal)
  await permit?.(source)
  const page = "url" in source ? source.url : source.html
  await scene.say(`Measuring ${page} in a browser`)
  return outputOf(["design", ...flags, "--", page], root, signal)
}

/** A model may choose only what the user gave or confirms. */
async function permitModel(call: ToolCall<Designing>, source: { url: string } | { html: string }): Promise<void> {
  const { ctx, root, settings, site, web, sessionID, confirm } = call
  if (settings.research === "off") throw new Error(RESEARCH_OFF)
  if ("html" in source) {
    // A model may have written it, and its page can load from any address.
    if (isInside(root, source.html) && (await confirm(`Open ${source.html} in a browser, with the web?`))) return
    throw new Error(`The user has not allowed that. They can give: /design ${source.html}`)
  }
  const { url } = source
  if (web.inquiry(sessionID).originOf(url) !== "user") {
    if (holdsSecret(url, await site.secrets())) throw new Error(notSent("it holds one of the project's secrets"))
    if (!(await confirm(`Open ${url} in a browser, to take its styles?`)))
      throw new Error(`The user has not allowed that page. They can give: /design ${url}`)
  }
  await ctx.permission.assert({ sessionID, action: "webfetch", resources: [url] })
}

export const webdev: Specialist<Designing> = {
  name: "webdev",
  description: "Turns a reference page or a template into a DESIGN.md with light and dark themes",
  routed: "DESIGN.md from a site's look",
  system,
  tools: [],
  own: [
    tool({
      name: "list_designs",
      description: "List the user's design templates.",
      input: z.object({}),
      execute: (_, { root, settings }) =>
        listSome([...templatesIn(root, settings.designDir).keys()], 200) || "There are none.",
    }),
    tool({
      name: "design",
      description: "Write DESIGN.md from a page's URL or a template's name. This ends your turn.",
      input: z.object({ source: z.string() }),
      closes: true,
      async execute({ source }, call: ToolCall<Designing>) {
        const { state } = call
        try {
          state.report = await makeDesign(call, source.trim(), Boolean(state.force), (page) => permitModel(call, page))
          return state.report
        } catch (error) {
          state.refusal = error instanceof Error ? error.message : undefined
          throw error
        }
      },
    }),
  ],
  writes: [],
  bare: true,
  start: () => ({}),
  report: ({ report, refusal }) => ({
    text: report ?? `No design was written. ${refusal ?? "Name a page or a template: /design URL-OR-NAME"}`,
    exit: report ? 0 : 1,
  }),
}

function sourceIn(text: string): string {
  return text
    .replace(FORCE, "")
    .trim()
    .replace(/^"([^"]*)"$/, "$1")
}

export const designCommand: Command = {
  name: "design",
  description: "Write DESIGN.md from a page's real styles, or a template: /design URL-FILE-OR-NAME [--force]",
  noModel: (text) => !/\s/.test(sourceIn(text)),
  async run(call) {
    const text = sourceIn(call.text)
    const isProse =
      /\s/.test(text) &&
      (/^\w+:\/\//.test(text) || !designSource(text, call.site.place.directory, call.root, call.settings.designDir))
    const force = FORCE.test(call.text)
    // Only a wish in words needs a model.
    return isProse ? call.ask(webdev, text, { force }) : makeDesign(call, text, force)
  },
}
