import { cpSync, readFileSync, renameSync, statSync } from "node:fs"
import { join } from "node:path"
import { chromium } from "playwright-core"
import { expect, onTestFinished, test } from "vitest"
import { opencodeBinary } from "../../src/hosts/opencode/binaries.ts"
import { findProgram } from "../../src/system/programs.ts"
import { approved, begun, CONTROL, HOSTILE, landed, titles, writtenRun } from "../report/journal.ts"
import { patiently, planFor, plannedProject } from "../support/loop.ts"
import { call, finish, scriptedModel, steps, together, turns, verdict, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, makeProject, processesWith, ROOT } from "../support/project.ts"
import { openProgram, openTerminal } from "../support/terminal.ts"

const SECRET = "sk-live-9f8e7d6c5b4a"
/** A spinner costs more processor time than all the rest. */
const STILL = { OPENCODE_CLI_CONFIG_CONTENT: '{"animations": false}' }
const SHELL_CODE = "$(touch owned) `touch owned`"

test("the TUI and a second terminal show a run as it goes, and say when the user is needed", async () => {
  const project = makeProject({ "README.md": "Hello\n" })
  const held = Promise.withResolvers()
  const model = await scriptedModel({
    planner: turns(call("ask_user", { questions: ["Which files?"] }), write("IMPLEMENTATION_PLAN.md", planFor("a"))),
    builder: steps(
      write("a", "x\n"),
      held.promise.then(() => finish()),
    ),
  })
  const tui = openTerminal(project, model.flags, STILL)
  await tui.shows("scripted")
  tui.type("/develop Add files")
  await tui.answer("/develop Add files", "")
  await tui.shows("A question waits for your answer: Add files")
  await tui.answer("luff run 1: needs you", "Two")
  await tui.answer("The plan waits for your approval: Add files", "yes")

  const second = openTerminal(project, ["status", "--watch"])
  for (const terminal of [tui, second]) {
    await terminal.shows("write a")
    const screen = await terminal.shows("3 of 2,000 requests")
    expect(screen).toMatch(/Task 1: building, attempt 1.*▸ 1 Add a/s)
  }
  held.resolve()
  await tui.shows("luff run 1 is verified")
  expect(await second.shows("luff exited with 0")).not.toContain("▸")
})

test("the user's own OpenCode shows nothing without a run, and 100 tasks in any width", async () => {
  const project = makeProject({})
  const model = await scriptedModel({ luff: "Hello.", other: "Title" })
  const plugin = join(project.root, "store/plugin")
  cpSync(join(ROOT, "dist/plugin"), plugin, { recursive: true })
  const own = {
    package: "@opencode/ai/providers/openai-compatible",
    settings: { baseURL: model.url },
    models: { big: {} },
  }
  const config = { model: "own/big", update: "disable", providers: { own }, plugins: [plugin] }
  project.put(join(project.home, ".config/opencode/opencode.json"), config)
  // The folder becomes a repository only once the TUI is open.
  const [git, aside] = [join(project.dir, ".git"), join(project.root, "git")]
  renameSync(git, aside)
  const tui = openProgram(project, [opencodeBinary(), "--standalone"], { ...STILL, OPENCODE_DISABLE_MODELS_FETCH: "1" })
  await tui.answer("Luff · big", "hi")
  expect(await tui.shows("Hello.")).not.toContain("luff run")

  renameSync(aside, git)
  const run = writtenRun(project)
  const names = titles(100).with(49, `Safe${HOSTILE}`)
  run.record(
    approved(names),
    titles(49).map((name) => landed(name.slice(5), project.base)),
    begun("50"),
  )
  expect(await tui.shows("49/100 done")).toMatch(/… \d+ verified.*✓ 49 Step 49.*▸ 50 Safe�+img.*… \d+ pending/s)
  tui.resize(70, 20)
  await patiently(() => expect(tui.screen()).toMatch(/49\/100 done · \d+s · Task 50: building/))
  run.record({ type: "abandoned", refs: [] })
  await patiently(() => expect(tui.screen()).not.toContain("luff run"))
})

test("a failed run in the background: its notification, its text in a terminal, and its page in a browser", async () => {
  const hidden = "Check: `npm test`\nHidden check: `node --test unseen/`\nHidden files: unseen"
  const plan = `# Slugs ${SHELL_CODE}\n\n${hidden}\n\n- [ ] 1. Lower case <b>now</b>\n`
  const project = plannedProject(plan, { ...BLOG, ".gitignore": ".env\nunseen\n" })
  project.put(".env", `API_KEY=${SECRET}\n`)
  project.put(
    "unseen/a.test.js",
    'import { test } from "node:test"\ntest("unseen name", () => { throw "unseen words" })\n',
  )
  project.put(".luff/config.jsonc", { notifyCommand: "touch cloned" })
  project.put("../bin/notify-send", '#!/bin/sh\nprintf "%s\\n" "$@" > ../desktop\nexit 1\n', 0o755)
  project.settings({ notify: true, notifyCommand: 'echo "$LUFF_STATE $LUFF_CAUSE $LUFF_MESSAGE" > ../told; sleep 600' })
  const noisy = `${FIXED_SLUG}/* ${HOSTILE} */\nconsole.log(${JSON.stringify(HOSTILE)})\n`
  const model = await scriptedModel({
    builder: turns(
      together(write("src/slug.js", noisy), finish("done", HOSTILE)),
      finish("blocked", `${SHELL_CODE} ${HOSTILE}`),
    ),
    auditor: verdict({ findings: [`${HOSTILE} ${SECRET}`] }),
  })
  const env = { PATH: `${project.root}/bin:${project.env.PATH}` }
  const started = await project.start([project.run, "--detach", model.flags], { env }).done
  onTestFinished(() => {
    for (const { pid } of processesWith(project.root)) process.kill(pid)
  })
  expect(started.stderr).toContain('Ignored "notifyCommand"')
  const watched = await project.luff("status", "--watch")
  expect(watched.code).toBe(1)

  await patiently(() =>
    expect(project.read("../told")).toContain(`blocked task-blocked The whole result is blocked: ${SHELL_CODE}`),
  )
  await patiently(() =>
    expect(project.read("../desktop")).toMatch(/^--app-name=luff\n--\nmy project: luff run 1 is blocked\n.*&lt;script/),
  )
  expect([project.has("owned"), project.has("cloned")]).toEqual([false, false])

  const before = project.checkout()
  const report = ["report", "--json", "--output", project.put("../private.html", "", 0o600)]
  const commands = [["status", "--json"], ["evidence"], ["diff", "--json"], report]
  const printed = await Promise.all(commands.map((args) => project.luff(args)))
  expect([watched, ...printed].filter(({ stdout, stderr }) => CONTROL.test(stdout + stderr))).toEqual([])
  await openTerminal(project, ["diff"]).shows("+/* <U+001B>]0;owned<U+0007><U+001B>[2J<U+202E>")
  project.git("config", "diff.external", "true")
  expect((await project.luff("diff")).stdout).toContain(HOSTILE)
  project.git("config", "--unset", "diff.external")

  const { file, url } = printed.at(-1).json
  expect([project.checkout(), statSync(file).mode & 0o777]).toEqual([before, 0o600])
  expect(readFileSync(file, "utf8").match(new RegExp(`unseen|${SECRET}|${CONTROL.source}`, "gu"))).toBeNull()
  const refused = await project.luff("report", "--output", "package.json")
  expect([refused.code, project.read("package.json")]).toEqual([2, BLOG["package.json"]])
  if (process.env.CI || findProgram("chromium")) await expectInBrowser(url)
})

async function expectInBrowser(url) {
  const browser = await chromium.launch({ executablePath: findProgram("chromium") })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ colorScheme: "light" })
  const heard = []
  page.on("request", (request) => heard.push(request.url())).on("console", (message) => heard.push(message.text()))
  await page.goto(url)
  expect([heard, await page.locator("script, img, h3 b").count()]).toEqual([[url], 0])
  expect(await page.locator("h2").allInnerTexts()).toEqual(["Plan", "Graph", "Timeline", "Tasks", "Verdicts", "Tokens"])
  expect(await page.locator("#task-final").innerText()).toContain("A hidden check failed.")

  const [diff, red, green] = [".file", ".red", ".green"].map((kind) => page.locator(`#task-1 ${kind}`))
  expect(await diff.innerText()).toContain("<U+202E><U+200F><U+009B><img src=x>")
  expect([await red.innerText(), await green.innerText()]).toEqual([
    expect.stringContaining("1 failed"),
    expect.stringContaining("exit status 0"),
  ])
  const [left, right] = [await diff.boundingBox(), await red.boundingBox()]
  expect([right.y, right.x > left.x + left.width]).toEqual([left.y, true])

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor)
  const light = await background()
  await page.emulateMedia({ colorScheme: "dark" })
  expect(await background()).not.toBe(light)
  await expect(page.addScriptTag({ content: "document.title = 'owned'" })).rejects.toThrow("Content Security Policy")
}
