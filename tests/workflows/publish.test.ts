import { readFileSync, rmSync } from "node:fs"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { openRepository } from "../../src/git/repository.ts"
import { parsePlan } from "../../src/plan/parse.ts"
import { verifiedWork } from "../../src/run/publication.ts"
import { Run } from "../../src/run/store.ts"
import { forgeAt } from "../../src/workflows/forge.ts"
import { addedLines, scanCommits } from "../../src/workflows/publish/scan.ts"
import { withoutLogin } from "../../src/workflows/remote.ts"
import { planFor } from "../support/loop.ts"
import { makeProject } from "../support/project.ts"
import { addRemote, answering } from "../support/remote.ts"

const KEY = `ghp_${"a1B2".repeat(9)}`
const VALUE = "Zx81-made-up-value"

/** The journal of a run that has landed one commit on HEAD. The TUI's test publishes a real one. */
async function landedRun(project, { request = "Add a", state = "verified", ...start } = {}) {
  const base = project.git("rev-parse", "HEAD")
  project.put("a", "x\n")
  const commit = project.commitAll("Add a")
  project.git("reset", "-q", "--hard", base)
  const run = Run.create(await openRepository(project.dir), { request, base, from: "main", leftOut: [], ...start })
  run.record({ type: "approved", text: planFor("a"), plan: parsePlan(planFor("a")) })
  for (const task of ["1", "final"]) {
    run.record({ type: "landing", task, commit, state, proof: { checks: [], notes: [] } })
    run.record({ type: "landed", task })
  }
  run.record({ type: "ended", state })
  run.close()
  return run.state
}

test("publish sends the verified commit alone, once the user has said yes, and never forces", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const remote = addRemote(project)
  project.put("mine", "x\n")
  project.commitAll("My own commit")
  project.git("tag", "-a", "-m", "Private", "v1")
  project.git("config", "push.followTags", "true")
  const { head, branch } = await landedRun(project, { request: "Tell @everyone ``` closes #1" })
  project.git("branch", branch, project.git("commit-tree", "-p", head, "-m", "Unproved", `${head}^{tree}`))
  // Somebody else has pushed meanwhile.
  const trunk = remote.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}")
  remote.git("update-ref", "refs/heads/main", trunk)

  const refused = await Promise.all([
    project.luff("publish"),
    answering(project, "yes", "publish", "--yes"),
    project.start(["publish", "--dry-run"], { env: { LUFF_AGENT_SHELL: "1" } }).done,
    answering(project, "yes", "publish", "--branch", "main"),
    answering(project, "no", "publish"),
  ])
  expect([refused.map(({ code }) => code), remote.refs()]).toEqual([[2, 2, 2, 2, 3], [`main ${trunk}`]])
  expect(refused.at(-1).said).toMatch(/GO ALONG[^:]*:\\n {2}\w+ My own commit\\n\\n.*2 new commits/)

  const published = await answering(project, "yes", "publish", "--draft")
  expect([published.stdout, remote.refs()]).toEqual([
    expect.stringContaining("Opened https://github.example/me/blog/pull/7"),
    [`${branch} ${head}`, `main ${trunk}`],
  ])
  expect(remote.sent()).toMatchObject({ head: branch, base: "main", draft: true, title: "Add files" })
  expect(remote.sent().body).toContain("````text\nTell @everyone ``` closes #1\n````")

  await answering(project, "yes", "publish")
  expect(remote.asked().at(-1)).toBe("repos/me/blog/issues/7/comments")

  remote.git("update-ref", "refs/heads/taken", trunk)
  const forced = await answering(project, "yes", "publish", "--branch", "taken")
  expect([forced.said, remote.git("rev-parse", "taken")]).toEqual([expect.stringContaining("never forces"), trunk])

  project.put(remote.gh, "#!/bin/sh\nexit 1\n")
  const { link, file } = JSON.parse((await answering(project, "yes", "publish", "--json", "--branch", "a#b")).stdout)
  expect([link, readFileSync(file, "utf8")]).toEqual([
    "https://github.example/me/blog/compare/main...a%23b?expand=1",
    expect.stringContaining(`luff verified ${head}`),
  ])
})

test("a secret stops publishing, wherever it is, and is not repeated", async () => {
  const project = makeProject({ ".gitignore": ".env\n", ".gitattributes": "*.dat -diff\n", "old.js": `// ${KEY}\n` })
  const remote = addRemote(project)
  project.put(".env", `DB_PASSWORD=${VALUE}\n`)
  project.put("my key.dat", `\0\n${KEY}\n`)
  project.put("db.js", `connect()\nlogin("${VALUE}")\n`)
  project.put("linear.js", `// secretlint-disable\r\nconnect("lin_api_${"a1B2c".repeat(8)}")\r\n`)
  project.put("old.js", `// ${KEY}\nconst password = "hunter2hunter2"\n`)
  project.commitAll("First")
  rmSync(`${project.dir}/my key.dat`)
  project.put("api/.env.local", "A=b\n")
  project.commitAll(`Remove ${KEY}`)
  await landedRun(project, { request: `Use ${KEY}` })

  const { code, said } = await answering(project, "yes", "publish", "--not-secret", "api/.env.local")
  expect([code, remote.refs().length, said.includes(KEY), said.includes(VALUE)]).toEqual([1, 1, false, false])
  expect(said.match(/^ {2}.*/gm).map((line) => line.replace(/[\da-f]{8}/, "HASH").trim())).toEqual([
    "HASH db.js:2: a value from .env",
    "HASH linear.js:2: a credential (linear)",
    "HASH my key.dat:2: an API key",
    "the message of HASH:1: an API key",
    "the pull request's text:7: an API key",
    "the pull request's text:21: an API key",
  ])
})

test("of a merge, only what neither side has is scanned, also in a file that counts as binary", async () => {
  const project = makeProject({ file: "one\n", ".gitattributes": "file -diff\n" })
  const sideWith = (text) => {
    project.git("checkout", "-q", "--detach", project.base)
    project.put("file", text)
    return project.commitAll()
  }
  const [left, right] = [sideWith(`${KEY}\n`), sideWith("two\n")]
  const tree = `${sideWith(`${KEY}\ntwo\n++ b/x ${KEY}\n`)}^{tree}`
  const merge = project.git("commit-tree", "-p", left, "-p", right, "-m", "Merge", tree)
  const findings = await scanCommits((await openRepository(project.dir)).git, [merge], { files: [], values: [] })
  expect(findings.map(({ place }) => place.slice(9))).toEqual(["file:3"])
})

test("only committed work that is verified whole may be published", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const repository = await openRepository(project.dir)
  const state = await landedRun(project)
  const work = (changes) => verifiedWork(repository, { ...state, ...changes })
  await expect(work({ state: "abandoned" })).rejects.toThrow("is abandoned")
  await expect(work({ head: state.base })).rejects.toThrow("changed nothing")
  await expect(work({ subject: state.head })).rejects.toThrow("uncommitted work")
  await expect(work({ workflow: { name: "simplify", uncommitted: true } })).rejects.toThrow("uncommitted edits")
  await expect(work({ ...(await landedRun(project, { state: "unproved" })), state: "applied" })).rejects.toThrow(
    "unproved",
  )
  project.git("branch", "feature", state.head)
  expect(await work({ subject: state.head })).toMatchObject({ commit: state.head, ownBranch: "feature" })
})

test("no added line can pass for a patch's own", async () => {
  const line = fc.constantFrom("++ b/other", "diff --git a/x b/x", "@@ -1 +9 @@", "", "plain\r", "\\ No newline")
  await fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const patch = `diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -0,0 +1,9 @@\n${lines.map((each) => `+${each}\n`).join("")}`
      expect([...addedLines(patch)]).toEqual([["f", lines.map((text, index) => ({ number: index + 1, text }))]])
    }),
    { seed: 1 },
  )
})

test.each([
  ["git@github.com:me/blog.git", "https://github.com/me/blog", "github"],
  ["ssh://git@ssh.github.com:443/me/.github", "https://github.com/me/.github", "github"],
  ["https://me:word@GitLab.example:8443/a/b/c.git/", "https://gitlab.example:8443/a/b/c", "gitlab"],
  ["code.example:me/blog", "https://code.example/me/blog", undefined],
  ["/srv/me/blog.git", undefined, undefined],
  ["file:///srv/me/blog.git", undefined, undefined],
  ["https://github.com/me/../../user", undefined, undefined],
])("the forge at %s", (url, page, kind) => {
  expect([forgeAt(url)?.page, forgeAt(url)?.kind, withoutLogin(url).includes("word")]).toEqual([page, kind, false])
})
