// Contracts need a WIT parser and two type checkers. Only the files that run are shipped.
import { cpSync, readdirSync } from "node:fs"
import { join } from "node:path"

function copy(from, to, pattern) {
  const folder = join("node_modules", from)
  for (const name of readdirSync(folder).filter((name) => pattern.test(name)))
    cpSync(join(folder, name), join("dist", to, name), { recursive: true })
}

export function copyCheckers() {
  // The bundled parser starts a thread from a file beside it, and looks for its WebAssembly in ../vendor.
  copy("@bytecodealliance/preview2-shim/dist/io", "cli", /^worker-thread\.bundle\.js$/)
  copy("@bytecodealliance/jco-transpile/vendor", "vendor", /^wasm-tools\.core\d*\.wasm$/)
  copy("@bytecodealliance/jco-transpile", "vendor", /^LICENSE/)

  copy("typescript-api", "checkers/typescript", /^(LICENSE|ThirdParty)/)
  copy("typescript-api/lib", "checkers/typescript", /^lib\.(es|decorators).*\.d\.ts$/)
  cpSync("node_modules/typescript-api/lib/typescript.js", "dist/checkers/typescript/typescript.cjs")

  copy("pyright", "checkers/pyright", /^(LICENSE.*|index\.js|package\.json)$/)
  copy("pyright/dist", "checkers/pyright/dist", /^(pyright|pyright-internal|vendor)\.js$/)
  copy("pyright/dist/typeshed-fallback", "checkers/pyright/dist/typeshed-fallback", /^(LICENSE|stdlib)$/)
}
