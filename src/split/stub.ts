import { fenced } from "../system/text.ts"
import type { Binding, Contract } from "./contract.ts"
import { dialectOf } from "./languages/dialects.ts"
import { dotted, modulePath } from "./languages/layout.ts"
import { printType, worldOf } from "./wit/print.ts"
import { type Func, functionsOf } from "./wit/syntax.ts"

export { STUB_MARKER } from "./languages/dialect.ts"

export const BINDING_VERSION = 1

/** The contract's file with all that it lacks added, or undefined when there is nothing to add. */
export function stubOf({ binding, needs }: Contract, existing: string | undefined): string | undefined {
  const text = dialectOf(binding).stub(binding, needs, existing ?? "")
  return text === existing ? undefined : text
}

const TYPING = {
  typescript: "with these types and no `any`",
  javascript: "as plain JavaScript with these types in JSDoc comments",
  python: "with these annotations and no `Any`",
  other: "each name and type in the language's own style",
}

/** What a part's builder and its auditor are told. */
export function describeContract(contract: Contract, imports: Contract[]): string {
  const { binding, needs } = contract
  const { importLine } = dialectOf(binding)
  const signatures = (one: Binding): string => fenced(dialectOf(one).projection(one, needs), dialectOf(one).fence)
  const described = needs.map((need) => {
    if (!contract.imports.includes(need.api.name)) return `Types in ${need.file}:\n${signatures(need)}`
    const line = need.language === "other" ? "" : importLine(binding, need)
    const behaviour = imports.find((one) => one.export === need.api.name)?.behaviour
    const lead = `It may import ${need.file}, which is described next. Treat that as written, and do not change it.${line && ` Import what you need: \`${line}\``}`
    return [lead, signatures(need), ...(behaviour ? [compact(behaviour)] : [])].join("\n")
  })
  return [describeExport(contract), ...described].join("\n\n")
}

export function describeExport({ file, binding, projection, behaviour }: Contract): string {
  const module = binding.language === "python" ? ` (module \`${dotted(modulePath(binding))}\`)` : ""
  const signatures = fenced(projection, dialectOf(binding).fence)
  return `${file}${module} must export this, ${TYPING[binding.language]}:\n${signatures}\n${compact(behaviour)}`
}

const compact = (behaviour: string): string =>
  behaviour
    .replace(/^## (.*)\n+/gm, "$1: ")
    .replace(/\n+/g, "\n")
    .trim()

/** For people to read. None of these enters a Git tree. */
export function contractFiles(contract: Contract): Record<string, string> {
  const { binding, needs } = contract
  const section = (heading: string, describe: (func: Func) => string): string =>
    `## ${heading}\n\n${
      functionsOf(binding.api)
        .map((func) => `- \`${func.name}\`: ${describe(func) || "none"}`)
        .join("\n") || "None."
    }`
  const inputs = section("Inputs", ({ params }) =>
    params.map(({ name, type }) => `\`${name}: ${printType(type)}\``).join(", "),
  )
  const outputs = section("Outputs", ({ result }) => (result ? `\`${printType(result)}\`` : ""))
  const entry = (one: Binding): object => ({
    interface: one.api.name,
    file: one.file,
    language: one.language,
    symbols: dialectOf(one).symbols(one, needs),
  })
  const bindings = {
    version: BINDING_VERSION,
    world: worldOf(contract.export),
    export: entry(binding),
    imports: needs
      .filter(({ api }) => contract.imports.includes(api.name))
      .map((need) => ({ ...entry(need), specifier: binding.specifiers[need.api.name] })),
  }
  return {
    "world.wit": contract.wit,
    "behaviour.md": `${[`# ${contract.export}`, contract.behaviour, inputs, outputs].join("\n\n")}\n`,
    [dialectOf(binding).projectionFile]: `${contract.projection}\n`,
    "binding.json": `${JSON.stringify(bindings, undefined, 2)}\n`,
  }
}
