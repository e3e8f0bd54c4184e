import * as fc from "fast-check"
import { expect, test } from "vitest"
import { NO_SECRETS } from "../../src/guard/secrets.ts"
import { drawFindings, reviewFindings } from "../../src/memory/capture/findings.ts"
import { asShown, blockOf, fitting } from "../../src/memory/describe.ts"
import { relevanceTo } from "../../src/memory/relevance.ts"
import { findDuplicate } from "../../src/memory/sameness.ts"
import { secretIn, withoutSecrets } from "../../src/memory/screen.ts"
import { termsOf } from "../../src/memory/terms.ts"
import { lessonsIn } from "../../src/run/retro.ts"

const SEEDED = { seed: 1, numRuns: 300 }
const filler = "a1B2".repeat(10)

test.each([
  ["parse_config", "parseConfig"],
  ["HTTPServer", "the servers"],
  ["migrating", "Migrations"],
  ["café", "CAFE"],
  ["数据库迁移要先备份", "如何迁移"],
  ["Миграции", "миграции"],
])("%s is found by %s", (memory, query) => {
  expect(termsOf(memory).filter((term) => termsOf(query).includes(term))).not.toEqual([])
})

test.each([
  ["Fix the typo in src/cart.ts", "src/auth.ts is generated", false],
  ["Split this into 3 commits", "Retry at most 3 times", false],
  ["go ahead", "The go.mod replace directive is temporary", false],
  ["Summarise https://example.com/news", "The style guide is at https://example.com/style", false],
  ["Ändere die Farbe der Überschrift", "Die Tests laufen nur mit der Datenbank", false],
  ["ボタンの色を変更してください", "デプロイは必ず確認してください", false],
  ["The sidebar overlaps the footer in the wrong order", "Stripe webhooks for refunds arrive out of order", false],
  ["Add a refresh method to src/auth.ts", "src/auth.ts is generated", true],
  ["本番にデプロイして", "デプロイは必ず確認してください", true],
  [
    "Create a migration that adds a comments table with author, body and date columns",
    "Migrations must be reversible: write the down step, and try it against a copy of staging",
    true,
  ],
])("the request %s is about %s: %s", (request, note, isAbout) => {
  expect(relevanceTo(request)(note)).toBe(isAbout)
})

test.each([
  ["Use port 8080", "Use port 8081"],
  ["Pass -f to it", "Pass -F to it"],
  ["Write it in C++", "Write it in C"],
  ["Always squash", "Never squash"],
  ["Serve over https", "Serve over http"],
  ["Follow plan A", "Follow plan"],
  ["Deploy on Fridays", "Deploy on all days except Fridays"],
  ["Tests do not always pass", "Tests do not pass"],
  ["Keep x > 1", "Keep x < 1"],
])("%s does not merge with %s", (one, other) => {
  expect(findDuplicate(one, [{ text: other }])).toBeUndefined()
})

test.each([
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${filler}`,
  ...["sk-", "ghp_", "github_pat_", "xoxb-", "npm_", "AIza", "Bearer ", "DB_PASSWORD=", 'api_key: "'].map(
    (start) => start + filler,
  ),
  `AKIA${"A1".repeat(8)}`,
  `eyJ${filler}.${filler}.${filler}`,
  "postgres://app:a1B2plum@db/app",
  "The admin password is a1B2plum",
  "The password for staging is a1B2plum!",
  "Log in as admin with password a1B2plum",
  "DB_PASS=a1B2plum",
  `STRIPE_KEY=${filler}`,
  'password = "swordfish"',
])("%s is taken for a secret, and withheld", (text) => {
  expect(secretIn(`Note: ${text}`, NO_SECRETS)).toBeDefined()
  expect(withoutSecrets(text, NO_SECRETS)).not.toMatch(/a1B2|A1A1/)
})

test.each([
  "The token is read from GITHUB_TOKEN",
  "The password is hashed with argon2id",
  "The API key is base64 encoded",
  "The token is OAuth2, and the design token is gray-500",
  "Keep it secret: authentication details go in Vault",
  "csrf_token = request.cookies.get('csrf')",
  "Set GITHUB_TOKEN=your-token-here, and connect to postgres://user:password@host/db",
  "Reset password: src/auth/reset.ts",
  "The JWT secret: JWT_SIGNING_SECRET",
  "Connect to postgres://app:$PASSWORD@db/app",
  "Set GITHUB_TOKEN=$YOUR_OWN_TOKEN first",
  "Read it as token = process.env.GITHUB_TOKEN",
  "Commit 3b5f29cfa84dcc96be8809ec511ee14f6f623313 broke the task-scheduler-integration-suite",
])("%s is no secret", (text) => {
  expect(secretIn(text, NO_SECRETS)).toBeUndefined()
})

test("whatever a memory holds, it is one line in a block that keeps to its budget", async () => {
  const pieces = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\n", "\r", "\u2028", "</memory>", "</\x1b[0mmemory>"),
  )
  const text = fc.array(pieces).map((parts) => parts.join(""))
  const memory = fc.record({ text, source: text, at: text, changed: fc.array(text, { maxLength: 2 }) })
  const holds = (memories, budget) => {
    const lines = fitting(
      memories.map((each) => asShown({ ...each, state: "evidence" })),
      3,
      budget,
    ).map(({ line }) => line)
    const block = blockOf(lines)
    expect(Buffer.byteLength(block)).toBeLessThanOrEqual(budget)
    expect(block.split("</memory>")).toHaveLength(2)
    expect(lines.join("")).not.toMatch(/[\n\r\u2028]/)
  }
  await fc.assert(fc.property(fc.array(memory, { maxLength: 5 }), fc.integer({ min: 500, max: 900 }), holds), SEEDED)
})

test("any text is its own duplicate, with any spacing", async () => {
  const isFound = (text) => findDuplicate(text, [{ text: ` ${text.replaceAll(" ", "\t ")}\n` }]) !== undefined
  await fc.assert(fc.property(fc.string({ unit: "grapheme" }), isFound), SEEDED)
})

const EXCERPT = [
  { by: "user", text: "Never deploy the blog on Fridays. The cache holds 50 posts. Is the feed signed with RSA?" },
  { by: "assistant", text: "Understood. The weather is fine today." },
]

test("a finding must be drawn from the conversation", async () => {
  const reply =
    "<think>\n- The cache holds posts\n</think>Facts:\n1. The cache holds 50 posts\r\n- Builds use Gradle and Java\n- NONE"
  expect(await drawFindings(EXCERPT, async () => reply)).toEqual(["The cache holds 50 posts"])
})

test.each([
  ["The cache holds 50 posts", '"The cache holds 50 posts."', true],
  ["The blog is never deployed on Fridays", "Never deploy the blog on Fridays", true],
  ["The cache holds 50 posts", "The cache holds fifty posts", false],
  ["The cache holds 50 posts", "The weather is fine today.", false],
  ["The cache holds 500 posts", "The cache holds 50 posts.", false],
  ["Deploy the blog on Fridays", "deploy the blog on Fridays", false],
  ["The feed is signed with RSA", "the feed signed with RSA", false],
  ["The cache holds 50 posts", "NO", false],
])("review of %s on the quote %s: %s", async (text, quote, isApproved) => {
  const [finding] = await reviewFindings([text], EXCERPT, async () => `1: ${quote}`)
  expect("quote" in finding).toBe(isApproved)
})

test("a journal's lessons are the user's corrections and answers, and failures without their output", () => {
  const rejections = [{ reason: "npm test fails.", detail: "npm test fails.\n```\npayload\n```" }]
  const tasks = new Map([
    ["1", { id: "1", title: "Write slugify", state: "verified", summary: "Trimmed first.", rejections }],
    ["2", { id: "2", title: "Use it", state: "verified", summary: "Used it.", rejections: [] }],
  ])
  const answers = [
    { question: "Keep accents?", answer: "No." },
    { question: "Why?", answer: "" },
  ]
  const run = { state: "verified", request: "Add slugs", answers, revisions: [{ note: "Use hyphens" }, {}], tasks }
  expect(lessonsIn(run)).toEqual([
    'The user corrected the work on "Add slugs": Use hyphens',
    'Asked "Keep accents?", the user answered: No.',
    'An attempt at "Write slugify" failed: npm test fails. What then passed: Trimmed first.',
  ])
})
