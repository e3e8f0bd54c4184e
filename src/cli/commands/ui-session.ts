import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { findRepository } from "../../git/repository.ts"
import { findBrowser } from "../../knowledge/browser/launch.ts"
import { refuseModelsShell } from "../../knowledge/outside.ts"
import { reachApp } from "../../knowledge/ui/app.ts"
import type { App, Reply } from "../../knowledge/ui/record.ts"
import { UiSession } from "../../knowledge/ui/session.ts"
import { messageOf } from "../../system/errors.ts"
import { xdgPath } from "../../system/paths.ts"
import { logRequest } from "../../web/research/consent.ts"
import type { Status } from "../flags.ts"

/** The browser behind `/test-ui`. It reads an `Action` and writes a `Reply` on each line, and ends when its input closes. */
export async function uiSession(given = ""): Status {
  const reply = (value: Reply): void => console.log(JSON.stringify(value))
  const ending = new AbortController()
  let session: UiSession | undefined
  const input = createInterface({ input: process.stdin }).on("close", () => {
    ending.abort()
    void session?.close()
  })
  const lines = input[Symbol.asyncIterator]()
  try {
    refuseModelsShell("/test-ui")
    findBrowser()
    const app: App = JSON.parse(given)
    const repository = await findRepository(process.cwd())
    const name = `${new Date().toISOString().replace(/[-:]|\..*/g, "")}-${randomUUID().slice(0, 4)}`
    await reachApp(app, process.cwd(), ending.signal)
    session = await UiSession.open(app, {
      root: repository?.root ?? process.cwd(),
      folder: repository ? join(repository.commonDir, "luff", "ui", name) : xdgPath("state", "ui", name),
      onHost: ({ origin }) => logRequest(repository, { by: "test-ui", url: origin }),
    })
    reply({ view: await session.view(), record: session.record })
    for await (const line of lines) {
      await session.act(JSON.parse(line))
      reply({ view: await session.view(), record: session.record })
    }
    return 0
  } catch (error) {
    reply({ error: messageOf(error) })
    return 1
  } finally {
    input.close()
    process.stdin.destroy()
    await session?.close()
  }
}
