import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test, vi } from "vitest"
import { emptyPlan } from "../../../src/plan/plan.ts"
import { makeProject, ROOT } from "../../support/project.ts"
import { openRun } from "../../support/run.ts"

/** Gives `use` a way to see what a command prints at a commit, and the set-up commands that have run. */
async function proving(project, setup, settings, use) {
  const { run, base, within } = await openRun(project, {
    PATH: `${project.env.PATH}:${join(ROOT, "node_modules/.bin")}`,
  })
  await within({ ...emptyPlan(), setup }, settings, (prover) => {
    const printed = async (commit, command) => (await prover.recheck(commit, [command]))[0].output
    return use({
      base,
      printed,
      /** The first tree is held meanwhile, so the command runs in another. */
      elsewhere: (commit, command) => prover.lend(base, () => printed(commit, command)),
      setUps: () => [...run.state.evidence.values()].flatMap(({ kind, command }) => (kind === "setup" ? command : [])),
      commit(files) {
        project.git("checkout", "-q", base)
        for (const [path, text] of Object.entries(files)) project.put(path, text)
        return project.commitAll()
      },
    })
  })
}

function pack(project, value) {
  project.put("../package/package.json", { name: "answer", version: `${value}.0.0`, bin: { answer: "cli.js" } })
  project.put("../package/index.js", `module.exports = ${value}`)
  project.put("../package/cli.js", "#!/usr/bin/env node\nconsole.log(__dirname.startsWith(process.env.PWD))")
  execFileSync("tar", ["czf", join(project.dir, `answer-${value}.tgz`), "package"], { cwd: project.root })
}

// With no sandbox, a link into another tree would work, and pnpm links its files to the store.
test.each([
  ["npm install --no-package-lock", "*"],
  ["pnpm install --no-frozen-lockfile", "workspace:*"],
])("`%s` runs once, and each tree has its own source and unspoilt dependencies", async (install, range) => {
  const manifest = (value) => ({
    workspaces: ["lib"],
    dependencies: { answer: `file:answer-${value}.tgz`, lib: range },
  })
  const project = makeProject({
    ...{ "package.json": manifest(1), "pnpm-workspace.yaml": "packages: [lib]\n" },
    ...{ "lib/package.json": { name: "lib", version: "1.0.0" }, "lib/index.js": "module.exports = 'old'" },
  })
  for (const value of [1, 2]) pack(project, value)
  project.commitAll()
  const show = `node -p "require('lib') + require('answer')"; ls node_modules | grep planted; node_modules/.bin/answer`
  const spoil = `f=node_modules/answer/index.js; cp -p $f was; echo 'module.exports = 9' | head -c 18 > $f; touch -r was $f node_modules/planted`

  await proving(project, [install], { sandbox: false }, async ({ base, printed, elsewhere, commit, setUps }) => {
    const changed = commit({ "lib/index.js": "module.exports = 'new'" })
    expect(await printed(base, `${spoil}; ${show}`)).toBe("old9\nplanted\ntrue")
    expect(await printed(changed, show)).toBe("new1\ntrue")
    expect(await elsewhere(changed, `${show}; grep -rlF "$(ls .. | grep -vF "\${PWD##*/}")" node_modules; true`)).toBe(
      "new1\ntrue",
    )
    expect(setUps()).toEqual([install])

    expect(await printed(commit({ "package.json": manifest(2) }), show)).toBe("old2\ntrue")
    expect(await printed(changed, show)).toBe("new1\ntrue")
    expect(setUps()).toEqual([install, install])
  })
})

test("what set-up builds from the project's source is built again for each commit", async () => {
  const prepare = "cp -n source node_modules/built"
  const project = makeProject({
    source: "old ",
    "package.json": { scripts: { prepare }, dependencies: { answer: "file:answer-1.tgz" } },
  })
  pack(project, 1)
  project.commitAll()
  const setup = ["npm install --no-package-lock && cp -n source copy"]
  await proving(project, setup, {}, async ({ base, printed, commit, setUps }) => {
    // As after a resume, a builder's commit comes first. The copy is still made at the base.
    expect(await printed(commit({ source: "new " }), "cat node_modules/built copy")).toBe("new new")
    expect(await printed(base, "cat node_modules/built copy")).toBe("old old")
    expect(setUps().filter((command) => command.startsWith("npm install"))).toHaveLength(1)
  })
})

const PYTHON = {
  "pyproject.toml": '[project]\nname = "app"\nversion = "1"\nscripts.app = "app:main"\n',
  "app/__init__.py": "import sys\ndef main(): print('old', sys.prefix == sys.argv[1] + '/.venv')\n",
}
const VENV = "python3 -m venv --without-pip --system-site-packages .venv"
const pip = (what) => `.venv/bin/python -m pip install --no-index --no-build-isolation --no-compile ${what}`

/** One that builds wheels by itself. `.ci/run` installs it. */
const SETUPTOOLS = join(ROOT, ".cache/setuptools")

test.runIf(process.env.CI || existsSync(SETUPTOOLS)).each([
  ["-e .", 1],
  [".", 2],
])("after pip install %s, a program runs its own tree's source in its own environment", async (what, installs) => {
  vi.stubEnv("PYTHONPATH", SETUPTOOLS)
  await proving(makeProject(PYTHON), [VENV, pip(what)], { sandbox: false }, async ({ elsewhere, commit, setUps }) => {
    const changed = commit({ "app/__init__.py": PYTHON["app/__init__.py"].replace("old", "new") })
    expect(await elsewhere(changed, 'app "$PWD"')).toBe("new True")
    expect(setUps()).toEqual([VENV, ...Array(installs).fill(pip(what))])
  })
})

test("without a sandbox, the project is not installed into the user's own Python", async () => {
  const refused = proving(makeProject(PYTHON), ["python3 -m pip install --no-index -e ."], { sandbox: false }, () => {})
  await expect(refused).rejects.toThrow("python3 -m venv .venv")
})

const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2024"\n`

test("Cargo compiles a dependency once and the project for each commit, and a check cannot spoil either", async () => {
  const library = makeProject({
    "Cargo.toml": crate("answer"),
    "build.rs": 'fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/a", "42").unwrap() }',
    "src/lib.rs": 'pub const ANSWER: u8 = include!(concat!(env!("OUT_DIR"), "/a"));',
  })
  const source = (word) => `pub const ${word}: u8 = answer::ANSWER;\ncompile_error!("${word}");\n`
  const project = makeProject({
    "Cargo.toml": `${crate("app")}[dependencies]\nanswer = { git = "file://${encodeURI(library.dir)}" }\n`,
    "src/lib.rs": "pub const OLD: u8 = answer::ANSWER;\n",
  })
  const build = "cargo build 2>&1 | grep -oE 'Compiling \\w+|error: NEW|Finished' | uniq"
  const settings = { sandboxPaths: [library.dir] }
  await proving(project, ["cargo fetch"], settings, async ({ base, printed, elsewhere, commit, setUps }) => {
    const broken = commit({ "src/lib.rs": source("NEW") })
    const other = commit({ "notes.txt": "" })
    expect(await printed(base, build)).toBe("Compiling answer\nCompiling app\nFinished")
    expect(
      await printed(other, 'for f in target/debug/build/answer/*/out/libanswer*.rlib; do echo spoilt | tee "$f"; done'),
    ).toBe("spoilt")
    expect(await printed(other, build)).toBe("Compiling app\nFinished")
    // Files that are older than the build look unchanged to Cargo.
    expect(await elsewhere(broken, `touch -d 2001-01-01 src/lib.rs; ${build}`)).toBe("Compiling app\nerror: NEW")
    expect(setUps()).toEqual(["cargo fetch"])
  })
})

test("without a sandbox, a build folder that the user has moved is not shared between commits", async () => {
  const project = makeProject({ "Cargo.toml": crate("app"), "src/lib.rs": "", "a.py": "print('old')" })
  const shared = JSON.stringify(join(project.root, "shared"))
  project.put("../cargo/config.toml", `[build]\ntarget-dir = ${shared}\nbuild-dir = ${shared}\n`)
  Object.assign(project.env, { CARGO_HOME: join(project.root, "cargo"), PYTHONPYCACHEPREFIX: project.home })
  // As if both commits had been checked out in one instant.
  const build = "touch -d 2001-01-01 a.py src/lib.rs; python3 -m a; cargo check 2>&1 | grep -oE 'error: NEW|Finished'"
  await proving(project, [], { sandbox: false }, async ({ base, printed, commit }) => {
    const changed = commit({ "src/lib.rs": 'compile_error!("NEW");', "a.py": "print('new')" })
    expect([await printed(base, build), await printed(changed, build)]).toEqual(["old\nFinished", "new\nerror: NEW"])
  })
})
