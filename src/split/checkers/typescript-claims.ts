import ts from "typescript-api"
import type { Fault } from "./run.ts"
import type { Claim, Subject } from "./typescript-main.ts"

/** A claim, and what the compiler made of its statement in the probe. */
interface Tried extends Claim {
  found?: ts.Type
  wanted: ts.Type
  mismatch?: ts.Diagnostic
}

export function judgeClaims(
  { file, claims }: Subject,
  statements: ts.FunctionDeclaration[],
  errors: ts.Diagnostic[],
  program: ts.Program,
): Fault[] {
  const checker = program.getTypeChecker()
  const errorIn = (node: ts.Node): ts.Diagnostic | undefined =>
    errors.find(({ start = -1 }) => start >= node.pos && start < node.end)
  const tried = claims.map((claim, index): Tried => {
    const body = statements[index]?.body
    const [actual, expected] = statements[index]?.parameters ?? []
    if (!actual || !expected || !body) throw new Error(`The claim on ${claim.symbol} was lost.`)
    const found = errorIn(actual) ? undefined : checker.getTypeAtLocation(actual)
    return { ...claim, found, wanted: checker.getTypeAtLocation(expected), mismatch: errorIn(body) }
  })
  return tried.flatMap((claim) => {
    // A named type is judged by its own claim, and not again wherever it is used.
    const named = tried.flatMap(({ kind, found }) => (kind === "type" && found && found !== claim.found ? [found] : []))
    const text = judge(claim, checker, (type) => isLoose(type, program, new Set(named)))
    return text ? [{ file, text: `\`${claim.symbol}\` must be \`${claim.shown}\`. ${text}` }] : []
  })
}

function judge(claim: Tried, checker: ts.TypeChecker, fitsAll: (type: ts.Type) => boolean): string | undefined {
  const { symbol, kind, found, wanted, mismatch } = claim
  if (!found) return symbol.includes(".") ? "It is missing." : "It is not exported."
  if (mismatch) return ts.flattenDiagnosticMessageText(mismatch.messageText, "\n").replace(/import\("[^"]*"\)\./g, "")
  const written = `It is \`${checker.typeToString(found, undefined, ts.TypeFormatFlags.InTypeAlias)}\`.`
  if (kind === "class") return found.getConstructSignatures().length > 0 ? undefined : written
  if (kind === "type") {
    if (fitsAll(found)) return `${written} \`any\` cannot be checked.`
    // A type that lacks an optional field is assignable both ways.
    const fields = wanted.symbol?.flags & ts.SymbolFlags.TypeLiteral ? wanted.getProperties() : []
    const isWhole = fields.every(({ name }) => found.getProperty(name))
    return isWhole && checker.isTypeAssignableTo(wanted, found) ? undefined : written
  }

  const [promised] = signaturesOf(wanted)
  const signatures = signaturesOf(found)
  const count = promised?.parameters.length ?? 0
  const types = signatures.flatMap((signature) => [
    ...signature.parameters.slice(0, count).map((parameter) => checker.getTypeOfSymbol(parameter)),
    signature.getReturnType(),
  ])
  if (signatures.length === 0 || types.some(fitsAll))
    return `${written} Write out every parameter's type and the result's, with no \`any\`.`
  if (signatures.some(isAmbient)) return "It is declared, but not written."
  // The compiler lets a function ignore parameters, and return a promise where nothing is expected.
  const fits = (one: ts.Signature): boolean => one.parameters.length >= count && isAsync(one) === isAsync(promised)
  return signatures.some(fits) ? undefined : written
}

const signaturesOf = (type: ts.Type): ts.Signature[] => [...type.getCallSignatures(), ...type.getConstructSignatures()]
const isAsync = (signature?: ts.Signature): boolean => Boolean(signature?.getReturnType().getProperty("then"))
const isAmbient = ({ declaration }: ts.Signature): boolean =>
  Boolean(declaration && ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Ambient)

/** Whether a type is, or holds, one that fits everything. */
function isLoose(type: ts.Type, program: ts.Program, seen: Set<ts.Type>): boolean {
  const checker = program.getTypeChecker()
  if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Never)) return true
  if (seen.has(type)) return false
  seen.add(type)
  const holds = (types: readonly ts.Type[]): boolean => types.some((one) => isLoose(one, program, seen))
  if (type.isUnionOrIntersection()) return holds(type.types)
  if (!(type.flags & ts.TypeFlags.Object)) return false
  const isBuiltIn = type.symbol?.declarations?.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()))
  const isReference = (type as ts.ObjectType).objectFlags & ts.ObjectFlags.Reference
  const indexed = checker.getIndexInfosOfType(type).map((info) => info.type)
  if (isBuiltIn || checker.isTupleType(type))
    return holds(isReference ? checker.getTypeArguments(type as ts.TypeReference) : indexed)
  if (type.symbol?.flags & ts.SymbolFlags.Class) return false
  return holds([...indexed, ...type.getProperties().map((property) => checker.getTypeOfSymbol(property))])
}
