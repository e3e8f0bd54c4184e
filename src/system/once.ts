/** Begins a job at the first call. Every call gets its outcome. */
export function memoised<T>(job: () => Promise<T>): () => Promise<T> {
  let outcome: Promise<T> | undefined
  return () => {
    outcome ??= job()
    return outcome
  }
}
