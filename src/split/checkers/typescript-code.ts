import { resolve } from "node:path"
import ts from "typescript-api"
import type { Fault } from "./run.ts"
import type { Subject } from "./typescript-main.ts"

/** The compiler's errors for a value of the wrong type, a missing result and a wrong number of arguments. */
const MISMATCHES = new Set([2322, 2345, 2353, 2355, 2366, 2554, 2555, 2559, 2561, 2739, 2740, 2741, 2820])

/** Syntax errors, and the type errors that break a contract: in what a bound function returns, or passes to an import. */
export function bodyFaults({ file, imports, claims }: Subject, program: ts.Program): Fault[] {
  const source = program.getSourceFile(resolve(file))
  if (!source) throw new Error(`${file} was not read.`)
  const checker = program.getTypeChecker()
  const imported = new Set(imports.map((path) => resolve(path)))
  const isBound = (node: ts.Node | undefined): boolean => {
    const nameOf = (named?: ts.Node): string | undefined => ts.getNameOfDeclaration(named as ts.Declaration)?.getText()
    const owner = node && ts.isClassLike(node.parent) ? `${nameOf(node.parent)}.` : ""
    return claims.some(({ symbol }) => node && symbol === `${owner}${nameOf(node)}`)
  }
  const concerns = (start: ts.Node): boolean => {
    for (let node = start; !ts.isSourceFile(node); node = node.parent) {
      if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
        const callee = checker.getResolvedSignature(node)?.declaration?.getSourceFile().fileName
        if (callee && imported.has(resolve(callee))) return true
        if (node.arguments?.some((argument) => argument.pos <= start.pos && start.end <= argument.end)) return false
      }
      if (ts.isFunctionLike(node)) return isBound(node)
      if (ts.isStatement(node)) return ts.isReturnStatement(node) && isBound(ts.findAncestor(node, ts.isFunctionLike))
    }
    return false
  }
  const mismatches = program
    .getSemanticDiagnostics(source)
    .filter(({ code, start = 0 }) => MISMATCHES.has(code) && concerns(nodeAt(source, start)))
  return [...program.getSyntacticDiagnostics(source).slice(0, 3), ...mismatches].map(({ start = 0, messageText }) => ({
    file,
    line: source.getLineAndCharacterOfPosition(start).line + 1,
    text: ts.flattenDiagnosticMessageText(messageText, "\n"),
  }))
}

/** The innermost node at a position. One in a doc comment gives what the comment describes. */
function nodeAt(node: ts.Node, position: number): ts.Node {
  if (position < node.getStart() && !ts.isSourceFile(node)) return node
  const child = ts.forEachChild(node, (one) => (one.pos <= position && position < one.end ? one : undefined))
  return child ? nodeAt(child, position) : node
}
