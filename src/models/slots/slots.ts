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
const listeners = new Set<(line: Ticket[]) => void>()

/** Waits in the line that all of the user's luff processes share. A ticket is void once its process has ended. */
export async function takeSlot(wants: Capacity[], { signal, onWait, ...who }: SlotRequest): Promise<Slot> {
  signal.throwIfAborted()
  const ticket: Ticket = { id: randomUUID(), ...thisProcess(), ...who, wants }
  const isMine = ({ id }: Ticket): boolean => id === ticket.id
  // It joins again if somebody has removed the file.
  const enter = (): Promise<void> => changeLine((line) => (line.some(isMine) ? line : [...line, ticket]))
  const release = (): Promise<void> =>
    changeLine((line) => line.filter((each) => !isMine(each))).catch(() => void setTimeout(release, 1000).unref())
  let leave = (): void => {}
  try {
    const server = await new Promise<string>((resolve, reject) => {
      const listener = (line: Ticket[]): void => {
        const holds = line.find(isMine)?.holds
        const rival = rivalOf(ticket, line)
        if (holds) resolve(holds)
        else if (rival) {
          onWait?.(`Waiting for the model at ${rival.holds}, which ${rival.owner} (process ${rival.pid}) is using.`)
          onWait = undefined
        }
      }
      let looking = enter().catch(reject)
      const poll = setInterval(() => {
        looking = looking.then(enter).catch(reject)
      }, POLL_MS)
      const abort = (): void => void looking.then(() => reject(signal.reason))
      listeners.add(listener)
      signal.addEventListener("abort", abort)
      leave = () => {
        clearInterval(poll)
        listeners.delete(listener)
        signal.removeEventListener("abort", abort)
      }
    }).finally(() => leave())
    signal.throwIfAborted()
    return { server, release }
  } catch (error) {
    await release()
    throw error
  }
}

/** Changes are made in the order asked for, also when another process has the lock. */
const inOrder = createQueue()

async function changeLine(change: (line: Ticket[]) => Ticket[]): Promise<void> {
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
    return after
  }
  const line = await inOrder(() => withLock(folder, rewrite)).catch((error: unknown) => {
    throw new LuffError(
      `Cannot queue for the model (${messageOf(error)}). Make ${folder} writable, or set XDG_STATE_HOME.`,
    )
  })
  for (const listener of listeners) listener(line)
}

function readLine(file: string): Ticket[] {
  try {
    return JSON.parse(readFileSync(file, "utf8"))
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, "ENOENT")) return []
    throw error
  }
}
