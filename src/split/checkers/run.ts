import { readFileSync, realpathSync, statSync } from "node:fs"
import { join } from "node:path"
import type * as z from "zod"
import { hasCode, LuffError } from "../../system/errors.ts"
import { supervise } from "../../system/process.ts"
import { clip, shellQuote } from "../../system/text.ts"
import type { Contract } from "../contract.ts"

export interface CheckPlace {
  /** A throwaway checkout. */
  directory: string
  /** The sandbox's launcher. */
  shell?: string
  signal: AbortSignal
}

/** A contract, with the text of its file. */
export type Module = Contract & { source: string }

export interface Fault {
  file: string
  line?: number
  text: string
}

const TIMEOUT_MS = 180_000
const MAX_MODULE_BYTES = 2 * 1024 * 1024

/** luff reads and writes beside the file from outside the sandbox, so no link may lead to it. */
export function readModule(directory: string, file: string): { source: string } | { fault: string } {
  const path = join(realpathSync(directory), file)
  try {
    const stats = statSync(path)
    if (realpathSync(path) !== path || !stats.isFile())
      return { fault: "must be an ordinary file, with no link on its path." }
    if (stats.size > MAX_MODULE_BYTES) return { fault: "is over 2 MiB, too large to check against its contract." }
    return {
      source: readFileSync(path, "utf8")
        .replace(/^\ufeff/, "")
        .replace(/\r\n?/g, "\n"),
    }
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR", "ELOOP"))
      return { fault: "does not exist. The contract is to be implemented there." }
    throw error
  }
}

/** Runs a checker with luff's own Node, and returns the JSON object that it prints. */
export async function runChecker<Report>(
  name: string,
  args: string[],
  report: z.ZodType<Report>,
  { directory, shell = "/bin/sh", signal }: CheckPlace,
): Promise<Report> {
  // A project's NODE_OPTIONS could load its code into the checker. Pyright's messages are read, so they must be in English.
  const command = `unset NODE_OPTIONS VSCODE_NLS_CONFIG; export LC_ALL=C; exec ${[process.execPath, ...args].map(shellQuote).join(" ")}`
  const { exit, output, timedOut } = await supervise([shell, "-c", command], {
    cwd: directory,
    timeoutMs: TIMEOUT_MS,
    signal,
  })
  try {
    // A dev shell may print a greeting first.
    return report.parse(JSON.parse(output.slice(output.search(/^\{\n/m), output.lastIndexOf("\n}") + 2)))
  } catch {
    const how = timedOut ? `took over ${TIMEOUT_MS / 1000} s` : `exited with ${exit}`
    throw new LuffError(
      `Contracts cannot be checked: ${name} ${how} and gave no report. If its files are missing, install luff again.\n${clip(output.trim(), 1500)}`,
    )
  }
}

/** A checker's explanation, which may nest deeply, on one line. */
export function brief(message: string): string {
  const lines = message.split("\n").map((line) => line.trim().replace(/\.?$/, "."))
  return clip((lines.length > 3 ? [...lines.slice(0, 2), lines.at(-1)] : lines).join(" "), 500).replaceAll("\n", " ")
}
