import { execFileSync, spawn, spawnSync } from "node:child_process"
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { onTestFinished } from "vitest"
import { finish, together, write } from "./model.ts"

export const ROOT = fileURLToPath(new URL("../..", import.meta.url))
export const LUFF = join(ROOT, "dist/cli/main.js")

const example = (path) => [path, readFileSync(join(ROOT, "examples/blog", path), "utf8")]

/** A Node project with one failing test. */
export const BLOG = Object.fromEntries(["package.json", "src/slug.js", "src/post.js", "test/slug.test.js"].map(example))
export const FIXED_SLUG = BLOG["src/slug.js"].replace("trim()", "trim().toLowerCase()")

/** Version managers look for their files in the real home. */
const TOOL_HOMES = Object.fromEntries(
  Object.entries({ PYENV_ROOT: ".pyenv", RUSTUP_HOME: ".rustup", CARGO_HOME: ".cargo" }).map(([name, folder]) => [
    name,
    process.env[name] ?? join(process.env.HOME, folder),
  ]),
)

/** A test's OpenCode ends before optimised code pays for itself. This saves a fifth of its processor time, and no benchmark has it. */
const SHORT_LIVED = process.env.VITEST && { BUN_JSC_useDFGJIT: "0" }

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "luff-test-")))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}

/** A home folder and a repository, both with a space in the path, and the built CLI to run in them. */
export function makeProject(
  files = BLOG,
  { commit = true, identity = true, root = scratchFolder(), luff = [process.execPath, LUFF] } = {},
) {
  const [home, dir] = [join(root, "my home"), join(root, "my project")]
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: root,
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    ...TOOL_HOMES,
    ...SHORT_LIVED,
    // OpenCode ends before its optimising compiler pays off. Benchmarks leave it on.
    ...(process.env.VITEST && { BUN_JSC_useDFGJIT: "0" }),
  }
  const put = (path, text, mode = undefined) => {
    const file = path.startsWith("/") ? path : join(dir, path)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, typeof text === "string" ? text : JSON.stringify(text), { mode })
    return file
  }
  const git = (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trimEnd()
  const commitAll = (message = "Change") => {
    git("add", "-A")
    git(
      "-c",
      "user.name=Tester",
      "-c",
      "user.email=tester@example.invalid",
      "commit",
      "-qm",
      message,
      "--allow-empty",
      "--no-verify",
      "--no-gpg-sign",
    )
    return git("rev-parse", "HEAD")
  }

  put(join(home, ".gitconfig"), identity ? "[user]\nname = Tester\nemail = tester@example.invalid\n" : "")
  mkdirSync(dir)
  for (const [path, text] of Object.entries(files)) put(path, text)
  git("init", "-q", "-b", "main")
  const base = commit ? commitAll("Start") : undefined

  const startProgram = ([program, ...args], options = {}) => {
    const cwd = options.cwd ?? dir
    const child = spawn(program, args, {
      cwd,
      env: { ...env, PWD: cwd, ...options.env },
      stdio: ["ignore", "pipe", "pipe"],
    })
    const result = { stdout: "", stderr: "" }
    for (const stream of ["stdout", "stderr"])
      child[stream].on("data", (chunk) => Object.assign(result, { [stream]: result[stream] + chunk }))
    const done = new Promise((resolve) =>
      child.on("close", (code) =>
        resolve({
          ...result,
          code,
          json: args.includes("--json") && result.stdout ? JSON.parse(result.stdout) : undefined,
        }),
      ),
    )
    return { child, done }
  }
  const start = (args, options) => startProgram([...luff, ...args.flat()], options)

  return {
    ...{ root, home, dir, env, base, put, git, commitAll, start, startProgram },
    luff: (...args) => start(args).done,
    read: (path) => readFileSync(join(dir, path), "utf8"),
    has: (path) => existsSync(join(dir, path)),
    settings: (settings) => put(join(home, ".config/luff/config.jsonc"), settings),
    /** Everything of the user's that a run must leave alone. */
    checkout: () => ({
      head: git("rev-parse", "HEAD"),
      status: git("status", "--porcelain"),
      staged: git("diff", "--cached"),
      unstaged: git("diff"),
      stash: git("stash", "list"),
    }),
    worktrees: () => git("worktree", "list").split("\n").length - 1,
  }
}

export const ONE_TASK = ["run", "Make slugs lower case", "--check", "npm test", "--yes", "--json"]
export const fixSlug = together(write("src/slug.js", FIXED_SLUG), finish())

/** Live processes with a text in their environment. */
export function processesWith(text) {
  const commandOf = (pid) =>
    spawnSync("cat", [`/proc/${pid}/cmdline`], { encoding: "utf8" }).stdout.replaceAll("\0", " ")
  const found = spawnSync(
    "grep",
    [
      "-lsaF",
      text,
      ...readdirSync("/proc")
        .filter(Number)
        .map((pid) => `/proc/${pid}/environ`),
    ],
    { encoding: "utf8" },
  )
  return [...found.stdout.matchAll(/\d+/g)]
    .map(([pid]) => ({ pid: Number(pid), command: commandOf(pid) }))
    .filter(({ command }) => command)
}
