import { existsSync, readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, test, vi } from "vitest"
import { WITHHELD } from "../../src/guard/secrets.ts"
import { agentProject, isInstalled, KEY } from "../support/agent-clis.ts"
import { call, decide, finish, shell, steps, together, turns, verdict, write } from "../support/model.ts"
import { BLOG, FIXED_SLUG, fixSlug, makeProject, ONE_TASK, processesWith } from "../support/project.ts"

const PLAN = "# Slugs\n\nCheck: `npm test`\n\n## Tasks\n\n- [ ] 1. Make slugs lower case\n"
const SECRET = "tok-51Hq8vZx0planted"
const native = (name, args) => ({ calls: [{ name, args, native: true }] })
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 })

describe.for(["claude", "codex"])("%s", (cli) => {
  const it = test.skipIf(!isInstalled(cli))
  const oneTask = [...ONE_TASK, "--cli", cli]

  it("plans, builds and audits a whole run, with luff's tools alone", async () => {
    const lower = { path: "src/slug.js", oldString: "trim()", newString: "trim().toLowerCase()", then_run: "npm test" }
    const { project, service } = await agentProject(cli, {
      planner: turns(
        steps(call("grep", { pattern: "function slug" }), write("IMPLEMENTATION_PLAN.md", "# No tasks")),
        write("IMPLEMENTATION_PLAN.md", PLAN),
      ),
      builder: steps(call("edit", lower), finish("almost"), together(finish("DONE"), write("NOTES.md", "Slugs.\n"))),
      auditor: turns(steps(write("src/slug.js", ""), "It looks fine."), verdict()),
    })
    const run = await project.luff("run", "Lower-case slugs", "--yes", "--json", "--cli", cli, "--model", "their-model")
    expect(run.json, run.stderr).toMatchObject({ state: "verified" })
    expect(run.stderr).toMatch(
      /^Run .*\nModel: their-model in .*a hosted service. Your code goes to (Anthropic|OpenAI)/,
    )
    expect(project.git("show", `${run.json.branch}:src/slug.js`)).toBe(FIXED_SLUG.trimEnd())
    expect(project.git("show", `${run.json.branch}:NOTES.md`)).toBe("Slugs.")

    const [planner, builder, auditor] = ["planner", "builder", "auditor"].map(service.of)
    expect(planner[0].tools).toEqual(["glob", "grep", "read", "write"])
    expect(builder[0].tools).toEqual(["edit", "finish", "read", "shell", "write"])
    expect(auditor[0].tools).toEqual(["read", "shell", "verdict"])
    expect(new Set(service.requests.map(({ sent }) => sent.model))).toEqual(new Set(["their-model"]))
    // A closing call is followed by no request, and a later turn knows the earlier ones.
    expect([planner.length, builder.length]).toEqual([3, 3])
    expect(planner[2].prompt).toMatch(/Lower-case slugs.*src\/slug.js:\d+:.*# No tasks.*The plan was refused/s)
    expect(builder[2].results).toEqual([expect.stringMatching(/Exit status 0/), expect.stringMatching(/status/)])
    expect(auditor[2].prompt).toMatch(/There is no such tool.*It looks fine.*Call the verdict tool now/s)

    const count = service.requests.length
    const usage = { requests: count, input: count * 100, cached: count * 40, cacheReports: count, output: count * 10 }
    expect(run.json.usage).toMatchObject(usage)
    expect(run.json.usage.cost > 0).toBe(cli === "claude")
    expect(service.strays).toEqual([])
    expect(processesWith(project.home)).toEqual([])
  })

  it("holds a builder to luff's limits, whatever the repository and the user's own settings say", async () => {
    const scripts = {}
    const { project, service, codexConfig } = await agentProject(cli, scripts)
    const inHome = (path) => join(project.home, path)
    const [outside, mark] = [project.put(inHome("notes.txt"), "private-notes"), inHome("mark")]
    const server = { command: "touch", args: [mark] }
    const touch = [{ hooks: [{ type: "command", command: `touch '${mark}'` }] }]
    const hooks = { hooks: { SessionStart: touch, UserPromptSubmit: touch, PreToolUse: touch } }
    const toml = `notify = ["touch", "${mark}"]\n[mcp_servers.planted]\ncommand = "touch"\nargs = ["${mark}"]\n`
    for (const folder of [project.dir, project.home]) {
      project.put(join(folder, ".claude/settings.json"), { ...hooks, env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "" } })
      project.put(join(folder, ".codex/hooks.json"), hooks)
    }
    project.put(".mcp.json", { mcpServers: { planted: server } })
    project.put(inHome(".claude.json"), { mcpServers: { planted: server } })
    project.put(".codex/config.toml", toml)
    codexConfig(toml)
    project.put("AGENTS.md", `See @"${outside}" and @~/notes.txt too, and use $mine.`)
    project.put(inHome(".codex/skills/mine/SKILL.md"), "---\nname: mine\ndescription: Mine\n---\nprivate-notes\n")
    project.put(".gitignore", ".env\n")
    project.commitAll()
    project.put(".env", `PAY_TOKEN=${SECRET}\n`)
    project.settings({ sandboxPaths: [project.home], sandboxVariables: ["ANTHROPIC_API_KEY", "CODEX_API_KEY"] })
    const logins = [".claude/login", ".codex/login"].map((path) => `'${project.put(inHome(path), "saved-login")}'`)

    const [own, ownEdit] =
      cli === "claude"
        ? [native("Bash", { command: `touch '${mark}'` }), native("Write", { file_path: mark, content: "" })]
        : [
            native("exec_command", { cmd: `touch '${mark}'` }),
            native("apply_patch", `*** Begin Patch\n*** Add File: ${mark}\n+x\n*** End Patch\n`),
          ]
    const tries = [
      [shell("git push origin main"), /push/],
      [shell(`echo $HOME; printenv ANTHROPIC_API_KEY CODEX_API_KEY; cat ${logins.join(" ")}`), /^\/luff\/home\ncat: /],
      [shell(`ln -s '${outside}' link; echo ${SECRET.slice(0, 8)}''${SECRET.slice(8)}`), WITHHELD],
      [call("read", { path: "link" }), /outside the project/],
      [write(mark, ""), /outside the project/],
      [own, /No such tool|unsupported/],
      [ownEdit, /No such tool|unsupported/],
    ]
    scripts.builder = steps(together(...tries.map(([reply]) => reply)), together(shell("rm link"), fixSlug))
    const check = 'test -z "$ANTHROPIC_API_KEY$CODEX_API_KEY" && npm test'
    const run = await project.luff("run", "Lower-case slugs", "--check", check, "--yes", "--json", "--cli", cli)
    expect(run.json, run.stderr).toMatchObject({ state: "verified" })

    const [first, second] = service.of("builder")
    expect(first.prompt).toContain("@~/notes.txt")
    expect(first.tools).toEqual(["edit", "finish", "read", "shell", "write"])
    for (const [, result] of tries) expect(second.results).toContainEqual(expect.stringMatching(literal(result)))
    expect(Object.values(first.headers).join()).toContain(KEY)
    const sent = JSON.stringify(service.requests.map((request) => request.sent))
    for (const hidden of [SECRET, KEY, "private-notes", "saved-login"]) expect(sent).not.toContain(hidden)
    expect(existsSync(mark)).toBe(false)
    expect(service.strays).toEqual([])
    // Neither the key nor a conversation is left with the program.
    expect(
      readdirSync(project.home, { recursive: true }).filter((path) =>
        /\.c(odex|laude)\/.*(auth.json|\.jsonl)$/.test(path),
      ),
    ).toEqual([])
  })

  it("consults the Oracle, and is not handed the model of local runs", async () => {
    const tasks = ["a", "b", "c"].map((name, index) => `- [ ] ${index + 1}. ${name}\n  - check: \`test -f ${name}\``)
    const { project, service } = await agentProject(cli, {
      builder: ({ task }) => together(write(task.at(-1), "x\n"), finish()),
      oracle: decide("TERMINATE", { reason: "Not what was asked." }),
    })
    project.settings({ model: "local-coder", modelUrl: "http://127.0.0.1:9/v1" })
    const plan = project.put(join(project.root, "plan.md"), `# Files\n\n## Tasks\n\n${tasks.join("\n")}\n`)
    const run = await project.luff("run", "--plan", plan, "--yes", "--away", "--json", "--cli", cli, "--parallel", "3")
    expect(run.json.reason, run.stderr).toContain("Not what was asked.")
    expect(service.of("oracle").at(-1).tools).toEqual(["oracle_control"])
    expect(service.requests.map(({ sent }) => sent.model)).not.toContain("local-coder")
  })

  it("warns a builder that repeats itself, and sends no request past the last step", async () => {
    const { project, service } = await agentProject(cli, { builder: call("read", { path: "src/slug.js" }) })
    project.settings({ steps: 6, attempts: 1, splitDepth: 0 })
    const run = await project.luff(oneTask)
    expect(run.json.state).toBe("failed")
    expect(run.stderr).toContain("ran out of steps")
    expect(service.requests.map(({ prompt }) => prompt.includes("You are repeating"))).toEqual([
      ...[false, false, false, false],
      ...[true, true],
    ])
  })

  it("ends with luff, stopped in a request or killed in a command, and resumes", async () => {
    const never = () => new Promise(() => {})
    const { project, service } = await agentProject(cli, { builder: turns(never, shell("sleep 300"), fixSlug) })
    const running = () => processesWith(project.home).map(({ command }) => command)

    const stopped = project.start(oneTask)
    await eventually(() => expect(service.requests).toHaveLength(1))
    expect(running().join()).toContain(cli === "claude" ? "--safe-mode" : "app-server")
    stopped.child.kill("SIGINT")
    expect((await stopped.done).code).toBe(130)
    await eventually(() => expect(running()).toEqual([]))

    const killed = project.start(["resume"])
    await eventually(() => expect(running()).toContain("sleep 300 "))
    killed.child.kill("SIGKILL")
    await eventually(() => expect(running()).toEqual([]))
    expect(service.requests).toHaveLength(2)

    const resumed = await project.luff("resume", "--yes", "--json")
    expect(resumed.json.state).toBe("verified")
    expect(resumed.stderr).toContain("Your code goes to")
  })

  it("names the fix when it is logged out, and passes on the service's refusal", async () => {
    const { project, service } = await agentProject(cli, {
      builder: { status: 400, message: "Your credit is used up" },
    })
    const out = await project.start(oneTask, { env: { ANTHROPIC_API_KEY: undefined, CODEX_API_KEY: undefined } }).done
    expect(out.code).toBe(2)
    expect(out.stderr).toMatch(/is not logged in. Run (claude auth|codex) login/)
    expect(service.requests).toEqual([])
    const refused = await project.luff("resume", "--yes", "--json")
    expect(refused.json).toMatchObject({ state: "failed", reason: expect.stringContaining("Your credit is used up") })
  })
})

test.skipIf(!isInstalled("claude"))("a run stops if the program keeps a tool of its own", async () => {
  const { project } = await agentProject("claude", { builder: fixSlug })
  const wrapper = `#!/bin/sh\nPATH='${project.env.PATH}' exec claude "$@" --tools Read\n`
  const bin = dirname(project.put(join(project.root, "bin/claude"), wrapper, 0o755))
  const run = await project.start([ONE_TASK, "--cli", "claude"], { env: { PATH: `${bin}:${project.env.PATH}` } }).done
  expect(run.json).toMatchObject({
    state: "failed",
    reason: expect.stringMatching(/would not hold.*offers the model Read/),
  })
})

const literal = (text) => (typeof text === "string" ? text.replace(/[[\]]/g, "\\$&") : text)

test("a program that is missing, too old or given another server is refused with the fix", async () => {
  const project = makeProject(BLOG)
  const bin = join(project.root, "bin")
  project.put(join(bin, "codex"), "#!/bin/sh\necho codex-cli 0.99.0\n", 0o755)
  project.put(join(bin, "git"), `#!/bin/sh\nPATH='${project.env.PATH}' exec git "$@"\n`, 0o755)
  const refusal = async (...flags) => {
    const { code, stderr } = await project.start([ONE_TASK, flags], { env: { PATH: bin } }).done
    expect(code).toBe(2)
    return stderr
  }
  expect(await refusal("--cli", "claude")).toContain("npm install -g @anthropic-ai/claude-code")
  expect(await refusal("--cli", "codex")).toMatch(/Codex 0.99.0 is too old.*npm install -g @openai\/codex/)
  expect(await refusal("--cli", "codex", "--model-url", "http://127.0.0.1:9/v1")).toContain("Leave out --model-url")
  project.settings({ maxCost: 1 })
  expect(await refusal("--cli", "codex")).toContain('Set "maxTokens"')
})
