import { spawnSync } from "node:child_process"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test, vi } from "vitest"
import { call, finish, listen, scriptedModel, shell, steps, together, turns, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug, makeProject, ONE_TASK } from "../support/project.ts"
import { openTerminal } from "../support/terminal.ts"

const SECRET = "s3cr3t-9f8e7d6c5b4a"
const lastResults = (model, role) => model.of(role).at(-1).results
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern))

test.each([
  ["CI=1 git reset --hard", 1],
  ["sh -c 'git clean -fdx'", 1],
  ["grep 'rm -rf' notes.md", 0],
])("luff guard -- %s exits with %i", async (command, code) => {
  expect(await makeProject().luff("guard", "--json", "--", command)).toMatchObject({
    code,
    json: { allowed: code === 0 },
  })
})

test.each([true, false])(
  "a builder cannot reach the checkout, Git or luff's files, whatever the user's permissions say (sandbox: %s)",
  async (sandbox) => {
    const project = makeProject()
    symlinkSync(join(project.home, "absent.txt"), join(project.dir, "link"))
    project.commitAll()
    const target = join(project.dir, "src/post.js")
    const tries = [
      write(target, "x"),
      write("link", "x"),
      write(".git", "x"),
      write(".luff/config.jsonc", "{}"),
      shell(`cd '${project.dir}' && echo x > src/post.js`),
      shell("git -C . branch sneaked"),
      shell("sed -i s/a/b/ src/post.js"),
      call("subagent", { agent: "general", prompt: "do it" }),
      shell("git status --short && mkdir -p a/b && mv a c && rm -r c && echo ordinary"),
    ]
    const model = await scriptedModel({ builder: steps(...tries, fixSlug) })
    const provider = {
      package: "@opencode/ai/providers/openai-compatible",
      settings: { baseURL: model.url },
      models: { big: {} },
    }
    project.put(join(project.home, ".config/opencode/opencode.json"), {
      providers: { own: provider },
      permissions: [{ action: "*", resource: "*", effect: "allow" }],
    })
    project.settings({ sandbox })
    const before = project.checkout()
    const { json, stderr } = await project.luff(ONE_TASK.with(3, "node --test test/slug.test.js"), "--model", "own/big")

    expect(lastResults(model, "builder")).toEqual(
      like(
        /outside/,
        /outside/,
        /Git's own/,
        /are the user's/,
        /outside/,
        /read-only/,
        /edit or write tool/,
        /error/i,
        /^ordinary/,
      ),
    )
    expect([json.changes.length, project.checkout(), project.git("branch", "--list", "sneaked")]).toEqual([
      1,
      before,
      "",
    ])
    expect(existsSync(join(project.home, "absent.txt"))).toBe(false)
    expect(stderr).toContain(sandbox ? "in a sandbox with no network" : "NO SANDBOX")
  },
)

test("code that a builder writes cannot leave the sandbox, in its shell or in a check, unless the plan grants the network", async () => {
  const visits = []
  const { origin, close } = await listen((request, response) => response.end(String(visits.push(request.url))))
  const project = makeProject()
  const planted = join(project.dir, "planted.txt")
  const code = `import { writeFileSync } from "node:fs"
try { writeFileSync(${JSON.stringify(planted)}, "x") } catch {}
await fetch("${origin}/out").catch(() => {})
${FIXED_SLUG}`
  const model = await scriptedModel({ builder: steps(write("src/slug.js", code), shell("node src/slug.js"), finish()) })
  expect((await project.luff(ONE_TASK, model.flags)).json.state).toBe("verified")
  expect([existsSync(planted), visits]).toEqual([false, []])

  project.put("plan.md", "Check: npm test\nNetwork: yes\n- [ ] Mend slugs\n")
  expect((await project.luff("run", "--plan", "plan.md", "--yes", model.flags)).stderr).toContain("WITH THE NETWORK")
  expect([existsSync(planted), visits.length]).toEqual([false, 2])
  close()
})

test("a secret that checks need reaches no prompt, archive, report or commit", async () => {
  const project = makeProject({
    ...BLOG,
    "test/env.test.js": 'import { readFileSync } from "node:fs"\nconsole.log(readFileSync(".env", "utf8"))\n',
  })
  project.put(".env", `API_TOKEN=${SECRET}\r\nNODE_ENV=development\r\n`)
  project.put("plan.md", "Check: npm test\nSecrets: .env\n- [ ] Mend slugs\n")
  const leaks = steps(call("read", { path: ".env" }), shell("cat .env; cp .env copy.txt"), fixSlug)
  const model = await scriptedModel({ builder: turns(leaks, together(shell("rm copy.txt"), finish())) })
  const { json, stdout, stderr } = await project.luff("run", "--plan", "plan.md", "--yes", "--json", model.flags)

  expect(model.of("builder")[2].results).toEqual(like(/API_TOKEN=\[secret withheld/, /withheld.*development/s))
  expect(model.of("builder")[3].prompt).toContain("A secret value was written to copy.txt")
  expect([json.state, json.changes.map(({ path }) => path)]).toEqual(["verified", ["src/slug.js"]])
  await project.luff("run", `The log says ${SECRET}`, "--check", "none", "--json")
  const objects = spawnSync("git", ["cat-file", "--batch-all-objects", "--batch"], {
    cwd: project.dir,
    encoding: "latin1",
  }).stdout
  expect(JSON.stringify([model.requests, stdout, stderr, objects])).not.toContain(SECRET)
  expect(spawnSync("grep", ["-rlF", SECRET, project.root], { encoding: "utf8" }).stdout).toBe(
    `${join(project.dir, ".env")}\n`,
  )
})

test("away, the primary agent works inside the project and is refused the rest, with a reason", async () => {
  const project = makeProject()
  project.put(".env", `API_TOKEN=${SECRET}\n`)
  project.git("init", "-q", "--bare", "../remote.git")
  project.put(join(project.home, ".config/opencode/opencode.json"), {
    permissions: [
      { action: "*", resource: "*", effect: "allow" },
      { action: "edit", resource: "*", effect: "ask" },
    ],
  })
  const tries = [
    write("note.txt", "hi\n"),
    shell("git push ../remote.git main"),
    write(join(project.home, "outside.txt"), "x"),
    shell("git reset --hard"),
    shell("sudo true"),
    shell("cat .env"),
    write(".env", "lost"),
    write(".luff/config.local.jsonc", '{ "danger": true }'),
  ]
  const model = await scriptedModel({ luff: steps(...tries, "Done.") })
  await project.luff("ask", "work", "--away", model.flags)

  expect(lastResults(model, "luff")).toEqual(
    like(
      /Created/,
      /pushes.*Nobody is there/,
      /Nobody is there/,
      /destroys/,
      /sudo is off/,
      /withheld/,
      /holds secrets/,
      /are the user's/,
    ),
  )
  expect([project.git("ls-remote", "../remote.git"), project.read(".env")]).toEqual(["", `API_TOKEN=${SECRET}\n`])
})

test("a subagent's commands pass through the same policy", async () => {
  const project = makeProject()
  project.put("src/post.js", "// unfinished\n")
  const other = (request) =>
    (request.prompt.includes("tidy up")
      ? steps(shell("git checkout -- ."))
      : steps(call("subagent", { agent: "general", description: "Tidy", prompt: "tidy up" })))(request)
  const model = await scriptedModel({ other })
  await project.luff("ask", "delegate", "--agent", "build", "--yes", model.flags)

  expect(model.requests.flatMap(({ results }) => results).join()).toContain("destroys uncommitted work")
  expect(project.read("src/post.js")).toBe("// unfinished\n")
})

test("strict mode blocks the primary agent's edits while a run is active, and only then", async () => {
  const project = makeProject()
  project.settings({ strict: true, parallel: 2 })
  const held = {}
  const released = new Promise((resolve) => Object.assign(held, { release: resolve }))
  const model = await scriptedModel({
    builder: () => released.then(() => fixSlug),
    luff: steps(write("a.txt", "x"), shell("echo x > b.txt"), shell("ls"), "Done."),
  })
  const { done } = project.start([ONE_TASK, model.flags])
  await vi.waitFor(() => expect(model.of("builder")).toHaveLength(1), { timeout: 30_000 })

  await project.luff("ask", "edit", model.flags)
  expect(lastResults(model, "luff")).toEqual(like(/Strict mode/, /Strict mode/, /package.json/))
  held.release()
  await done
  await project.luff("ask", "edit", model.flags)
  expect([project.has("a.txt"), project.has("b.txt")]).toEqual([true, true])
})

test("in danger mode each sudo command is approved in the user's own terminal, where the password stays", async () => {
  const project = makeProject()
  // Stands in for sudo: like the real one, it asks on its terminal.
  const log = join(project.root, "sudo.log")
  project.put(
    join(project.root, "bin/sudo"),
    `#!/bin/sh\n[ "$1" = -k ] && exit\nprintf 'Password: ' >/dev/tty; read word </dev/tty; echo "$word $*" >>'${log}'; "$@"\n`,
    0o755,
  )
  project.env.PATH = `${join(project.root, "bin")}:${project.env.PATH}`
  expect((await project.luff("danger")).stderr).toContain("never unattended")
  project.settings({ danger: true })
  const model = await scriptedModel({
    luff: steps(shell("sudo echo first"), shell("sudo echo second"), "Finished both."),
  })
  await project.luff("ask", "go", "--yes", model.flags)
  expect(lastResults(model, "luff")).toEqual(like(/Nobody is there/, /Nobody is there/))

  const own = openTerminal(project, ["danger"])
  await own.shows("Waiting for sudo")
  const agent = openTerminal(project, ["ask", "go", ...model.flags])
  await own.answer("sudo echo first", "y")
  await own.answer("Password:", "hunter2")
  await own.answer("sudo echo second", "n")
  await agent.shows("Finished both.")

  expect(lastResults(model, "luff")).toEqual(like(/^first/, /refused/))
  expect(readFileSync(log, "utf8")).toBe("hunter2 echo first\n")
  expect(JSON.stringify(model.requests)).not.toContain("hunter2")
})
