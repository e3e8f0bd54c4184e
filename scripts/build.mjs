import { rmSync } from "node:fs"
import { build } from "esbuild"
import { copyCheckers } from "./copy-checkers.mjs"
import { copyGrammars } from "./copy-grammars.mjs"

const shared = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node26",
  mainFields: ["module", "main"],
  loader: { ".md": "text" },
  logLevel: "warning",
}
// Bundled CommonJS packages call require() for Node's own modules.
const banner = {
  js: 'import { createRequire as luffRequire } from "node:module"; const require = luffRequire(import.meta.url);',
}

rmSync("dist", { recursive: true, force: true })
await Promise.all(
  [
    // Split, so that a quick command such as `status` loads only what it uses. `debug` does without its colours.
    { entryPoints: ["src/cli/main.ts"], outdir: "dist/cli", splitting: true, banner, external: ["supports-color"] },
    { entryPoints: ["src/models/embedded/main.ts"], outdir: "dist/embedded", external: ["node-llama-cpp"], banner },
    { entryPoints: ["src/plugin/index.ts"], outdir: "dist/plugin" },
    { entryPoints: { tui: "src/plugin/tui/main.ts" }, outdir: "dist/plugin", external: ["solid-js", "@opentui/*"] },
    // The plugin and the command both start it. Split, so that only a PDF loads the PDF library.
    {
      entryPoints: { main: "src/web/read/parser-main.ts" },
      outdir: "dist/plugin/parser",
      outExtension: { ".js": ".mjs" },
      splitting: true,
      banner,
    },
    {
      entryPoints: ["src/split/checkers/typescript-main.ts"],
      outfile: "dist/checkers/typescript/main.cjs",
      format: "cjs",
      alias: { "typescript-api": "./typescript.cjs" },
      external: ["./typescript.cjs"],
    },
  ].map((part) => build({ ...shared, ...part })),
)
copyCheckers()
copyGrammars("dist/grammars")
