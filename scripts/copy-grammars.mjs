import { cpSync } from "node:fs"

const SOURCE = "node_modules/@vscode/tree-sitter-wasm"
const GRAMMARS = ["typescript", "tsx", "javascript", "python", "go", "rust"]

/** Ships tree-sitter with the grammars that `luff graph` uses, which are a quarter of its package. */
export function copyGrammars(folder) {
  cpSync(`${SOURCE}/LICENSE`, `${folder}/LICENSE`)
  cpSync(`${SOURCE}/wasm/tree-sitter.js`, `${folder}/tree-sitter.cjs`)
  for (const name of ["tree-sitter", ...GRAMMARS.map((grammar) => `tree-sitter-${grammar}`)])
    cpSync(`${SOURCE}/wasm/${name}.wasm`, `${folder}/${name}.wasm`)
}
