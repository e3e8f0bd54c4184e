const MAX_VIEW_CHARS = 3000

/** All of a page, or what has changed on it if that is much shorter. The first line is the page's address. */
export function describePage(now: string[], before: string[]): string {
  if (now.join("\n") === before.join("\n")) return "The page is the same."
  const [added, gone] = [without(now, before), without(before, now)]
  const changes = [...gone.map((line) => `Gone: ${line}`), ...added.map((line) => `New: ${line}`)]
  const isShorter = now[0] === before[0] && changes.length > 0 && changes.length < now.length / 2
  return bounded(isShorter ? changes : now)
}

function without(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>()
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1)
  return lines.filter((line) => {
    const left = counts.get(line) ?? 0
    counts.set(line, left - 1)
    return left <= 0
  })
}

function bounded(lines: string[]): string {
  let room = MAX_VIEW_CHARS
  const shown = lines.filter((line) => {
    room -= line.length + 1
    return room > 0
  })
  const rest = lines.length - shown.length
  return [...shown, ...(rest > 0 ? [`(${rest} more lines, which you can still name)`] : [])].join("\n")
}
