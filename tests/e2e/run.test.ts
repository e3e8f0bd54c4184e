import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { call, finish, scriptedModel, shell, steps, together, turns, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug, makeProject, ONE_TASK } from "../support/project.ts"

const TWO_TASKS = `# Add slugs to posts

Check: \`npm test\`

## Assumptions
- Slugs need not be unique.

## Tasks
- [ ] 1. Use slugs in posts
  - after: 2
  - check: \`node --test test/post.test.js\`
- [ ] 2. Lower the case in slugify
  - owns: src/slug.js
  - check: \`node --test test/slug.test.js\`
`
const POST = `import { slugify } from "./slug.js"
export const createPost = (title, body) => ({ title, body, slug: slugify(title) })
`
const POST_TEST = `import assert from "node:assert/strict"
import { test } from "node:test"
import { createPost } from "../src/post.js"
test("has a slug", () => assert.equal(createPost("A B", "").slug, "a-b"))
`
const buildBoth = (request) =>
  request.task === "Use slugs in posts"
    ? together(write("src/post.js", POST), write("test/post.test.js", POST_TEST), finish())
    : fixSlug

test("a request becomes a plan, a proved branch and, on apply, the user's own commits", async () => {
  const project = makeProject({ ...BLOG, "AGENTS.md": "Prefer small functions." })
  const model = await scriptedModel({
    planner: steps(call("grep", { pattern: "slugify" }), write("IMPLEMENTATION_PLAN.md", TWO_TASKS)),
    builder: buildBoth,
  })
  const request = "add slugs to posts, `as is` & $(nothing else)"
  const { code, json, stderr } = await project.luff("run", request, "--yes", "--json", model.flags)

  expect(json).toMatchObject({
    state: "verified",
    branch: `luff/${json.run}`,
    assumptions: ["Slugs need not be unique."],
  })
  expect(code).toBe(0)
  expect(json.tasks).toMatchObject([
    { id: "1", state: "verified" },
    { id: "2", state: "verified" },
  ])
  expect(json.usage).toEqual({ requests: 7, input: 700, cached: 0, output: 70 })
  expect(project.git("log", "--format=%s", `main..${json.branch}`)).toBe(
    "Use slugs in posts\nLower the case in slugify",
  )
  expect(project.git("status", "--porcelain")).toBe("?? IMPLEMENTATION_PLAN.md")
  expect(project.read("IMPLEMENTATION_PLAN.md")).toContain(`> ${request}\n`)
  expect(project.worktrees()).toBe(0)
  expect(stderr).toMatch(
    /will run these commands.*\n +task 1 +node --test test\/post.test.js\n.*\n +the result +npm test/,
  )
  expect(stderr).not.toContain("\x1b")

  expect(model.requests.map(({ role }) => role).join(" ")).toBe(
    "planner planner builder auditor builder auditor auditor",
  )
  expect(model.of("planner")[1].results[0]).toContain("slug.js")
  const [first, second] = model.of("builder")
  expect(second.body.messages).toHaveLength(2)
  expect(first.prompt).toContain("Prefer small functions.")
  expect(first.prompt).not.toContain("Use slugs in posts")
  expect([second.system, second.body.tools]).toEqual([first.system, first.body.tools])
  expect(model.requests.at(-1).prompt).toMatch(/src\/post.js.*src\/slug.js/s)
  expect(readFileSync(join(project.dir, ".git/luff/runs", json.run, "progress.md"), "utf8")).toMatch(
    /\[x\] 1.*\[x\] 2/s,
  )

  const status = await project.luff("status")
  expect(status.stdout).toContain("`node --test test/slug.test.js` passes (2 passed), and failed before")
  expect(status.stdout).toMatch(/src\/slug.js {2}\+1 -1.*Slugs need not be unique.*700 tokens in/s)
  expect((await project.luff("diff")).stdout).toContain("+  return title.trim().toLowerCase()")
  const { evidence } = (await project.luff("evidence", "--json")).json
  expect(evidence.filter(({ command }) => command === "npm test")).toMatchObject([
    { commit: project.base, exit: 1 },
    { commit: json.head, exit: 0 },
  ])

  expect((await project.luff("apply")).code).toBe(0)
  expect(project.checkout()).toMatchObject({ head: json.head, status: "" })
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main")
})

test("one task costs the builder's and the auditor's own steps, and leaves the checkout alone", async () => {
  const project = makeProject()
  project.git("switch", "-qc", "feature")
  project.put("feature.txt", "only on this branch\n")
  const base = project.commitAll()
  project.put("src/post.js", "// stashed\n")
  project.git("stash", "-q")
  project.put("src/post.js", "// staged\n")
  project.git("add", "-A")
  project.put("src/post.js", "// unstaged\n")
  project.put("notes.txt", "untracked\n")
  const before = project.checkout()
  const edit = call("edit", { path: "src/slug.js", oldString: "trim()", newString: "trim().toLowerCase()" })
  const model = await scriptedModel({ builder: steps(edit, shell("pwd; cat src/post.js"), finish()) })
  const { json, stderr } = await project.luff(ONE_TASK, model.flags)

  expect(json).toMatchObject({ state: "verified", base })
  expect(model.requests.map(({ role, tools }) => `${role}: ${tools}`)).toEqual([
    ...Array(3).fill("builder: edit,finish,obs_recall,read,shell,write"),
    "auditor: obs_recall,read,shell,verdict",
  ])
  const seen = model.requests[2].results[1]
  expect(seen).toContain(join(project.home, ".local/share/luff/worktrees"))
  expect(seen).toContain("createPost")
  expect(stderr).toContain("uncommitted edits: src/post.js, notes.txt")
  expect(project.checkout()).toEqual(before)
})

test("a Python project is planned, with its check found, and its caches stay out of the commit", async () => {
  const project = makeProject({
    "stats.py": "def mean(values):\n    return sum(values) / (len(values) + 1)\n",
    "test_stats.py": "from stats import mean\n\ndef test_mean():\n    assert mean([2, 4]) == 3\n",
  })
  const model = await scriptedModel({
    planner: "Here it is:\n```markdown\n# Mend mean\n\n## Tasks\n1. Divide by the length in stats.py\n```",
    builder: steps(
      write("stats.py", "def mean(values):\n    return sum(values) / len(values)\n"),
      shell("python3 -m pytest -q"),
      finish(),
    ),
  })
  const { json } = await project.luff("run", "the mean is wrong", "--yes", "--json", model.flags)

  expect(json.tasks).toMatchObject([{ state: "verified", checks: [{ command: "python3 -m pytest", red: "tests" }] }])
  expect(model.of("builder")[2].results[1]).toContain("1 passed")
  expect(json.changes.map(({ path }) => path)).toEqual(["stats.py"])
})

test("saying done over a red check fails after three attempts, with the work kept", async () => {
  const project = makeProject()
  const model = await scriptedModel({ builder: steps(write("notes.md", "tried\n"), "DONE. All 2 tests pass.") })
  const { code, json } = await project.luff(ONE_TASK, model.flags)

  expect([code, json.state, json.tasks[0].state, json.head]).toEqual([1, "failed", "failed", project.base])
  expect([model.of("builder").length, model.of("auditor").length]).toEqual([6, 0])
  expect(project.git("show", `refs/luff/${json.run}/tasks/1:notes.md`)).toBe("tried")
  expect(await project.luff("apply")).toMatchObject({ code: 1, stderr: expect.stringContaining("not verified") })
})

test("work that the plan says no check can show ends unproved, and can be applied", async () => {
  const project = makeProject()
  project.put("../plan.md", "- [ ] Write a README\n  - check: none\n")
  const model = await scriptedModel({ builder: together(write("README.md", "# Blog\n"), finish()) })
  const { code, json } = await project.luff("run", "--plan", "../plan.md", "--yes", "--json", model.flags)

  expect([code, json.state, json.tasks[0].state]).toEqual([4, "unproved", "unproved"])
  expect((await project.luff("apply")).stdout).toContain("unproved")
  expect(project.read("README.md")).toBe("# Blog\n")
})

test("a builder that repeats itself is warned once and cut short, as is one that never ends, and its work is still checked", async () => {
  const project = makeProject()
  project.settings({ steps: 12 })
  const cycle = ({ step }) => shell(step % 2 ? "ls" : "cat src/slug.js")
  const editsAndLooks = ({ step }) => (step % 2 ? shell("ls") : write("src/slug.js", FIXED_SLUG + "\n".repeat(step)))
  const model = await scriptedModel({ builder: turns(shell("npm test"), cycle, editsAndLooks) })
  const { json, stderr } = await project.luff(ONE_TASK, model.flags)

  expect(stderr.match(/been warned|kept repeating|ran out of steps/g)).toEqual([
    "been warned",
    "kept repeating",
    "been warned",
    "kept repeating",
    "ran out of steps",
  ])
  // The request that is under way when a turn is cut may have left already.
  expect(model.of("builder").length).toBeLessThanOrEqual(7 + 8 + 12 + 5)
  expect(Math.max(...model.requests.map(({ warnings }) => warnings))).toBe(1)
  expect(json.state).toBe("verified")
})

test("a full window is compacted with no model request, and the task stays in it", async () => {
  let made = 0
  const builder = () =>
    ++made < 7 ? { ...shell(`seq ${made}000 ${made}600`), promptTokens: made % 3 ? 3000 : 7000 } : fixSlug
  const model = await scriptedModel({ builder })
  const { json } = await makeProject().luff(ONE_TASK, model.flags, "--context", "8192")

  expect(json.state).toBe("verified")
  expect(model.requests).toHaveLength(8)
  const last = JSON.stringify(model.of("builder").at(-1).body.messages)
  expect(last).toContain("## Your task\\nMake slugs lower case")
  expect(last).not.toContain("1599")
})
