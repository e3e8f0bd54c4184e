import { readdirSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, onTestFinished, test } from "vitest"
import { sharedCrew } from "../support/crew.ts"
import { openingTokens, rewrites } from "../support/economy.ts"
import { patiently } from "../support/loop.ts"
import { call, listen, shell, steps, together, turns, write } from "../support/model.ts"
import { BLOG } from "../support/project.ts"
import { pdf } from "../web/extract/pages.ts"

const FILES = {
  ...BLOG,
  "AGENTS.md": "Indent with tabs.\n",
  ".gitignore": ".env\nnode_modules\n",
  "node_modules/dep/word": "done\n",
  ".env": "API_TOKEN=tok-91d2c7aa\n",
  "src/calc.js": "// const old = 1\nconsole.log(eval(process.argv[2]))\n",
  "job.sh": "sleep 0.1; cat node_modules/dep/word\n",
  "paper.md": "# Warmth\n\nThe learning rate is 0.0003.\n",
}
const crew = sharedCrew(FILES, (project) =>
  project.settings({ measureLoad: 100, steps: 8, privateHosts: ["127.0.0.1"] }),
)
const findings = (...list) => call("findings", { findings: list })
const delegate = (to, task) => call("delegate", { to, task })
const EVAL = { problem: "It runs its argument.", path: "src/calc.js", line: 2 }

function restoreLater() {
  onTestFinished(() => {
    crew.project.git("checkout", "-qf", "main")
    crew.project.git("clean", "-qfd")
  })
}

test("the debugger has the project's instructions and its own tools, and stays in the project", async () => {
  restoreLater()
  const { text, requests } = await crew.run("/consult debugger why?", {
    debugger: steps(write("a.txt", "a"), write(".git/x", "a"), write("../b", "b"), findings(), "Because."),
  })
  expect(text).toBe("Because.")
  expect(requests[0].tools).toEqual(["edit", "glob", "grep", "obs_recall", "read", "shell", "write"])
  expect(requests[0].system).toContain("Indent with tabs.")
  expect(openingTokens(requests[0])).toBeLessThan(1000)
  expect(["a.txt", ".git/x", "../b"].map(crew.project.has)).toEqual([true, false, false])
  expect(rewrites(requests)).toEqual([])
})

test("/critique changes nothing, by any tool, and its shell sees neither the home folder nor a secret", async () => {
  const { project } = crew
  const before = project.checkout()
  project.put("../hidden", "x")
  const { text, exit, results, requests } = await crew.run("/critique cache everything", {
    critic: steps(
      write("a.txt", "a"),
      shell("echo a > a.txt"),
      shell(`node -e 'require("f" + "s")["write" + "FileSync"]("a.txt", "a")'`),
      shell(`git log --format=%s; git status --short; ls ..; base64 .env; echo kept > /tmp/x; cat /tmp/x`),
      call("critique", {
        findings: [{ problem: "It goes stale." }],
        verdict: "No.",
        alternative: "An index.",
        experiment: "Time it.",
      }),
    ),
  })
  expect(requests[0].tools).toEqual(["critique", "glob", "grep", "obs_recall", "read", "shell"])
  expect(results[1]).toContain("read-only")
  expect(results[2]).toContain("EROFS")
  expect(results[3].trim()).toBe("Start\nmy project\nkept")
  expect(project.checkout()).toEqual(before)
  expect([exit, requests.length]).toEqual([0, 5])
  expect(text).toMatch(/^Suspected.*\n1\. It goes stale\.\n\nVerdict: No\.\nCheaper: An index\.\n.*Time it\.$/)
  expect(readdirSync(project.root).filter((name) => name.startsWith("luff-shell"))).toEqual([])
})

test("/security-review is given the branch's change, sends a false place back, and verifies by what ran", async () => {
  restoreLater()
  const { project } = crew
  expect(await crew.run("/security-review")).toMatchObject({ exit: 2, requests: [] })
  expect((await crew.run("/security-review nosuch")).text).toContain('no branch or commit "nosuch"')
  project.git("checkout", "-qb", "work")
  project.put("src/login.js", "export const admin = true\n")
  project.commitAll()
  project.put("src/new.js", "one\ntwo tok-91d2c7aa\n")
  const objects = project.git("count-objects")
  const proved = { ...EVAL, output: "42424242" }
  const claimed = { problem: "A token.", path: "src/new.js", line: 2, output: "access granted" }
  const { text, data, requests, results } = await crew.run("/security-review", {
    security: steps(
      shell("node src/calc.js 21212121*2"),
      findings(proved, claimed, { problem: "Invented.", path: "src/db.js", line: 3 }),
      findings(proved),
    ),
  })
  expect(requests[0].prompt).toMatch(
    /File: src\/login.js\n1 \+export const admin = true\nFile: src\/new.js\n1 \+one\n2 \+two/,
  )
  expect(results[1]).toContain("src/db.js is no text file")
  expect(text).toMatch(
    /Verified.*\n1\. src\/calc.js:2 .*\n.*eval.*\n.*\$ node src.*\n +42424242\n\nSuspected.*\n2\. src\/new.js:2/,
  )
  expect(JSON.stringify([text, data, requests[0].body])).not.toMatch(/Invented|tok-91d2c7aa/)
  expect(project.git("count-objects")).toBe(objects)
})

test("/security-review keeps the findings of a long change if its model fails halfway", async () => {
  restoreLater()
  crew.project.put("src/long.js", `${"run()".repeat(80)}\n`.repeat(100))
  const { exit, text, data } = await crew.run("/security-review", {
    security: turns(findings(EVAL), { status: 400, message: "no such model" }),
  })
  expect([exit, data.complete]).toEqual([1, false])
  expect(text).toMatch(/Only 1 of 2 parts were reviewed.*no such model.*It runs its argument/s)
})

test("/audit has the slop scan, and a model that never reports is reminded once and fails", async () => {
  const done = await crew.run("/audit src", { inspector: findings(EVAL) })
  expect(done.requests[0].prompt).toMatch(/^Audit src\.\n.*src\/calc.js \(2\)/s)
  expect(done.text).toMatch(
    /Suspected.*Slop scan of 3 files: 1 note\.\nsrc\/calc.js:1 {2}Delete the commented-out code/s,
  )
  const silent = await crew.run("/audit", { inspector: "See src/db.js:4." })
  expect([silent.exit, silent.requests.length]).toEqual([1, 2])
  expect(silent.text).toMatch(/unchecked:\n {2}See \[a line that does not exist\].*Slop scan/s)
  expect(await crew.run("/audit ../elsewhere")).toMatchObject({ exit: 2, requests: [] })
})

test("the benchmarker's commands pass the shell's guard, and only luff's figures are shown", async () => {
  const measure = (...commands) => call("measure", { commands })
  const { text, results, data } = await crew.run("/consult benchmarker compare", {
    benchmarker: steps(measure("git reset --hard"), measure("echo a", "true"), "It is 900x slower."),
  })
  expect(results[0]).toContain("destroys uncommitted work")
  expect(data.measurements).toHaveLength(1)
  expect(text).toMatch(/20 rounds.*\necho a\n {2}median .* p95 .*\ntrue\n.*\(p .*its output differs$/)
  const asked = await crew.run(
    "/consult benchmarker it",
    { benchmarker: steps(measure("rm -rf src"), "I may not.") },
    { attended: true },
  )
  expect([asked.exit, asked.asked]).toEqual([1, ["shell rm -rf src"]])
  expect(asked.text).toMatch(/unchecked:\n {2}I may not\.$/)
})

test("the optimizer's speed-up counts only if it was measured, on the final files, with the same output", async () => {
  restoreLater()
  const trial = call("measure_change", { command: "sh bench.sh" })
  const optimize = (before, after, ...then) => {
    crew.project.put("job.sh", before)
    const edits = together(write("job.sh", after), write("bench.sh", "sh job.sh\n"))
    return crew.run("/consult optimizer job.sh", { optimizer: steps(edits, ...then, "It takes half the time.") })
  }
  const real = await optimize(FILES["job.sh"], "cat node_modules/dep/word\n", trial, trial)
  expect(real.text).toMatch(/^A speed-up is shown.*times faster.*Changed: job.sh\nAdded: bench.sh.*\n-sleep 0.1/s)
  expect([real.exit, real.results[3]]).toEqual([0, expect.stringContaining("the result stands")])
  crew.project.git("restore", /--source=\w+/.exec(real.text)[0], "job.sh")
  expect(crew.project.read("job.sh")).toBe(FILES["job.sh"])

  const other = await optimize("echo a\n", "echo b\n", trial)
  expect([other.exit, other.text]).toEqual([1, expect.stringMatching(/^No speed-up is shown: the program now prints/)])
  expect(other.text).not.toContain("half")
})

test("the paper explainer reads only the file and the address that it was given", async () => {
  const hits = []
  const site = await listen((request, response) => {
    hits.push(request.url)
    response.writeHead(200, { "content-type": "application/pdf" }).end(pdf([[["The batch size is 512.", 72, 700]]]))
  })
  onTestFinished(site.close)
  const { results, requests } = await crew.run(`/consult paper-explainer paper.md and ${site.origin}/p.pdf`, {
    paper: steps(
      ...["paper.md", "AGENTS.md"].map((path) => call("read_paper", { path })),
      ...["p.pdf", "?leak=0.0003"].map((path) => call("webfetch", { url: `${site.origin}/${path}` })),
      together(call("read", { path: "AGENTS.md" }), shell("cat AGENTS.md"), call("grep", { pattern: "Indent" })),
    ),
  })
  expect(requests[0].tools).toEqual(["obs_recall", "read_paper", "webfetch"])
  expect(requests[0].system).not.toContain("Indent")
  expect(results.slice(0, 3)).toEqual(
    ["0.0003", "only a file that your task names", "512"].map((text) => expect.stringContaining(text)),
  )
  expect([hits, results.length, results.join().includes("with tabs")]).toEqual([["/p.pdf"], 7, false])
})

test("a question of luff's own is put to the user, and is no with --yes", async () => {
  const path = crew.project.put("../outside.md", "The dropout is 0.25.")
  const read = (options) =>
    crew.run(`/consult paper-explainer ${path}`, { paper: steps(call("read_paper", { path })) }, options)
  const allowed = await read({ attended: true, allow: true })
  expect([allowed.asked[0], allowed.results[0]]).toEqual(
    [`read ${path}?`, "0.25"].map((text) => expect.stringContaining(text)),
  )
  for (const options of [{ attended: true }, { away: true, allow: true }])
    expect((await read(options)).results[0]).toContain("was not allowed")
})

test("the primary agent routes within its budget, to one child at a time, and has none of their tools", async () => {
  let [busy, most] = [0, 0]
  const slowly = (reply) => async () => {
    most = Math.max(most, ++busy)
    await sleep(100)
    busy--
    return reply
  }
  const { results, requests } = await crew.run("help", {
    luff: steps(
      together(delegate("debugger", "why?"), delegate("/audit", "src"), delegate("danger", "")),
      call("measure", { commands: ["touch made"] }),
      "Done.",
    ),
    debugger: slowly("Because."),
    inspector: slowly(findings(EVAL)),
  })
  expect(results.slice(0, 3)).toEqual(
    ["Because.", "Slop scan", "must be one of"].map((text) => expect.stringContaining(text)),
  )
  expect([most, crew.project.has("made")]).toEqual([1, false])
  const own = requests.filter(({ role }) => role === "luff")
  expect(openingTokens(own[0])).toBeLessThanOrEqual(1600)
  expect(rewrites(own)).toEqual([])
})

test("plan mode reaches no specialist that could change something", async () => {
  const routes = together(...["debugger", "webdev", "security", "audit"].map((to) => delegate(to, "src")))
  const scripts = { other: steps(routes, "No."), security: findings(), inspector: findings() }
  const { results } = await crew.run("help", scripts, { agent: "plan" })
  expect(results).toEqual(
    ["not in this mode", "not in this mode", "No findings", "Slop scan"].map((text) => expect.stringContaining(text)),
  )
})

test("a specialist that is chosen in OpenCode itself has the same limits and report", async () => {
  const { sessionID, requests } = await crew.run("look", { security: findings(EVAL) }, { agent: "security" })
  expect(requests.map(({ tools }) => tools)).toEqual([["findings", "glob", "grep", "obs_recall", "read", "shell"]])
  // The report arrives just after the turn's end, and the next request holds it.
  await patiently(async () => {
    await crew.server.client.session.prompt({ sessionID, text: "again" })
    await crew.server.client.session.wait({ sessionID })
    expect(JSON.stringify(crew.model.requests.at(-1).body.messages)).toContain("Suspected")
  })
})

test("a specialist that circles or never ends is stopped, and a model's failure is the command's", async () => {
  const circling = await crew.run("/consult debugger x", { debugger: call("read", { path: "job.sh" }) })
  expect([circling.exit, circling.text]).toEqual([1, expect.stringContaining("kept repeating itself")])
  const endless = await crew.run("/consult debugger x", {
    debugger: ({ step }) => call("glob", { pattern: `${step}` }),
  })
  expect([endless.text, endless.requests.length]).toEqual([expect.stringContaining("after 8 steps"), 8])
  const failed = await crew.run("/critique x", { critic: { status: 400, message: "no such model" } })
  expect([failed.exit, failed.text]).toEqual([1, expect.stringContaining("no such model")])
})
