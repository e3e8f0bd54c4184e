import type { Context } from "@opencode/plugin/tui/context"
import { jsx } from "@opentui/solid/jsx-runtime"
import { Index, Show } from "solid-js"
import type { Row } from "../../report/glance.ts"
import type { Tone } from "../../report/words.ts"

/** Draws rows, and nothing at all while there are none. Solid follows a property only if it is a getter. */
export function drawRows(ctx: Context, rows: () => Row[], layout: object = {}): unknown {
  const line = (row: () => Row): unknown =>
    jsx("text", {
      wrapMode: "none",
      get fg() {
        return colourOf(ctx, row().tone)
      },
      // An empty text has no height.
      children: () => row().text || " ",
    })
  const lines = (): unknown =>
    jsx(Index<Row>, {
      get each() {
        return rows()
      },
      children: line,
    })
  return jsx(Show, {
    get when() {
      return rows().length > 0
    },
    get children() {
      return jsx("box", { overflow: "hidden", ...layout, children: lines() })
    },
  })
}

function colourOf({ theme: { text } }: Context, tone: Tone): unknown {
  if (tone === "plain" || tone === "muted") return tone === "plain" ? text.base : text.muted
  return text.feedback[{ good: "success", bad: "error", warn: "warning", busy: "info" }[tone]].base
}
