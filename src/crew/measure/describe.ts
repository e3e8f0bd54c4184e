import { indent } from "../../system/text.ts"
import type { Measurement, Timed } from "./measure.ts"

const SPEED_CLAIM =
  /\b(faster|fastest|quicker|slower|slowest|speed(s|ed)?[ -]?ups?|sped|twice|halved)\b|\d\s*(%|x\b|×|[mµun]?s\b|sec|milli|micro|min|times\b|percent|-?fold)/i

export function describeMeasurement({ load, results }: Measurement): string {
  const time = (ms: number): string => (ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`)
  const rows = results.map(
    (each) => `${each.label}\n  median ${time(each.median)}, p95 ${time(each.p95)}${verdictOn(each)}`,
  )
  const rounds = results[0]?.times.length
  return [`Measured by luff: ${rounds} rounds after a warm-up, on a machine ${load}% busy.`, ...rows].join("\n")
}

function verdictOn({ comparison, sameOutput }: Timed): string {
  if (!comparison) return ""
  const { verdict, ratio, p } = comparison
  const chance = p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`
  const told = verdict === "same" ? "no real difference" : `${Math.max(ratio, 1 / ratio).toFixed(2)} times ${verdict}`
  return `: ${told} (${chance})${sameOutput === false ? ", and its output differs" : ""}`
}

/** A model's account, less each sentence that gives a time or says what is faster. Those come from the tool alone. */
export function accountOf(agent: string, words: string): string {
  const lines = words.split("\n").map((line) =>
    line
      .split(/(?<=[.!?])\s+/)
      .filter((sentence) => !SPEED_CLAIM.test(sentence))
      .join(" "),
  )
  const kept = lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim()
  return kept && `The ${agent}'s own account, which measures nothing:\n${indent(kept)}`
}
