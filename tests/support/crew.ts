import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, expect } from "vitest"
import { runSlash } from "../../src/cli/commands/slash.ts"
import { settingsSchema } from "../../src/config/schema.ts"
import { slashIn } from "../../src/crew/words.ts"
import { opencodeBinary, ripgrepFolder } from "../../src/hosts/opencode/binaries.ts"
import { opencodeConfig } from "../../src/hosts/opencode/config.ts"
import { LUFF_COMMAND } from "../../src/hosts/opencode/protocol.ts"
import { startServer } from "../../src/hosts/opencode/server.ts"
import shared from "../../src/hosts/opencode/settings.json"
import { runTurn } from "../../src/hosts/opencode/turn.ts"
import { patiently } from "./loop.ts"
import { serveModel } from "./model.ts"
import { BLOG, LUFF, makeProject } from "./project.ts"

/**
 * One project, model and OpenCode for all the tests of a file. `prepare` may change the project before OpenCode starts.
 * `run` gives a slash command, as text or as a `Slash`, as `luff ask` does, or a prompt to an agent, in a new conversation.
 */
export function sharedCrew(files = BLOG, prepare = (_project) => {}) {
  const scripts = {}
  const crew = {
    async run(prompt, replies = {}, { attended = false, away = false, allow = false, agent = "luff" } = {}) {
      const { server, model, project } = crew
      const [asked, said, from] = [[], [], model.requests.length]
      crew.script(replies)
      const place = { directory: project.dir, attended, away }
      const options = {
        ...{ signal: new AbortController().signal, requestMs: 60_000, observe() {}, say: (text) => said.push(text) },
        permit: async (request) => asked.push(request) && allow,
      }
      const converse = async () => {
        await server.attach(place)
        const { id } = await server.client.session.create({ agent, location: { directory: project.dir } })
        return { ...(await runTurn(server.client, id, prompt, options)), sessionID: id }
      }
      const slash = typeof prompt === "string" ? slashIn(prompt) : prompt
      const outcome = await (slash ? runSlash(server, place, slash, options) : converse())
      const requests = model.requests.slice(from)
      return { exit: 0, ...outcome, asked, said, requests, results: requests.at(-1)?.results ?? [] }
    },
    /** Gives one command or several as the TUI does, and expects the conversation to show the words. It says no to a question. */
    async inTui(lines, words) {
      const { client, attach } = crew.server
      const location = { directory: crew.project.dir }
      await attach({ ...location, attended: true })
      const { id: sessionID } = await client.session.create({ location })
      const shown = async () => {
        const [read, unread] = await Promise.all([
          client.session.context({ sessionID }),
          client.session.inbox.list({ sessionID }),
        ])
        return [...read, ...unread.map(({ payload }) => payload)].map(({ description = "" }) => description).join("\n")
      }
      const give = (line) => client.session.command({ sessionID, ...slashIn(line) })
      const [first, ...later] = [lines].flat()
      await give(first)
      const turn = {}
      void Promise.all(later.map(give))
        .then(() => client.session.wait({ sessionID }))
        .then(() => Object.assign(turn, { isOver: true }))
      await patiently(async () => {
        if ((await shown()).includes("Type yes")) turn.answer ??= client.session.prompt({ sessionID, text: "no" })
        expect(turn.isOver).toBe(true)
      })
      expect(await shown()).toMatch(words)
    },
    script(replies) {
      for (const role of Object.keys(scripts)) delete scripts[role]
      Object.assign(scripts, replies)
    },
  }
  beforeAll(async () => {
    const project = makeProject(files, { root: realpathSync(mkdtempSync(join(tmpdir(), "luff-test-"))) })
    const model = await serveModel(scripts)
    Object.assign(crew, { project, model })
    await prepare(project)
    const models = { roles: { luff: { runtime: "server", id: "scripted", url: model.url, context: 32_768 } } }
    const env = {
      ...{ ...project.env, ...shared.environment, PATH: `${project.env.PATH}:${ripgrepFolder()}` },
      OPENCODE_CONFIG_CONTENT: JSON.stringify(opencodeConfig(models, settingsSchema.parse({}), "chat")),
      [LUFF_COMMAND]: JSON.stringify([process.execPath, LUFF, ...model.flags]),
    }
    crew.server = await startServer(opencodeBinary(), env, project.dir)
    await crew.server.attach({ directory: project.dir })
  }, 60_000)
  afterAll(async () => {
    await crew.server?.stop()
    crew.model.close()
    rmSync(crew.project.root, { recursive: true, force: true, maxRetries: 5 })
  })
  return crew
}
