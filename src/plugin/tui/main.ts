import { existsSync } from "node:fs"
import { join } from "node:path"
import type { Context, ToastVariant } from "@opencode/plugin/tui/context"
import type { Definition } from "@opencode/plugin/tui/plugin"
import { createSignal, onCleanup } from "solid-js"
import { findRepository } from "../../git/repository.ts"
import { LUFF_RPC, PLUGIN_ID } from "../../hosts/opencode/protocol.ts"
import { glance, type Row, summary } from "../../report/glance.ts"
import { Lookout } from "../../report/lookout.ts"
import { lookOf, type Tone } from "../../report/words.ts"
import { printable } from "../../system/text.ts"
import { drawRows } from "./view.ts"

const LOOK_MS = 500
const TOAST_MS = 6000

/** The width inside OpenCode's sidebar, and the rows that its own parts take. */
const SIDEBAR = { columns: 37, ownRows: 25, mostRows: 30 }
const OTHER_RUNS = 3

const VARIANTS: Partial<Record<Tone, ToastVariant>> = { good: "success", bad: "error" }

interface Shown {
  sidebar: Row[]
  line: Row[]
}

/** Runs in the TUI's own process, and reads the journals itself. So it shows a run wherever that was started. */
const plugin: Definition = {
  id: PLUGIN_ID,
  setup(ctx) {
    const equals = (a: Shown, b: Shown): boolean => JSON.stringify(a) === JSON.stringify(b)
    const [shown, show] = createSignal<Shown>({ sidebar: [], line: [] }, { equals })
    const [hasSidebar, setHasSidebar] = createSignal(false)
    ctx.ui.slot({
      append: "sidebar.content",
      render() {
        setHasSidebar(true)
        onCleanup(() => setHasSidebar(false))
        return drawRows(ctx, () => shown().sidebar)
      },
    })
    // A narrow terminal has no sidebar, and nor has the first screen.
    const line = (): unknown => drawRows(ctx, () => (hasSidebar() ? [] : shown().line), { paddingLeft: 2 })
    ctx.ui.slot({ append: "session.composer.top", render: line })
    ctx.ui.slot({ prepend: "home.footer", render: line })

    let place: { directory: string; isRoot: boolean; lookout?: Lookout } | undefined
    const look = async (): Promise<void> => {
      const directory = directoryOf(ctx)
      // In a new folder, `git init` comes after the TUI has opened.
      const isRoot = existsSync(join(directory, ".git", "objects"))
      if (place?.directory !== directory || place.isRoot !== isRoot) {
        const next: typeof place = { directory, isRoot }
        place = next
        const repository = await findRepository(directory)
        next.lookout = repository && new Lookout(repository)
      }
      show(lookAround(ctx, place.lookout))
    }
    // Nothing is read until the TUI is up. A fault takes the rows away, since stale ones would mislead.
    const timer = setInterval(() => look().catch(() => show({ sidebar: [], line: [] })), LOOK_MS)
    const stopListening = ctx.client.rpc(LUFF_RPC).events.on("waiting", ({ data }) => {
      const { sessionID, reason } = data as { sessionID: string; reason?: string }
      if (reason) ctx.ui.toast.show({ sessionID, message: printable(reason), variant: "info", duration: TOAST_MS })
    })
    return () => {
      clearInterval(timer)
      stopListening()
    }
  },
}

function directoryOf(ctx: Context): string {
  const route = ctx.ui.router.current()
  const session = route.type === "session" ? ctx.data.session.get(route.sessionID) : undefined
  return (session?.location ?? ctx.location ?? ctx.data.location.default()).directory
}

function lookAround(ctx: Context, lookout: Lookout | undefined): Shown {
  const now = Date.now()
  const { sights: [first, ...others] = [], news = [] } = lookout?.look(now) ?? {}
  for (const { title, message, state } of news)
    ctx.ui.toast.show({ title, message, variant: VARIANTS[lookOf(state).tone] ?? "warning", duration: TOAST_MS })
  if (!first) return { sidebar: [], line: [] }
  const { columns, ownRows, mostRows } = SIDEBAR
  const rest = others.slice(0, OTHER_RUNS).map((sight) => summary(sight, now, columns))
  // The sidebar scrolls, so a low terminal loses nothing.
  const rows = Math.max(mostRows / 2, Math.min(mostRows, ctx.renderer.height - ownRows - rest.length))
  return {
    sidebar: [...glance(first, now, { columns, rows }), ...rest],
    line: [summary(first, now, ctx.renderer.width - 6)],
  }
}

export default plugin
