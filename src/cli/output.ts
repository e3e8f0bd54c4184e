import { styleText } from "node:util"
import type { Tone } from "../report/words.ts"
import { printable, printableJson } from "../system/text.ts"
import type { Flags } from "./flags.ts"

const COLOURS = { good: "green", bad: "red", warn: "yellow", busy: "cyan", muted: "dim" } as const

const TONES: Record<string, Tone> = {
  ...{ verified: "good", applied: "good", ok: "good", failed: "bad", blocked: "bad", problem: "bad" },
  ...{ unproved: "warn", paused: "warn", interrupted: "warn", note: "warn" },
}

/** A command's result. Model and repository text in it stays text. */
export function print(flags: Flags, value: unknown, text: () => string): void {
  if (flags.json) console.log(printableJson(JSON.stringify(value, null, 2)))
  else console.log(colourStates(printable(text())))
}

function colourStates(text: string): string {
  return text.replace(/(?<=^ {0,2}|^Run \S+: )[a-z]+(?= {2}|$| in )/gm, (word) =>
    paint(Object.hasOwn(TONES, word) ? TONES[word] : undefined, word, process.stdout),
  )
}

export function paint(tone: Tone | undefined, text: string, stream: NodeJS.WriteStream): string {
  const isPlain = !tone || tone === "plain" || !stream.isTTY || !stream.hasColors()
  return isPlain ? text : styleText(COLOURS[tone], text, { validateStream: false })
}

export function warn(message: string): void {
  console.error(printable(message))
}
