export interface Spread {
  median: number
  p95: number
}

export interface Comparison {
  /** The median, over the rounds, of the second's time divided by the first's. */
  ratio: number
  /** How often chance alone gives so one-sided a result. */
  p: number
  verdict: "faster" | "slower" | "same"
}

export const SIGNIFICANCE = 0.01
/** Below this, where a program lies in memory or on disk can decide. */
export const LEAST_EFFECT = 0.03

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  const [below = Number.NaN, above = Number.NaN] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]]
  return (below + above) / 2
}

/** p95 is by nearest rank, so it is a time that was seen. */
export function spreadOf(times: number[]): Spread {
  const p95 = times.toSorted((a, b) => a - b)[Math.ceil(times.length * 0.95) - 1] ?? Number.NaN
  return { median: median(times), p95 }
}

/** Compares times round by round, so that a drift in the machine's speed cancels out. */
export function compare(first: number[], second: number[], comparisons = 1): Comparison {
  const logs = first.map((time, round) => Math.log((second[round] ?? time) / time))
  const [ratio, p] = [Math.exp(median(logs)), signedRankTest(logs)]
  const isReal = p <= SIGNIFICANCE / comparisons && Math.abs(Math.log(ratio)) >= Math.log(1 + LEAST_EFFECT)
  return { ratio, p, verdict: !isReal ? "same" : ratio < 1 ? "faster" : "slower" }
}

/** Wilcoxon's signed-rank test, two-sided and exact. It assumes no bell curve, and one slow run cannot swing it. */
export function signedRankTest(differences: number[]): number {
  const signed = differences.filter((difference) => difference !== 0)
  const sizes = signed.map(Math.abs).sort((a, b) => a - b)
  // Doubled, so that the mean rank of a tie is whole.
  const rankOf = (difference: number): number =>
    sizes.indexOf(Math.abs(difference)) + sizes.lastIndexOf(Math.abs(difference)) + 2
  const total = signed.length * (signed.length + 1)
  const positive = signed.reduce((sum, each) => sum + (each > 0 ? rankOf(each) : 0), 0)
  // The chance of each sum up to the one seen, if every sign were a coin's toss.
  let chances = Array.from({ length: Math.min(positive, total - positive) + 1 }, (_, sum): number => (sum ? 0 : 1))
  for (const rank of signed.map(rankOf))
    chances = chances.map((chance, sum, before) => (chance + (before[sum - rank] ?? 0)) / 2)
  return Math.min(1, 2 * chances.reduce((sum, chance) => sum + chance, 0))
}
