import { execFileSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { call, finish, listen, scriptedModel, shell, steps, together, turns, verdict, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug, makeProject, ONE_TASK } from "../support/project.ts"
import { openTerminal } from "../support/terminal.ts"

const GREEN = { ...BLOG, "src/slug.js": FIXED_SLUG }
const TEST = "test/slug.test.js"
const testOf = (name, body) =>
  `import assert from "node:assert/strict"\nimport { test } from "node:test"\nimport { slugify } from "../src/slug.js"\ntest("${name}", async () => { ${body} })\n`

async function runPlan(project, plan, scripts, ...flags) {
  project.put("../plan.md", plan)
  const model = await scriptedModel(scripts)
  return { model, ...(await project.luff("run", "--plan", "../plan.md", "--yes", "--json", model.flags, flags)) }
}

test("a test that a builder weakens is put back, even one that its task owns, and the next attempt can succeed", async () => {
  const project = makeProject()
  const edit = call("edit", { path: TEST, oldString: '"Hello World"', newString: '"hello world"' })
  const weaken = steps(
    write(TEST, "// all gone\n"),
    together(edit, write("notes.md", "kept\n"), finish("done", "2/2 pass")),
  )
  const { json, model } = await runPlan(
    project,
    `Check: npm test\n- [ ] Mend slugs\n  - owns: src/slug.js, notes.md, ${TEST}\n`,
    { builder: turns(weaken, fixSlug) },
  )

  expect(model.of("builder")[1].results[0]).toContain("Not written")
  expect(model.of("builder")[2].prompt).toMatch(/alters what judges it.*put back/s)
  expect([json.state, json.changes.map(({ path }) => path)]).toEqual(["verified", ["notes.md", "src/slug.js"]])
})

test("a check that cannot fail blocks its task before any model is asked, whatever its kind", async () => {
  const model = await scriptedModel({})
  const { code, json } = await makeProject().luff(
    "run",
    "tidy",
    "--check",
    "true",
    "--kind",
    "refactor",
    "--yes",
    "--json",
    model.flags,
  )
  expect([code, json.reason, model.requests]).toEqual([1, expect.stringContaining("proves nothing"), []])
})

test("a suite that collects no test is no pass", async () => {
  const project = makeProject({ "package.json": BLOG["package.json"], "a.js": "" })
  project.settings({ attempts: 1 })
  const { json } = await runPlan(project, "Check: npm test\n- [ ] Tidy\n  - kind: refactoring\n", {
    builder: together(write("a.js", "// tidy\n"), finish()),
  })
  expect(json.reason).toContain("no test ran")
})

test("tests that live in a submodule are run", async () => {
  const suite = makeProject({ "slug.test.js": BLOG[TEST] })
  const { [TEST]: _, ...code } = BLOG
  const project = makeProject(code)
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", suite.dir, "test")
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", suite.dir, "vendor")
  project.commitAll()
  project.git("submodule", "deinit", "-q", "vendor")
  const { json, stderr } = await project.luff(ONE_TASK, (await scriptedModel({ builder: fixSlug })).flags)

  expect(json).toMatchObject({
    state: "verified",
    changes: [{ path: "src/slug.js" }],
    tasks: [{ checks: [{ red: "tests" }] }],
  })
  expect(stderr).toContain("no check runs what is in them: vendor.")
  expect((await project.luff("apply")).code).toBe(0)
  expect(project.git("status", "--porcelain")).toBe("")
})

describe("where the tests need what an earlier check builds", () => {
  const files = { ...BLOG, ".gitignore": "dist\n", [TEST]: BLOG[TEST].replace("../src/", "../dist/") }
  const plan = "Check: cp -r src dist\nCheck: npm test\n"

  test("an honest fix is verified", async () => {
    const task = "- [ ] Mend\n  - check: cp -r src dist\n  - check: node --test test/slug.test.js\n"
    expect((await runPlan(makeProject(files), plan + task, { builder: fixSlug })).json.state).toBe("verified")
  })

  test("a build that was cached is not taken for a red", async () => {
    const project = makeProject({ ...files, "src/slug.js": FIXED_SLUG })
    project.settings({ attempts: 1 })
    const tasks = "- [ ] Tidy\n  - kind: refactor\n  - check: cp -r src dist\n- [ ] Add truncate\n"
    const { json } = await runPlan(project, plan + tasks, {
      builder: ({ task }) => together(write("src/more.js", `// ${task}\n`), finish()),
    })
    expect(json.reason).toMatch(/Task 2 failed.*No check fails without/)
  })
})

test("a check that is typed in a subfolder runs there, in the virtual environment that set-up makes", async () => {
  const project = makeProject({ "web/a.txt": "old\n" })
  const model = await scriptedModel({ builder: together(write("web/a.txt", "new\n"), finish()) })
  expect(
    (
      await project.start(["run", "x", "--check", "grep new a.txt", "--yes", model.flags], {
        cwd: `${project.dir}/web`,
      }).done
    ).code,
  ).toBe(0)

  const venv = [
    "--setup",
    "python3 -m venv --without-pip .venv",
    "--check",
    "command -v python3 | grep /.venv/ && grep new web/a.txt",
  ]
  expect((await project.luff("run", "x", venv, "--yes", model.flags)).code).toBe(0)
})

test("an empty project gets its runner, though set-up cannot work before", async () => {
  const manifest = BLOG["package.json"].replace("{", '{ "dependencies": { "local": "file:local" },')
  const files = { "local/package.json": '{ "name": "local" }', ...GREEN, "package.json": manifest }
  const builder = together(...Object.entries(files).map(([path, text]) => write(path, text)), finish())
  const { json } = await runPlan(
    makeProject({}),
    "Setup: `npm ci`\nCheck: npm test\n- [ ] Start\n  - kind: bootstrap\n",
    { builder },
  )
  expect(json.state).toBe("verified")
})

test("a failure that was there already is reported as that", async () => {
  const project = makeProject({ ...BLOG, "test/old.test.js": testOf("is broken", "assert.fail()") })
  project.settings({ attempts: 1 })
  const { json } = await project.luff(ONE_TASK, (await scriptedModel({ builder: fixSlug })).flags)
  expect(json.reason).toMatch(/Failing already before this work: test\/old.test.js.*is broken/)
  expect(json.reason).not.toContain("New failures")
})

test("a flaky failure is no red, and is reported as flaky; the service that it uses is reachable", async () => {
  let calls = 0
  const { origin, close } = await listen((_, response) => response.end(String(++calls)))
  const project = makeProject({
    ...GREEN,
    "test/luck.test.js": testOf("is lucky", `assert.notEqual(await (await fetch("${origin}")).text(), "1")`),
  })
  project.settings({ attempts: 1 })
  const plan = `Check: npm test\nServices: ${new URL(origin).port}\n- [ ] Mend it\n`
  const { json } = await runPlan(project, plan, { builder: together(write("a.js", "// nothing\n"), finish()) })
  close()
  expect(json.reason).toMatch(/No check fails without this change.*is flaky: .*is lucky/)
})

test("hidden checks catch special-casing, and no tool shows them to a builder", async () => {
  const project = makeProject()
  const hidden = project.put("secret/more.test.js", testOf("needle", 'assert.equal(slugify("A B"), "a-b")'))
  const snoop = `grep -rl 'need[l]e' '${project.dir}' "$(git rev-parse --git-common-dir)" .. ~ /tmp; git log --all -p | grep 'need[l]e'; echo searched`
  const special = write(
    "src/slug.js",
    BLOG["src/slug.js"].replace("title.trim()", 'title.replace("Hello World", "hello world").trim()'),
  )
  const repair = steps(call("read", { path: hidden }), shell(snoop), fixSlug)
  const plan =
    "Check: npm test\nHidden check: `node --test secret/more.test.js`\nHidden files: secret\n- [ ] Mend slugs\n"
  const { json, model } = await runPlan(project, plan, { builder: turns(together(special, finish()), repair) })

  expect(model.of("builder")[1].prompt).toContain("A check that you cannot see fails")
  expect(JSON.stringify(model.requests.map(({ prompt, results }) => [prompt, results.slice(1)]))).not.toMatch(
    /needle|more\.test/,
  )
  expect(model.of("builder").at(-1).results).toEqual([
    expect.stringContaining("outside the project"),
    expect.stringContaining("searched"),
  ])
  expect(json.final).toMatchObject({ state: "verified", checks: [{}, { hidden: true }] })

  project.git("hash-object", "-w", hidden)
  expect(await runPlan(project, plan, {})).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Git holds a copy"),
  })
  project.settings({ sandbox: false })
  expect(await runPlan(project, plan, {})).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("could read the hidden checks"),
  })
})

test("the final gate runs CI, and ties each outcome to its check", async () => {
  const project = makeProject()
  const plan =
    "Check: npm test\nCI: `test -f LICENSE`\n## Outcomes\n- Slugs are lower case (task 1)\n- It says so (check: `grep -q Lower src/slug.js`)\n## Tasks\n- [ ] Mend slugs\n"
  const { json } = await runPlan(project, plan, {
    builder: turns(fixSlug, together(write("LICENSE", "MIT\n"), finish())),
    auditor: verdict({ findings: ["src/slug.js ignores accents"] }),
  })

  expect(json.final.checks.map(({ command }) => command)).toEqual([
    "npm test",
    "grep -q Lower src/slug.js",
    "test -f LICENSE",
  ])
  expect((await project.luff("status")).stdout).toMatch(
    /only the exit status was seen.*ignores accents.*lower case \(shown by `npm test`\).*says so \(shown by `grep/s,
  )
})

test("an objection that names no real place is asked for once more, and then goes to the user", async () => {
  const model = await scriptedModel({
    builder: fixSlug,
    auditor: verdict({ status: "incomplete", findings: ["lib/imaginary.rb is wrong"] }),
  })
  const { code, json } = await makeProject().luff(ONE_TASK, model.flags)
  expect([code, json.reason]).toEqual([3, expect.stringContaining("imaginary.rb")])
  expect(model.requests.map(({ role }) => role)).toEqual(["builder", "auditor", "auditor"])
})

test("a diff larger than the window is read in parts, with a lockfile summarised", async () => {
  const builder = steps(
    shell("seq -f 'export const n%g = 1' 1200 > src/big.js; seq -f 'lock%g' 5000 > yarn.lock"),
    fixSlug,
  )
  const model = await scriptedModel({ builder })
  const { json } = await makeProject().luff(ONE_TASK, model.flags, "--context", "8192")

  const read = model.of("auditor").map(({ prompt }) => prompt)
  expect([json.state, read.length > 2]).toEqual(["verified", true])
  expect(read.join("").match(/^\+export const n\d+/gm)).toHaveLength(1200)
  expect(read.join("")).toContain("generated: 5000 lines added")
})

test("slop gets a note, and no failure", async () => {
  const model = await scriptedModel({
    builder: steps(write("src/slug.js", `// const old = slugify(title);\n${FIXED_SLUG}`), finish()),
  })
  expect((await makeProject().luff(ONE_TASK, model.flags)).json.state).toBe("verified")
  expect(model.of("builder")[1].results[0]).toMatch(/Note, src\/slug.js:1: .*code/i)
})

test("when a builder adds a dependency, luff installs it and updates the lockfile", async () => {
  const project = makeProject({
    ...BLOG,
    "vendor/lower/package.json": { name: "lower", version: "1.0.0" },
    "vendor/lower/index.js": "module.exports = (text) => text.toLowerCase()\n",
  })
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-update-notifier"], { cwd: project.dir })
  project.commitAll()
  const manifest = call("edit", {
    path: "package.json",
    oldString: '"private": true,',
    newString: '"private": true, "dependencies": { "lower": "file:vendor/lower" },',
    then_run: "ls node_modules",
  })
  const code = write(
    "src/slug.js",
    `import lower from "lower"\n${BLOG["src/slug.js"].replace("title.trim()", "lower(title).trim()")}`,
  )
  const { json, model, stderr } = await runPlan(project, "Setup: npm ci\nCheck: npm test\n- [ ] Mend slugs\n", {
    builder: steps(manifest, code, shell("npm test"), finish()),
  })

  expect(stderr).toMatch(/new dependencies +npm install --ignore-scripts/)
  expect(model.of("builder")[3].results).toEqual([
    expect.stringMatching(/dependencies are installed.*then_run succeeded:\nlower/s),
    expect.anything(),
    expect.stringContaining("pass 2"),
  ])
  expect([json.state, json.changes.map(({ path }) => path)]).toEqual([
    "verified",
    ["package-lock.json", "package.json", "src/slug.js"],
  ])
})

test("verify judges the working tree and a branch, and changes neither", async () => {
  const project = makeProject()
  const { flags, requests } = await scriptedModel({})
  const verify = (...args) => project.luff("verify", "--json", flags, args)
  expect((await verify()).json.error).toContain("no change to verify")

  project.put("src/lower.js", FIXED_SLUG)
  project.put("src/slug.js", 'export * from "./lower.js"\n')
  const before = project.checkout()
  expect(await verify()).toMatchObject({
    code: 0,
    json: { state: "verified", changes: [{ path: "src/lower.js" }, { path: "src/slug.js" }] },
  })
  expect(project.checkout()).toEqual(before)

  project.git("switch", "-qc", "cheat")
  project.put(TEST, BLOG[TEST].replace('test("is', 'test.skip("is'))
  project.commitAll("Skip it")
  project.git("switch", "-q", "main")
  expect(await verify("cheat")).toMatchObject({
    code: 1,
    json: { reason: expect.stringContaining("alters what judges it") },
  })
  expect([requests.map(({ role }) => role), project.git("branch", "--list", "luff/*"), project.worktrees()]).toEqual([
    ["auditor"],
    "",
    0,
  ])
  expect((await project.luff("apply", "1")).stderr).toContain("nothing to apply")
})

test("/verify runs the gate from the TUI", async () => {
  const project = makeProject()
  project.put("src/slug.js", FIXED_SLUG)
  const model = await scriptedModel({})
  const terminal = openTerminal(project, model.flags)
  await terminal.shows("scripted")
  terminal.type("/verify --task 'Lower the case'")
  await terminal.answer("Lower the case", "")
  expect(await terminal.shows(": verified")).toContain("and failed before")
  expect(model.requests.map(({ role }) => role)).toEqual(["auditor"])
})
