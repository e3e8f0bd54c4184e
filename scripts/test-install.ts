// Installs luff elsewhere, as a user would, and runs the main job with that copy. Installing needs the network.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { serveModel } from "../tests/support/model.ts"
import { makeProject, ROOT } from "../tests/support/project.ts"
import { semverIn } from "../tests/support/semver.ts"

const [installed, scratch, language] = process.argv.slice(2)
const run = (program, args, cwd) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] })

if (installed) {
  // A split needs the files that are shipped beside the bundle: the WIT parser and a type checker for each language.
  const semver = semverIn(language)
  const project = makeProject(semver.files, { root: scratch, luff: [installed] })
  const builder = (request) => (semver.holeOf(request) === "join" ? semver.repair : semver.fill(semver.holeOf(request)))
  const model = await serveModel({ builder, splitter: semver.splitter })
  const plan = project.put("../plan.md", semver.plan)
  const { json, stderr } = await project.luff("run", "--plan", plan, "--yes", "--json", model.flags)
  model.close()
  assert.equal(json?.state, "verified", stderr)
  assert.match((await project.luff("doctor")).stdout, /Model: .*(CPU|GPU)/, "the embedded runtime did not load")
} else {
  const folder = mkdtempSync(join(tmpdir(), "luff-install-"))
  const tarball = run("npm", ["pack", "--silent", "--pack-destination", folder], ROOT).trim()
  const sources = { tarball: join(folder, tarball), git: `git+${pathToFileURL(ROOT)}` }
  for (const [name, source] of Object.entries(sources)) {
    const prefix = join(folder, name)
    mkdirSync(prefix)
    run("npm", ["install", "--loglevel=error", "--prefix", prefix, source], prefix)
    run(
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
  rmSync(folder, { recursive: true })
}
