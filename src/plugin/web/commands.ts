import { UsageError } from "../../system/errors.ts"
import { addressesIn, addressIn } from "../../web/read/address.ts"
import { renderReport } from "../../web/research/report.ts"
import { noMatch, renderResults } from "../../web/search/deep.ts"
import { probeSearxng } from "../../web/search/searxng.ts"
import { titled, urlsIn } from "../../web/text/markdown.ts"
import { type Command, type CommandCall, type Outcome, outcomeOf } from "../crew/declare.ts"
import type { Desk } from "./desk.ts"
import type { Consult } from "./librarian.ts"
import { RESEARCH_OFF } from "./permit.ts"

const OPTION = /(?<=^|\s)(?:--deep|deep=(true|false)|(?:--page[ =]|page=)(\d+))(?=\s|$)/gi

/** Takes `WORDS --deep` and `query='WORDS' deep=true`. */
export function readArguments(text: string): { query: string; deep: boolean; page: number } {
  const options = [...text.matchAll(OPTION)]
  const words = text.replace(OPTION, "").trim()
  return {
    query: words.replace(/^query=(['"]?)(.*)\1$/is, "$2"),
    deep: options.some(([, deep = "true", page]) => !page && deep.toLowerCase() === "true"),
    page: Number(options.find(([, , page]) => page)?.[2] ?? 1),
  }
}

/** The user has asked, so these need no consent. */
export function webCommands(desk: Desk, consult: Consult): Command[] {
  async function localWeb({ sessionID, text, signal }: CommandCall): Promise<string> {
    const { query, deep, page } = readArguments(text)
    if (!query) throw new UsageError("Say what to look for: /local-web QUERY [--deep], or /local-web URL [--page N]")
    const { web, settings, tokens } = await desk.reach(sessionID, "user")
    const address = addressIn(query)
    if (address) {
      const { url, title, markdown } = await web.read(address)
      const part = await web.part(markdown, page, Math.min(tokens, settings.pageTokens))
      desk.inquiry(sessionID).learn([address, url], "user")
      return `${url}, page ${part.page} of ${part.pages}\n${titled({ title, markdown: part.markdown })}`
    }
    const { results, failed } = await web.search(query, {
      deep,
      signal,
      tokens: Math.min(tokens, settings.searchTokens),
    })
    return renderResults(results, failed) || noMatch(query)
  }

  async function research({ sessionID, text: question, settings, signal, say }: CommandCall): Promise<Outcome> {
    if (!question) throw new UsageError("Say what to find out: /research QUESTION")
    if (settings.research === "off") throw new UsageError(RESEARCH_OFF)
    if (addressesIn(question).length === 0) await probeSearxng(settings.searxngUrl)
    await say(`The librarian is researching: ${question}`)
    const report = await consult(sessionID, question, signal)
    const isEmpty = report.findings.length === 0 && !report.answer
    const hasFailed = report.failure && !report.findings.some(({ status }) => status === "verified")
    return { text: renderReport(report), exit: isEmpty || hasFailed ? 1 : 0 }
  }

  const offered = [
    {
      name: "local-web",
      description: "Search through your SearXNG (--deep reads the top pages), or read a URL",
      noModel: true,
      run: localWeb,
    },
    { name: "research", description: "Have the librarian answer a question, with checked sources", run: research },
  ]
  return offered.map(({ run, ...command }) => ({
    ...command,
    async run(call) {
      const outcome = outcomeOf(await run(call))
      desk.inquiry(call.sessionID).learn(urlsIn(outcome.text), "web")
      return { ...outcome, fromWeb: true }
    },
  }))
}
