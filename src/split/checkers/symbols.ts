import { languageOf, tokenize } from "../../proof/judges/tokens.ts"
import { folded, functionsOf } from "../wit/syntax.ts"
import type { Fault, Module } from "./run.ts"

/** The comments of languages that the tokenizer has no rules for. */
const COMMENTS: [file: RegExp, comment: RegExp][] = [
  [/\.(lua|hs|elm|purs|sql|ad[abs])$/, /--\[\[[\s\S]*?\]\]|\{-[\s\S]*?-\}|--.*/g],
  [/\.(clj[cs]?|el|lisp|scm|rkt|asm)$/, /;.*/g],
  [/\.(mli?|fsx?|pas)$/, /\(\*[\s\S]*?\*\)/g],
  [/\.(erl|tex)$/, /%.*/g],
  [/\.(html|vue|svelte)$/, /<!--[\s\S]*?-->/g],
  [/\.(rb|sh|bash|zsh|fish|p[lm]|r|R|jl|exs?|nix|nim|cr|php|ps1|tcl|awk)$/, /^=begin[\s\S]*?^=end|(?<!\$)#.*/gm],
]

/** With no type checker, all that can be told is that each name stands in the code, in any style. */
export function symbolFaults({ file, source, binding: { api } }: Module): Fault[] {
  const comment = COMMENTS.find(([pattern]) => pattern.test(file))?.[1]
  const code = (comment ? source.replace(comment, "") : source).replace(/(?<=\w)-(?=\w)/g, "_")
  const words = tokenize(code, languageOf(file) ?? "braces").filter(({ kind }) => kind === "word")
  const present = new Set(words.map(({ text }) => folded(text)))
  return [...api.types, ...functionsOf(api).filter(({ role }) => role !== "constructor")]
    .filter(({ name }) => !present.has(folded(name)))
    .map(({ name }) => ({ file, text: `\`${name}\` is missing. Define it, in the language's own style of name.` }))
}
