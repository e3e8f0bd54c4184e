import * as fc from "fast-check"
import { expect, test } from "vitest"
import { parsePlan } from "../../src/plan/parse.ts"
import { PlanError } from "../../src/plan/plan.ts"
import { oneTaskPlan, renderPlan } from "../../src/plan/render.ts"

const CLEAN = `# Add slugs to posts

Setup: \`npm ci\`
Check: \`npm test\`

## Tasks

- [ ] 1. Write slugify
  - owns: src/slug.js, test/slug.test.js
  - check: \`node --test test/slug.test.js\`
- [ ] 2. Use it in Post
  - after: 1
`
const essence = ({ title, setup, checks, tasks }) => ({
  title,
  setup,
  checks,
  tasks: tasks.map(({ line: _, ...task }) => task),
})
const seeded = { seed: 7, numRuns: 500 }

test("the documented plan", () => {
  expect(parsePlan(CLEAN)).toMatchObject({
    title: "Add slugs to posts",
    setup: ["npm ci"],
    checks: ["npm test"],
    tasks: [
      {
        id: "1",
        title: "Write slugify",
        line: 8,
        owns: ["src/slug.js", "test/slug.test.js"],
        checks: ["node --test test/slug.test.js"],
      },
      { id: "2", title: "Use it in Post", after: ["1"], checks: [] },
    ],
  })
})

test.each(
  Object.entries({
    "CRLF and a BOM": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
    "other bullets": CLEAN.replaceAll("- ", "* "),
    tabs: CLEAN.replaceAll("  - ", "\t-\t"),
    "bold labels": CLEAN.replace(/(Setup|owns|after):/g, "**$1:**").replace(/([Cc]heck):/g, "**$1**:"),
    "no-break spaces": CLEAN.replace(/(npm|node|Write) /g, "$1\u00a0"),
    "letter case": CLEAN.replace(/Setup|Check|Tasks|owns|check|after/g, (word) => word.toUpperCase()),
    "no backticks": CLEAN.replaceAll("`", ""),
    "blank lines and trailing spaces": CLEAN.replaceAll("\n", "  \n\n"),
    "a numbered list": CLEAN.replaceAll("- [ ] ", ""),
    "every item numbered 1": CLEAN.replace(/- \[ \] \d/g, "1"),
    "no numbers": CLEAN.replace(/ \d\. /g, " "),
    "plain bullets": CLEAN.replace(/\[ \] \d\. /g, ""),
    "no Tasks heading": CLEAN.replace("## Tasks", ""),
    "Tasks as a label": CLEAN.replace("## Tasks", "Tasks:"),
    "Tasks in bold": CLEAN.replace("## Tasks", "**Tasks**"),
    "tasks as headings": CLEAN.replace(/- \[ \] (\d)\./g, "### Task $1:").replaceAll("  - ", "- "),
    "fields that are not indented": CLEAN.replaceAll("  - ", "- "),
    "fields without bullets": CLEAN.replaceAll("  - ", "  "),
    "bold titles": CLEAN.replace(/(\d\. .*)/g, "**$1**"),
    "commands below the tasks": `${CLEAN.replace(/^(Setup|Check).*\n/gm, "")}\nSetup: npm ci\nCheck: npm test\n`,
    "commands as bullets": CLEAN.replace(/^(Setup|Check)/gm, "- $1"),
    "commands as sections": CLEAN.replace(/^(Setup|Check): `(.*)`/gm, "## $1\n\n```sh\n$2\n```"),
    "a remark after a command": CLEAN.replace("`npm test`", "`npm test` (runs `vitest`)"),
    "other words": CLEAN.replace("after: 1", "Depends on: task #1").replace("Setup", "Set-up").replace("owns", "Files"),
    comments: CLEAN.replace("## Tasks", "<!--\nCheck: `false`\n-->\n## Tasks"),
    "a line above the title": `Draft of Tuesday\n\n${CLEAN}`,
    "an underlined title": CLEAN.replace("# Add slugs to posts", "Add slugs to posts\n==="),
    "groups of tasks": CLEAN.replace("- [ ] 2", "### Later\n- [ ] 2"),
    "a plan quoted in a code block": CLEAN.replace("## Tasks", "```\n- [ ] 9. Not a task\nCheck: false\n```\n## Tasks"),
  }),
)("%s give the same plan", (_, text) => {
  expect(essence(parsePlan(text))).toEqual(essence(parsePlan(CLEAN)))
})

test.each([
  ["", 1, /no task/],
  ["- [ ] Something", 1, /no check/],
  [CLEAN.replace("after: 1", "after: 3"), 11, /no such task/],
  [CLEAN.replace("after: 1", "after: the first"), 12, /not a task number/],
  [CLEAN.replace("  - owns", "  - after: 2\n  - owns"), 8, /cycle: 1 after 2 after 1/],
  [`${CLEAN}- [ ] 2. Again`, 13, /own number/],
  [`${CLEAN}- [ ] 3.`, 13, /no title/],
  [CLEAN.replace("src/slug.js", "../other"), 9, /repository's root/],
  [CLEAN.replace("`npm test`", "`npm test"), 4, /never closed/],
  [CLEAN.replace("`npm test`", "`npm test` && npm run lint"), 4, /all of it in backticks/],
  [CLEAN.replace("`npm test`", ""), 4, /has no command/],
  [`${CLEAN}\`\`\`\n`, 13, /never closed/],
  ["x".repeat(300_000), 1, /Shorten/],
  [`Check: x\n${"- [ ] a\n".repeat(501)}`, 502, /at most 500/],
])("invalid plan %# is refused with its line", (text, line, reason) => {
  expect(() => parsePlan(text)).toThrow(expect.objectContaining({ line, reason: expect.stringMatching(reason) }))
})

const fragment = fc.constantFrom(
  ...CLEAN.split("\n"),
  "```",
  "~~~",
  "<!--",
  "-->",
  "## Request",
  "## Setup",
  "## Notes",
  "## Outcomes",
  "> q",
  "check: none",
  "Shell: nix develop -c",
  "    deep",
  "- item",
  "3) Three",
  "---",
  "Check:",
  "Words.",
)
const text = fc
  .array(fc.oneof({ weight: 5, arbitrary: fragment }, fc.string()), { maxLength: 25 })
  .map((lines) => lines.join("\n"))

test("any text gives a plan that survives being rendered, or an error on one of its lines", async () => {
  let plans = 0
  const commandsOf = ({ shell, setup, checks, tasks }) => [
    shell,
    setup,
    checks,
    tasks.map(({ id, checks, after, uncheckable }) => [id, checks, after, uncheckable]),
  ]
  const holds = (given) => {
    let plan
    try {
      plan = parsePlan(given)
    } catch (error) {
      return error instanceof PlanError && error.line <= given.split("\n").length
    }
    plans++
    expect(commandsOf(parsePlan(renderPlan(plan)))).toEqual(commandsOf(plan))
  }
  await fc.assert(fc.property(text, holds), { ...seeded, numRuns: 3000 })
  expect(plans).toBeGreaterThan(100)
})

test("a request and a command stay text, whatever they hold", async () => {
  const words = text
    .map((each) => each.trim())
    .filter((each) => /^[a-z#\->]/i.test(each) && !/^(none|nothing|-$|-\W)/i.test(each))
  await fc.assert(
    fc.property(words, words, (request, check) => {
      expect(parsePlan(renderPlan(oneTaskPlan(request, { setup: [], checks: [check] })))).toMatchObject({
        request,
        setup: [],
        checks: [check],
        tasks: [{ checks: [] }],
      })
    }),
    seeded,
  )
})
