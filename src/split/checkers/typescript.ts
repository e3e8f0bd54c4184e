import { randomUUID } from "node:crypto"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as z from "zod"
import { distPath } from "../../system/paths.ts"
import { methodName, paramsText, resultText, shapeText, typeName, valueName } from "../languages/typescript.ts"
import type { Func } from "../wit/syntax.ts"
import { brief, type CheckPlace, type Fault, type Module, runChecker } from "./run.ts"
import type { Claim, Request, Subject } from "./typescript-main.ts"

const report = z.object({
  faults: z.array(z.object({ file: z.string(), line: z.number().optional(), text: z.string() })),
})

/** Has the TypeScript compiler compare each module with its projection. */
export async function typescriptFaults(modules: Module[], place: CheckPlace): Promise<Fault[]> {
  const request: Request = { subjects: modules.map(subjectOf) }
  const path = join(place.directory, `.luff-${randomUUID()}.json`)
  writeFileSync(path, JSON.stringify(request), { flag: "wx" })
  try {
    const { faults } = await runChecker("TypeScript", [distPath("checkers/typescript/main.cjs"), path], report, place)
    return faults.map((fault) => ({ ...fault, text: brief(fault.text) }))
  } finally {
    rmSync(path, { force: true })
  }
}

/** A named type means the module's own, which has its own claim. So a fault is told once, where it is. */
function subjectOf({ file, binding: { api }, needs }: Module): Subject {
  const moduleAt = (path: string | undefined): string => `import(${JSON.stringify(`luff:${path}`)})`
  const own = moduleAt(file)
  const refer = (name: string): string => {
    const use = api.uses.find(({ as }) => as === name)
    const source = needs.find((need) => need.api.name === use?.from)
    return use ? `${moduleAt(source?.file)}.${typeName(use.name)}` : `${own}.${typeName(name)}`
  }
  const call = (symbol: string, actual: string, func: Func, result?: string): Claim => {
    const signature = (how?: typeof refer): string =>
      `${result ? "new " : ""}(${paramsText(func, how)}) => ${result ? (how ? refer : typeName)(result) : resultText(func, how)}`
    return { symbol, kind: "function", actual, expected: signature(refer), shown: signature() }
  }
  const shape = (name: string, expected: string, shown: string): Claim => ({
    symbol: typeName(name),
    kind: "type",
    actual: `${own}.${typeName(name)}`,
    expected,
    shown,
  })
  const claims = [
    ...api.uses
      .filter(({ isExported }) => isExported)
      .map(({ as }) => shape(as, refer(as), `the imported ${typeName(as)}`)),
    ...api.types.flatMap((def): Claim[] => {
      if (def.kind !== "resource") return [shape(def.name, shapeText(def, refer), shapeText(def))]
      const symbol = typeName(def.name)
      const statics = `typeof ${own}.${symbol}`
      const members = def.methods.map((func) => {
        const member = methodName(func)
        if (func.role === "constructor") return call(`${symbol}.constructor`, statics, func, def.name)
        return call(`${symbol}.${member}`, `(${func.role ? statics : refer(def.name)})["${member}"]`, func)
      })
      return [{ symbol, kind: "class", actual: statics, expected: "object", shown: "a class" }, ...members]
    }),
    ...api.functions.map((func) => call(valueName(func.name), `typeof ${own}.${valueName(func.name)}`, func)),
  ]
  return { file, imports: needs.map((need) => need.file), claims }
}
