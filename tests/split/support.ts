import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { validateSplit } from "../../src/split/validate.ts"
import { scratchFolder } from "../support/project.ts"

export const ROOT_TASK = { owns: [], checks: ["npm test"], taken: [] }
export const ESM = { "package.json": '{ "type": "module" }' }

export const committed = (files) => ({
  paths: Object.keys(files),
  sizeOf: (path) => files[path]?.length,
  read: async (path) => files[path],
})

export const part = (name, file = `src/${name}.ts`, more = {}) => ({
  export: name,
  file,
  imports: [],
  owns: [],
  check: `run ${name}`,
  lines: 20,
  responsibility: `Does the work of ${name}.`,
  ensures: "The result is right.",
  errors: "None.",
  ...more,
})

export const validate = (input, parent = {}, files = ESM) =>
  validateSplit(input, { ...ROOT_TASK, ...parent }, committed(files))

/** The contracts of a valid split, as the journal would give them back. */
export async function contractsOf(input, parent = {}, files = ESM) {
  const result = await validate(input, parent, files)
  if (result.faults) throw new Error(result.faults.join("\n"))
  return JSON.parse(JSON.stringify(result.parts.map(({ contract }) => contract)))
}

export function checkout(files) {
  const directory = scratchFolder()
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), text)
  }
  return { directory, signal: new AbortController().signal }
}

/** Every kind of type, and names that the languages reserve. */
export const SHOP = `interface stock {
  /// One line of an order */ """ @ts-nocheck \\
  record item { name: string, count: u32, tags: list<option<string>>, size: size, note: option<string> }
  enum size { small, extra-large }
  flags access { read, write }
  variant event { sold(item), closed }
  type prices = map<string, f64>;
  resource shelf {
    constructor(width: u32);
    take: func(name: string) -> option<item>;
    merge: static func(a: borrow<shelf>, b: borrow<shelf>) -> shelf;
  }
  parseItem: func(text: string, from: option<u64>) -> result<item, size>;
  delete: func(class: char, pair: tuple<bool, list<u8>>);
  load: async func(access: access) -> list<event>;
  record contract { module: number }
  enum number { one }
  require: func(module: contract) -> number;
}
interface till {
  use stock.{item as entry, shelf};
  total: func(entries: list<entry>, shelf: shelf, prices: prices) -> f64;
}`

export const shopIn = (ending, folder = "shop") =>
  contractsOf({ wit: SHOP, parts: ["stock", "till"].map((name) => part(name, `${folder}/${name}.${ending}`)) })
