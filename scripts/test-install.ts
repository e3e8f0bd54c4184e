// Installs luff elsewhere, as a user would, and runs the main job with that copy. Installing needs the network.
// With `tarball` or `git`, only from that source.
import assert from "node:assert/strict"
import { execFile } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { promisify } from "node:util"
import { serveModel } from "../tests/support/model.ts"
import { makeProject, ROOT } from "../tests/support/project.ts"
import { semverIn } from "../tests/support/semver.ts"

const [given, scratch, language] = process.argv.slice(2)
const run = async (program, args, cwd) => (await promisify(execFile)(program, args, { cwd })).stdout

if (scratch) {
  // A split needs the files that are shipped beside the bundle: the WIT parser and a type checker for each language.
  const semver = semverIn(language)
  const project = makeProject(semver.files, { root: scratch, luff: [given] })
  const builder = (request) => (semver.holeOf(request) === "join" ? semver.repair : semver.fill(semver.holeOf(request)))
  const model = await serveModel({ builder, splitter: semver.splitter })
  const plan = project.put("../plan.md", semver.plan)
  const { json, stderr } = await project.luff("run", "--plan", plan, "--yes", "--json", model.flags)
  model.close()
  assert.equal(json?.state, "verified", stderr)
  assert.match((await project.luff("doctor")).stdout, /Model: .*(CPU|GPU)/, "the embedded runtime did not load")
} else {
  const folder = mkdtempSync(join(tmpdir(), "luff-install-"))
  const pack = async () => (await run("npm", ["pack", "--silent", "--pack-destination", folder], ROOT)).trim()
  const tryOut = async (name) => {
    assert.match(name, /^(tarball|git)$/)
    const source = name === "git" ? `git+${pathToFileURL(ROOT)}` : join(folder, await pack())
    const prefix = join(folder, name)
    mkdirSync(prefix)
    await run("npm", ["install", "--loglevel=error", "--prefix", prefix, source], prefix)
    await run(
      "scripts/offline.sh",
      [
        process.execPath,
        import.meta.filename,
        join(prefix, "node_modules/.bin/luff"),
        prefix,
        name === "git" ? "Python" : "TypeScript",
      ],
      ROOT,
    )
    rmSync(prefix, { recursive: true })
    console.log(`Installed from the ${name}, luff ran the main job.`)
  }
  await Promise.all((given ? [given] : ["tarball", "git"]).map(tryOut))
  rmSync(folder, { recursive: true })
}
