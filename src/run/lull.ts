import type { Run } from "./store.ts"

/** A shorter wait is not worth a builder's turn, which would keep the auditor waiting and may be thrown away. */
const LULL_MS = 1000

export interface Lull {
  /** One of luff's own commands has been running for a while. */
  isOn(): boolean
  close(): void
}

export function watchForLull(run: Run, onBegin: () => void): Lull {
  let isOn = false
  let timer: NodeJS.Timeout | undefined
  const begin = (): void => {
    isOn = true
    onBegin()
  }
  const unwatch = run.watch((entry) => {
    const isCommand = entry.type === "step" && (entry.step === "check" || entry.step === "setup")
    if (!isCommand && entry.type !== "evidence") return
    clearTimeout(timer)
    isOn = false
    if (isCommand) timer = setTimeout(begin, LULL_MS)
  })
  return {
    isOn: () => isOn,
    close() {
      clearTimeout(timer)
      unwatch()
    },
  }
}
