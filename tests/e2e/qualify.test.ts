import { expect, test } from "vitest"
import { openRepository } from "../../src/git/repository.ts"
import { qualify } from "../../src/run/qualify.ts"
import { PACKAGING, runsOneOf, scriptCommands } from "../../src/run/qualifying-commands.ts"
import { readRun } from "../../src/run/store.ts"
import { STUB_MARKER } from "../../src/split/stub.ts"
import { plannedProject } from "../support/loop.ts"
import { call, finish, scriptedModel, together, turns, write } from "../support/model.ts"

test.each([
  ["npm test", true],
  ["npm run --silent test", true],
  ["npm run lint &&  npm test", true],
  ["./.ci/run", true],
  ["npm test -- tests/one.test.ts", false],
  ["npm test || true", false],
  ["npm test | tail", false],
  ["echo npm test", false],
  ["exit 0 && npm test", false],
  ["npm -v # && npm test", false],
  ["cd examples/blog && npm test", false],
])("whether `%s` runs the whole suite: %s", (line, expected) => {
  expect(runsOneOf(line, scriptCommands("test"))).toBe(expected)
})

test("only a real npm pack is packaging", () => {
  const lines = ["npm pack --dry-run --json", "npm pack --help", "npm pack other"]
  expect(lines.map((line) => runsOneOf(line, PACKAGING))).toEqual([true, false, false])
})

const checkOf = (name) => `sh test/${name}_test.sh`
const part = (name, imports) => ({
  ...{ export: name, file: `src/${name}.sh`, imports, owns: [`test/${name}_test.sh`], check: checkOf(name), lines: 10 },
  ...{ responsibility: `Says ${name}.`, ensures: `It returns ${name}.`, errors: "There are none." },
})
const filled = (name) =>
  together(
    write(`src/${name}.sh`, `${name}() { :; }\n`),
    write(`test/${name}_test.sh`, `. ./src/${name}.sh; ${name}\n`),
    finish(),
  )

test("a split run on luff, with a retry one tier up, qualifies, and each criterion can fail", async () => {
  const project = plannedProject(
    `CI: \`npm test && npm pack --dry-run\`\n1. Say both\n   - size: large\n   - check: \`${checkOf("two")}\`\n`,
    { "package.json": { name: "luff", version: "1.0.0", scripts: { test: checkOf("two") } } },
  )
  const wit = "interface one { one: func(); }\ninterface two { two: func(); }"
  const holes = { one: turns(finish(), filled("one")), two: () => filled("two") }
  const holeOf = ({ prompt }) => /(\w+)\.sh must export this/.exec(prompt)[1]
  const model = await scriptedModel({
    splitter: call("split", { wit, parts: [part("one", []), part("two", ["one"])] }),
    builder: (request) => holes[holeOf(request)](request),
  })
  const served = (name) => ({ model: name, modelUrl: model.url, context: 32768 })
  project.settings({ ...served("big"), tiers: { economy: served("small") } })
  const { json } = await project.luff(project.run)
  expect([json.state, json.reason]).toEqual(["verified", undefined])
  const modelsFor = (hole) =>
    model.of("builder").flatMap((request) => (holeOf(request) === hole ? request.body.model : []))
  expect([modelsFor("one"), modelsFor("two").at(-1)]).toEqual([["small", "big"], "small"])

  const { code, stdout } = await project.luff("qualify")
  expect([code, stdout]).toEqual([0, expect.stringMatching(/ qualifies .*Built: 1.a \(big\), 1.b \(small\)/s)])

  const repository = await openRepository(project.dir)
  const unmet = async (change) => {
    const state = readRun(repository, json.run)
    change(state)
    return (await qualify(state, repository.git)).criteria.flatMap(({ id, met }) => (met ? [] : id)).join(" ")
  }
  const everyResult = (change) => (state) => state.evidence.forEach((each) => void Object.assign(each, change))
  const commitOn = (parent, files) => {
    project.git("switch", "-q", "--detach", parent)
    for (const [path, text] of Object.entries(files)) project.put(path, text)
    return project.commitAll()
  }
  /** As if the run had landed and checked this commit. */
  const landing = (head) => (state) => {
    state.head = head
    state.tasks.get("1").commit = head
    everyResult({ tree: project.git("rev-parse", `${head}^{tree}`), exit: 0 })(state)
  }
  const whole = { "src/a.sh": "a\n", "test/a_test.sh": "a\n" }
  const instead = (files) => landing(commitOn(project.base, files))

  expect(await unmet(instead(whole))).toBe("")
  expect(await unmet(instead({ "test/a_test.sh": "a\n" }))).toBe("source")
  expect(await unmet(instead({ "src/a.sh": "a\n" }))).toBe("regression-test")
  expect(await unmet(instead({ ...whole, "notes/world.wit": "" }))).toBe("no-contracts")
  expect(await unmet(instead({ ...whole, "src/b.sh": STUB_MARKER }))).toBe("no-contracts")
  expect(await unmet(landing(commitOn(json.branch, whole)))).toBe("commits")
  expect(await unmet((state) => Object.assign(state, { state: "abandoned" }))).toBe("verified")
  expect(await unmet((state) => delete state.usage.splitter)).toBe("splitter")
  expect(await unmet((state) => delete state.usage.builder)).toBe("builders")
  expect(await unmet(everyResult({ exit: 1 }))).toBe("checks packaging")
  expect(await unmet(everyResult({ tree: "another" }))).toBe("checks packaging")
  expect(await unmet(everyResult({ command: "npm test" }))).toBe("packaging")
  const base = commitOn(project.base, { "package.json": { name: "other", scripts: { lint: "true" } } })
  expect(await unmet((state) => Object.assign(state, { base }))).toBe("own-source checks")

  await project.luff("abandon", "--yes")
  expect(await project.luff("qualify", "--json")).toMatchObject({ code: 1, json: { qualified: false } })
})
