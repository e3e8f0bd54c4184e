import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { basename, dirname, relative } from "node:path"
import * as z from "zod"
import { Git } from "../../git/git.ts"
import { redact } from "../../guard/secrets.ts"
import { PLAN_FILE } from "../../plan/plan.ts"
import { scanSlop } from "../../proof/slop.ts"
import { messageOf } from "../../system/errors.ts"
import { clip } from "../../system/text.ts"
import { refuseLostTests, refuseWithheld } from "../edit-rules.ts"
import { PURPOSES } from "../tool-purposes.ts"
import { runCommand } from "./command-tools.ts"
import { type Bench, MAX_RESULT_CHARS, permitted, type Tool, tool } from "./tool.ts"

const MAX_FILE_BYTES = 16 * 1024 * 1024
const MAX_LINE_CHARS = 2000
const THEN_RUN = "then_run is a shell command to run afterwards."

export const read = tool(
  PURPOSES.read,
  z.object({ path: z.string(), offset: z.number().nullish(), limit: z.number().nullish() }),
  async ({ path, offset, limit }, bench) => {
    const file = permitted(bench, "read", path)
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
      const names = readdirSync(file, { withFileTypes: true }).map(
        (each) => each.name + (each.isDirectory() ? "/" : ""),
      )
      return names.join("\n") || "The folder is empty."
    }
    const bytes = contentOf(file) ?? missing(path)
    if (bytes.includes(0)) throw new Error(`${path} is not a text file.`)
    // Before anything is cut, or half of a secret would pass.
    const text = redact(new TextDecoder().decode(bytes), bench.secrets)
    return text
      ? page(text.replace(/\r?\n$/, "").split(/\r?\n/), offset ?? 1, limit || undefined)
      : "The file is empty."
  },
)

export const edit = tool(
  `${PURPOSES.edit} ${THEN_RUN}`,
  z.object({ path: z.string(), oldString: z.string().min(1), newString: z.string(), then_run: z.string().nullish() }),
  async ({ path, oldString, newString, then_run }, bench) => {
    refuseWithheld([oldString, newString])
    const file = permitted(bench, "edit", path)
    const before = contentOf(file) ?? missing(path)
    // `read` shows no carriage returns, so a model writes none.
    const isCrlf = before.includes("\r\n") && before.includes(withCrlf(oldString))
    const asInFile = (text: string): Buffer => Buffer.from(isCrlf ? withCrlf(text) : text)
    const old = asInFile(oldString)
    const at = before.indexOf(old)
    if (at < 0) throw new Error(`oldString is not in ${path}. Read the file, and copy the text exactly.`)
    if (before.lastIndexOf(old) > at) throw new Error(`oldString occurs more than once in ${path}. Give more of it.`)
    const after = Buffer.concat([before.subarray(0, at), asInFile(newString), before.subarray(at + old.length)])
    return save(bench, file, after, then_run)
  },
)

export const write = tool(
  `${PURPOSES.write} ${THEN_RUN}`,
  z.object({ path: z.string(), content: z.string(), then_run: z.string().nullish() }),
  async ({ path, content, then_run }, bench) => {
    refuseWithheld(content)
    const file = permitted(bench, "edit", path)
    await refuseLostTests(bench.place, path, content)
    return save(bench, file, Buffer.from(content), then_run)
  },
)

/** The engine takes the plan from the call, so no file is written. */
export const writePlan: Tool = {
  ...tool(PURPOSES.writePlan, z.object({ path: z.enum([PLAN_FILE]), content: z.string() }), async () => "Recorded."),
  closes: true,
}

const withCrlf = (text: string): string => text.replace(/\r?\n/g, "\r\n")

/** Opening a pipe or a device would never end. */
function contentOf(file: string): Buffer | undefined {
  const stats = statSync(file, { throwIfNoEntry: false })
  if (stats && !stats.isFile()) throw new Error(`${file} is not a regular file.`)
  if (stats && stats.size > MAX_FILE_BYTES) throw new Error(`${file} has ${stats.size} bytes, which is too large.`)
  return stats && readFileSync(file)
}

function missing(path: string): never {
  throw new Error(`There is no file ${path}. Read its folder to see what is there.`)
}

function page(lines: string[], offset: number, limit = lines.length): string {
  const first = Math.max(1, Math.floor(offset))
  if (first > lines.length) throw new Error(`The file has only ${lines.length} lines.`)
  const shown: string[] = []
  let room = MAX_RESULT_CHARS - 100
  for (const line of lines.slice(first - 1, first - 1 + Math.max(1, limit))) {
    const numbered = `${first + shown.length}: ${clip(line, MAX_LINE_CHARS)}`
    room -= numbered.length + 1
    if (room < 0) break
    shown.push(numbered)
  }
  const next = first + shown.length
  if (next <= lines.length) shown.push(`[The file has ${lines.length} lines. Go on with offset ${next}.]`)
  return shown.join("\n")
}

/** Writes a file, and says what the builder should know at once: slop in its lines, and how an install or command went. */
async function save(bench: Bench, file: string, content: Buffer, command?: string | null): Promise<string> {
  const { directory, manifests } = bench.place
  const path = relative(directory, file)
  const before = contentOf(file)?.toString() ?? ""
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, content)
  const compare = ["diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--dst-prefix=b/"]
  const patch = (await new Git(directory).attempt([...compare, "--", "-", path], { input: before })).stdout
  const slop = bench.place.slopScan === false ? [] : scanSlop(patch)
  const notes = [`Saved ${path}.`, ...slop.map(({ line, note }) => `Note, ${path}:${line}: ${note}`)]
  if (manifests?.includes(basename(file))) notes.push((await bench.afterEdit?.()) ?? "")
  if (command) notes.push(await runCommand(bench, command).catch((error) => `Not run: ${messageOf(error)}`))
  return notes.filter(Boolean).join("\n")
}
