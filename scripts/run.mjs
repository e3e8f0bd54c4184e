// Runs a TypeScript script as the build would, since Node's own type stripping takes no parameter properties or bare JSON.
import { basename, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { build } from "esbuild"

const [script] = process.argv.splice(2, 1)
// Two levels below the root, like the sources that find files from their own place.
const outfile = resolve(".cache/scripts", `${basename(script, ".ts")}.mjs`)
const options = { bundle: true, format: "esm", platform: "node", packages: "external" }
await build({ ...options, entryPoints: [script], outfile })
await import(pathToFileURL(outfile))
