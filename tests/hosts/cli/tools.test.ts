import { execFileSync } from "node:child_process"
import { readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { WITHHELD } from "../../../src/guard/secrets.ts"
import { CliConversation } from "../../../src/hosts/cli/conversation.ts"
import { BLOG, makeProject } from "../../support/project.ts"

const SECRET = "tok-51Hq8vZx0planted"

/** Calls a role's tools as an agent program would. A result that failed starts with "failed: ". */
function toolsOf(role, project, place = {}, afterEdit = undefined) {
  const workplace = { directory: project.dir, shell: "/bin/sh", ...place }
  return async (name, input) => {
    let result
    const work = async (exchange) => {
      result = await exchange.call(name, input)
    }
    const conversation = new CliConversation(role, workplace, { files: [], values: [SECRET] }, work)
    await conversation.send("", { signal: new AbortController().signal, observe() {}, afterEdit })
    return `${result.failed ? "failed: " : ""}${result.text}`
  }
}

test("an edit keeps line endings, a BOM and bytes that are not UTF-8, and takes its text as it is", async () => {
  const project = makeProject({ "a.txt": "" })
  const [use, file] = [toolsOf("builder", project), join(project.dir, "a.txt")]
  const around = (text) => Buffer.concat([Buffer.from("\ufeff"), Buffer.from(text), Buffer.from([0xe9])])
  const words = fc.stringMatching(/^[a-c$&é\\\n]{0,12}$/)
  await fc.assert(
    fc.property(words, words, fc.constantFrom("\n", "\r\n"), async (old, replacement, ending) => {
      const saved = (middle) => around(`top\n<${middle}>\n`.replaceAll("\n", ending))
      writeFileSync(file, saved(old))
      await use("edit", { path: "a.txt", oldString: `<${old}>`, newString: `<${replacement}>` })
      expect(readFileSync(file)).toEqual(saved(replacement))
    }),
    { seed: 1, numRuns: 40 },
  )
})

test("an edit that is unclear, or would lose a secret or a test, changes nothing", async () => {
  const project = makeProject({ ...BLOG, "a.txt": "one one\n" })
  const use = toolsOf("builder", project, { keepsTests: true })
  const edit = (oldString, newString = "") => use("edit", { path: "a.txt", oldString, newString })
  expect(await edit("one")).toMatch(/^failed: .*more than once/)
  expect(await edit("two")).toMatch(/^failed: .*is not in a.txt/)
  expect(await edit("")).toMatch(/^failed: .*oldString/s)
  expect(await edit("one one", WITHHELD)).toMatch(/^failed: .*stands for a secret/)
  expect(await use("write", { path: "test/slug.test.js", content: "" })).toMatch(/^failed: .*existing tests/)
  expect(await use("write", { path: ".git/config", content: "" })).toMatch(/^failed: Git's own/)
  expect(await use("write", { path: ".luff/config.jsonc", content: "" })).toMatch(/^failed: luff's settings/)
  expect(project.git("status", "--porcelain")).toBe("")
})

test("a write tells of slop, of an install, and of its command, which passes the policy too", async () => {
  const project = makeProject()
  const use = toolsOf("builder", project, { manifests: ["package.json"], commandMs: 200 }, async () => "Installed.")
  expect(await use("write", { path: "new/a.js", content: "let a\n// const b = c(1);\n" })).toBe(
    "Saved new/a.js.\nNote, new/a.js:2: Delete the commented-out code.",
  )
  expect(await use("write", { path: "package.json", content: "{}", then_run: "git push" })).toMatch(
    /^Saved package.json.\nInstalled.\nNot run: /,
  )
  expect(await use("shell", { command: "sleep 300", timeout: 999_999 })).toBe("The command was stopped after 0.2s.")
})

test("a long file is read in pages, with no part of a secret where a line is cut", async () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index + 1}`)
  const project = makeProject({ "long.txt": lines.join("\r\n"), "wide.txt": `${"x".repeat(990)}${SECRET.repeat(99)}` })
  const use = toolsOf("auditor", project)
  const read = []
  for (let offset = 1; offset;) {
    const page = await use("read", { path: "long.txt", offset })
    read.push(...[...page.matchAll(/^\d+: (.*)/gm)].map(([, line]) => line))
    offset = Number(/Go on with offset (\d+)/.exec(page)?.[1])
  }
  expect(read).toEqual(lines)
  expect(await use("read", { path: "wide.txt" })).not.toMatch(/tok-|planted/)
  execFileSync("mkfifo", [join(project.dir, "pipe")])
  expect(await use("read", { path: "pipe" })).toBe("failed: pipe is not a regular file.")
})

test("a planner searches only the project, and writes no file", async () => {
  const project = makeProject({ ".gitignore": "built\n", "src/a.js": "needle\n", "built/b.js": "needle\n" })
  project.put(join(project.home, "c.js"), "needle\n")
  symlinkSync(project.home, join(project.dir, "out"))
  const use = toolsOf("planner", project)
  expect(await use("grep", { pattern: "needle" })).toBe("src/a.js:1:needle")
  expect(await use("glob", { pattern: "**/*.js" })).toBe("src/a.js")
  expect(await use("grep", { pattern: "--files" })).toBe("Nothing matches.")
  expect(await use("grep", { pattern: "(" })).toMatch(/^failed: .*unclosed group/s)
  expect(await use("grep", { pattern: "needle", path: "out" })).toMatch(/^failed: That is outside/)
  expect(await use("write", { path: "src/a.js", content: "" })).toMatch(/^failed: /)
  expect(await use("shell", { command: "rm src/a.js" })).toMatch(/^failed: There is no such tool/)
  expect(project.read("src/a.js")).toBe("needle\n")
})
