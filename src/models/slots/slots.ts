import { randomUUID } from "node:crypto"
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { hasCode, LuffError, messageOf } from "../../system/errors.ts"
import { isAlive, thisProcess } from "../../system/liveness.ts"
import { withLock } from "../../system/lock.ts"
import { xdgPath } from "../../system/paths.ts"
import { createQueue } from "../../system/queue.ts"
import { advance, type Capacity, rivalOf, type Ticket } from "./line.ts"

/** Only news from another process comes this late. */
const POLL_MS = 100
const LINE_FILE = "line.v1.json"

export interface SlotRequest extends Pick<Ticket, "passesRunsAt"> {
  /** Who asks, as others are told of it: "run 12". */
  owner: string
  signal: AbortSignal
  /** Called once, if another process is the cause of a wait. */
  onWait?(message: string): void
}

export interface Slot {
  server: string
  /** Never fails, and may be called again. */
  release(): Promise<void>
}

/** Those who wait in this process, and so hear of a change at once. */
const listeners = new Set<() => void>()

/** Waits in the line that all of the user's luff processes share. A ticket is void once its process has ended. */
export async function takeSlot(wants: Capacity[], { signal, onWait, ...who }: SlotRequest): Promise<Slot> {
  signal.throwIfAborted()
  const ticket: Ticket = { id: randomUUID(), ...thisProcess(), ...who, wants }
  const isMine = ({ id }: Ticket): boolean => id === ticket.id
  const release = async (): Promise<void> => {
    await changeLine((line) => line.filter((each) => !isMine(each))).catch(() => setTimeout(release, 1000).unref())
  }
  let news = Promise.withResolvers<void>()
  const wake = (): void => news.resolve()
  const poll = setInterval(wake, POLL_MS)
  listeners.add(wake)
  signal.addEventListener("abort", wake)
  try {
    // One look at a time: a look that came after the release would put the ticket back for ever.
    for (;;) {
      // It joins again if somebody has removed the file.
      const line = await changeLine((line) => (line.some(isMine) ? line : [...line, ticket]))
      signal.throwIfAborted()
      const server = line.find(isMine)?.holds
      if (server) return { server, release }
      const rival = rivalOf(ticket, line)
      if (rival) {
        onWait?.(`Waiting for the model at ${rival.holds}, which ${rival.owner} (process ${rival.pid}) is using.`)
        onWait = undefined
      }
      await news.promise
      news = Promise.withResolvers()
    }
  } catch (error) {
    await release()
    throw error
  } finally {
    clearInterval(poll)
    listeners.delete(wake)
    signal.removeEventListener("abort", wake)
  }
}

/** Changes are made in the order asked for, also when another process has the lock. */
const inOrder = createQueue()

async function changeLine(change: (line: Ticket[]) => Ticket[]): Promise<Ticket[]> {
  // A home folder may be shared by machines, each with its own processes and its own localhost.
  const folder = xdgPath("state", "slots", hostname())
  const file = join(folder, LINE_FILE)
  const rewrite = (): Ticket[] => {
    const before = readLine(file)
    const after = advance(change(before.filter(isAlive)), Date.now())
    if (JSON.stringify(after) === JSON.stringify(before)) return after
    // No flush: a crash of the machine voids every ticket.
    writeFileSync(`${file}.tmp`, JSON.stringify(after))
    renameSync(`${file}.tmp`, file)
    for (const listener of listeners) listener()
    return after
  }
  return inOrder(() => withLock(folder, rewrite)).catch((error: unknown) => {
    throw new LuffError(
      `Cannot queue for the model (${messageOf(error)}). Make ${folder} writable, or set XDG_STATE_HOME.`,
    )
  })
}

function readLine(file: string): Ticket[] {
  try {
    return JSON.parse(readFileSync(file, "utf8"))
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, "ENOENT")) return []
    throw error
  }
}
