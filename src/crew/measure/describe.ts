import { indent } from "../../system/text.ts"
import type { Measurement, Timed } from "./measure.ts"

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

/** Only for a model that has left nothing to measure. Beside a measurement, its claims could pass for luff's. */
export function accountOf(words: string): string {
  return words.trim() && `The model's words, unchecked:\n${indent(words.trim())}`
}
