import { join } from "node:path"
import { UsageError } from "../../system/errors.ts"
import { writeLauncher } from "./launcher.ts"
import type { Purpose, SandboxOptions } from "./options.ts"
import { parseService, SERVICE_FORMS, type Service } from "./services.ts"
import { Spaces } from "./space.ts"
import { openView } from "./view.ts"

export type { Purpose, SandboxOptions } from "./options.ts"
export { probeSandbox, type SandboxSupport } from "./support.ts"

export interface Sandbox {
  /** Writes and returns the launcher for a worktree that exists. Run it as `LAUNCHER -c COMMAND` in that worktree. */
  launcher(worktree: string, purpose: Purpose): string
  /** A folder outside the worktree, writable inside under the same path and private to it. Test reports go here. */
  scratch(worktree: string): string
  /** The folder that is the home of a worktree's commands. */
  home(worktree: string): string
  /** Empties a worktree's scratch, temp, home and own caches, so that no earlier command helps a later one. */
  wipe(worktree: string): void
  close(): Promise<void>
}

export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { support, folder, devShell } = options
  const services = options.services.map(requireService)
  const view = support.available ? await openView(options, services, support.limits) : undefined
  const spaces = new Spaces(join(folder, "spaces"), view?.links ?? {})
  return {
    launcher(worktree, purpose) {
      const space = spaces.of(worktree)
      return writeLauncher(join(space.root, purpose), devShell, view?.confine(worktree, space, purpose))
    },
    scratch: (worktree) => spaces.of(worktree).scratch,
    home: (worktree) => spaces.of(worktree).home,
    wipe: (worktree) => spaces.wipe(worktree),
    async close() {
      await view?.close()
      await spaces.removeAll()
    },
  }
}

function requireService(text: string): Service {
  const service = parseService(text)
  if (service) return service
  throw new UsageError(`"${text}" is not a service that the sandbox can open. ${SERVICE_FORMS}`)
}
