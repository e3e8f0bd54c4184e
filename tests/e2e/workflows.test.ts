import { expect, test } from "vitest"
import { nothingLeft, sleeping, statesOf } from "../support/loop.ts"
import { finish, scriptedModel, shell, together, turns, write } from "../support/model.ts"
import { makeProject } from "../support/project.ts"

const PRICE = "export function price(n) {\n  if (n > 9) {\n    return n * 2\n  } else {\n    return n * 3\n  }\n}\n"
const NEAT = "export const price = (n) => n * (n > 9 ? 2 : 3)\n"
const testOf = (body) => `import assert from "node:assert"\nimport { price } from "../src/price.js"\n${body}\n`
const SHOP = { "package.json": { type: "module" }, "src/price.js": PRICE, "notes.txt": "one\n" }
const writes = (path, text) => together(write(path, text), finish())

const OVERHAUL = `# Rebuild the prices

## Tasks

- [ ] 1. Record the prices
  - owns: test/contract.js
  - check: \`node test/contract.js\`
- [ ] 2. Describe the design
  - owns: ARCHITECTURE.md
- [ ] 3. Rewrite price
  - owns: src/price.js, test
  - rewrites: test
  - check: \`node src/price.js\`
`

test("an overhaul records a contract that can fail, and no edit, slice or revision gets round it", async () => {
  const project = makeProject(SHOP)
  const model = await scriptedModel({
    planner: turns(
      write("IMPLEMENTATION_PLAN.md", "# All at once\n\n- [ ] 1. Rewrite it\n  - check: `node src/price.js`\n"),
      write("IMPLEMENTATION_PLAN.md", OVERHAUL),
    ),
    builder: turns(
      writes("test/contract.js", testOf("price(1)")),
      writes("test/contract.js", testOf("assert.deepEqual([price(1), price(10)], [3, 20])")),
      writes("ARCHITECTURE.md", "One expression.\n"),
      together(write("src/price.js", "export const price = (n) => n * 3\n"), writes("test/contract.js", testOf(""))),
      finish(),
      writes("src/price.js", NEAT),
    ),
  })
  const planned = await project.luff("ask", "/overhaul Rebuild the prices", "--json", model.flags)
  expect([planned.code, planned.json.cause]).toEqual([3, "awaiting-approval"])
  expect(model.of("planner").map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining("This is an overhaul"),
    expect.stringContaining("at least three tasks"),
  ])

  // The user's edit takes the contract, the kinds and the order out of the plan again.
  project.put("IMPLEMENTATION_PLAN.md", OVERHAUL)
  const { json, stderr } = await project.luff("resume", "--yes", "--json")
  expect([json.state, statesOf(json)]).toEqual(["verified", ["verified", "verified", "verified"]])
  expect(stderr.match(/(?<=is refused\. )[^.:]+/g)).toEqual([
    "The contract cannot fail",
    "The change alters the contract",
    "The contract is broken",
  ])
  expect(model.of("builder").at(-1).prompt).toContain("One expression.")
  expect(project.git("show", `${json.branch}:test/contract.js`)).toContain("[3, 20]")

  const weaker = project.put("../weaker.md", OVERHAUL.replace("node test/contract.js", "node src/price.js"))
  const revised = await project.luff("revise", "--plan", weaker, "--yes")
  expect([revised.code, revised.stderr]).toEqual([2, expect.stringContaining("The contract is recorded")])
  expect((await project.luff("status", "--json")).json.state).toBe("verified")
})

test("simplify refactors uncommitted code, and apply changes the file and nothing else", async () => {
  const check = testOf("assert.deepEqual([price(1), price(10)], [3, 20])")
  const project = makeProject({ ...SHOP, "src/price.js": "", "test/price.js": check })
  project.put("src/price.js", PRICE)
  project.put("notes.txt", "two\n")
  project.git("add", "notes.txt")
  const before = project.checkout()
  const model = await scriptedModel({
    builder: turns(
      writes("src/price.js", NEAT.replace("2", "3")),
      writes("src/price.js", NEAT),
      "Hm.",
      finish("done", "It is plain."),
    ),
  })
  const simplify = ["simplify", "--check", "node test/price.js", "--yes", model.flags]
  const { json } = await project.luff(...simplify, "--json")
  expect([json.state, json.tasks[0].attempts, project.checkout()]).toEqual(["verified", 2, before])
  expect(model.of("builder")[0].prompt).toMatch(/`src\/price.js`: 1-7.*Behaviour must stay the same/s)

  project.put("later.txt", "x\n")
  const applied = await project.luff("apply")
  expect([project.read("src/price.js"), project.read("later.txt")]).toEqual([NEAT, "x\n"])
  expect(project.checkout()).toMatchObject({ head: before.head, staged: before.staged })

  // A builder that only stops has not found that there is nothing to do.
  const again = await project.luff(...simplify)
  expect([again.code, again.stdout]).toEqual([
    0,
    expect.stringMatching(/Nothing to simplify.*2 attempts.*It is plain/s),
  ])

  await project.startProgram(["sh", "-c", /take the work back: (.*)/.exec(applied.stdout)[1]], {
    cwd: `${project.dir}/test`,
  }).done
  expect(project.read("src/price.js")).toBe(PRICE)
})

test("with no terminal, /away takes a plan into the background, and /stop stops it", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const model = await scriptedModel({ builder: shell("sleep 600") })
  const ask = (line, ...flags) => project.luff("ask", line, "--json", flags, model.flags)
  const ending = async (...words) =>
    ask(...words).then(({ code, json }) => [code, json.cause ?? json.state ?? json.error])

  expect(await ending('/plan "Add a" --check "test -f a" --yes')).toEqual([3, "awaiting-approval"])
  expect(await ending("/away")).toEqual([0, "running"])
  await sleeping(project)
  expect(await ending("/stop")).toEqual([0, "interrupted"])
  await nothingLeft(project)
  expect(await ending("/abandon")).toEqual([0, "abandoned"])
})
