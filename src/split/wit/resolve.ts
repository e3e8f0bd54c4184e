import { messageOf } from "../../system/errors.ts"
import { link, type Misuse } from "./link.ts"
import { printInterface, printWorld, worldOf } from "./print.ts"
import { readInterfaces } from "./read.ts"
import { folded, type Interface } from "./syntax.ts"
import { quoteLine } from "./tokens.ts"

export const MAX_WIT_CHARS = 20_000

const HINTS: [RegExp, string][] = [
  [/^type .* depends on itself/, "A WIT type cannot hold itself. Use a list of nodes with indices, or a resource."],
  [/^interface .* depends on itself/, "Declare the types that two interfaces share in just one of them."],
  [/duplicate|more than once|conflicts/, "Rename one. A type and a function cannot share a name either."],
  [/^empty/, "Give it a member, or leave it out."],
]

export interface Resolved {
  /** The splitter's own. Undefined when its text cannot be read. */
  interfaces?: Interface[]
  faults: string[]
}

/** Reads the splitter's WIT beside the interfaces that are frozen already, which it may repeat but not change. */
export async function resolveInterfaces(text: string, frozen: Interface[]): Promise<Resolved> {
  if (text.length > MAX_WIT_CHARS)
    return { faults: [`The WIT is over ${MAX_WIT_CHARS} characters. Declare only what one part needs of another.`] }
  const source = (text.includes("\n") ? text : text.replaceAll("\\n", "\n")).replace(/\r\n?/g, "\n")
  const { interfaces: written, faults } = readInterfaces(source)
  if (faults.length > 0) return { faults }

  const original = (api: Interface): Interface | undefined => frozen.find(({ name }) => name === api.name)
  const interfaces = written.filter((api) => !original(api))
  const all = [...frozen, ...interfaces]
  for (const api of written) {
    const before = original(api)
    if (before) {
      if (!repeats(api, before))
        faults.push(`The interface \`${api.name}\` is frozen and cannot change. Leave it out: luff supplies it.`)
    } else if (interfaces.find(({ name }) => name === api.name) !== api)
      faults.push(`There are two interfaces named \`${api.name}\`. Merge them, or rename one.`)
    else faults.push(...link(api, all).map((misuse) => locate(misuse, api, source)))
  }
  if (faults.length > 0) return { interfaces, faults }
  for (const api of interfaces) {
    // Alone, so that each interface gives its own first fault.
    const others = api.uses.map(({ as }) => ({ kind: "resource" as const, name: as, methods: [], docs: [] }))
    const message = await worldFault(api.name, [], [{ ...api, uses: [], types: [...others, ...api.types] }])
    if (!message) continue
    const word = /`(?:[^`]*\.)?([^`]*)`/.exec(message)?.[1] ?? /^invalid (map)/.exec(message)?.[1] ?? api.name
    faults.push(locate({ word, message }, api, source))
  }
  return { interfaces, faults }
}

/** What wasm-tools has against a world, if anything. */
export async function worldFault(name: string, imports: string[], all: Interface[]): Promise<string | undefined> {
  const { componentWitMetadataForWorld } = await import("@bytecodealliance/jco-transpile/wasm-tools")
  try {
    const val = printWorld(name, imports, all)
    const { exports } = await componentWitMetadataForWorld({ tag: "source", val }, worldOf(name))
    return exports.length === 1 ? undefined : `The world of \`${name}\` must have one export.`
  } catch (error) {
    // Only a fault in the text has a payload.
    if (!(error instanceof Error && "payload" in error)) throw error
    const message = messageOf(error)
    return `${message}. ${HINTS.find(([pattern]) => pattern.test(message))?.[1] ?? ""}`.trim()
  }
}

/** Whether all that `api` declares is in `frozen`, comments aside. */
function repeats(api: Interface, frozen: Interface): boolean {
  link({ ...api, uses: [...frozen.uses] }, [frozen])
  const linesOf = (one: Interface): string[] =>
    printInterface({ ...one, uses: [] })
      .split("\n")
      .filter((line) => !/^\s*(\/\/\/|$)/.test(line))
  const known = linesOf(frozen)
  return linesOf(api).every((line) => known.includes(line))
}

function locate({ word, message }: Misuse, api: Interface, source: string): string {
  const lines = source.split("\n").map((line) => (line.replace(/\/\/.*/, "").match(/\w+(-\w+)*/g) ?? []).map(folded))
  const start = lines.findIndex((words) => words.includes("interface") && words.includes(folded(api.name)))
  const line = lines.findIndex((words, index) => index >= start && words.includes(folded(word)))
  return `${line < 0 ? `WIT, interface \`${api.name}\`` : quoteLine(source, line + 1)}: ${message}`
}
