import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, test } from "vitest"
import { ROOT } from "../../support/project.ts"
import { makeSite, output } from "./harness.ts"

/** Sets a worktree up, wipes it as luff does before a check, and returns the check's output. */
async function setUpAndCheck(site, { sandbox, setup, work }, install, check) {
  await output(setup(install))
  sandbox.wipe(site.tree)
  return output(work(check))
}

test.each(["npm", "pnpm"])("a %s project installs and passes", async (manager) => {
  const site = makeSite({
    "package.json": { dependencies: { answer: "file:answer.tgz" }, scripts: { test: "node -p \"require('answer')\"" } },
    "package/package.json": { name: "answer", version: "1.0.0" },
    "package/index.js": "module.exports = 42",
  })
  execFileSync("tar", ["czf", "answer.tgz", "package"], { cwd: site.tree })
  site.put(join(site.home, ".config/pnpm/config.yaml"), "enableGlobalVirtualStore: true\nhoist: false\n")
  const box = await site.open({ env: { PATH: `${site.env.PATH}:${join(ROOT, "node_modules/.bin")}` } })
  expect(await setUpAndCheck(site, box, `${manager} install`, `${manager} test 2>&1`)).toMatch(/^(>.*\n|\$.*\n|\n)*42$/)
  expect(await output(box.work("ls -A; npm run 2>&1"))).not.toMatch(/pnpm-store|warn/)
  // An edit to an installed package must not reach the cache through a hard link.
  await output(box.work("echo 'module.exports = 0' > node_modules/answer/index.js"))
  expect(await output(box.setup('grep -rl "exports = 0" /luff/cache; true'))).toBe("")
})

test("a Python project passes with the user's pytest and in a virtual environment", async () => {
  const site = makeSite({ "test_a.py": "def test_a(tmp_path):\n    (tmp_path / 'file').write_text('x')\n" })
  const box = await site.open()
  expect(await output(box.work("pytest -q"))).toContain("1 passed")
  const install = "python3 -m venv --without-pip --system-site-packages .venv"
  expect(await setUpAndCheck(site, box, install, ".venv/bin/python -m pytest -q")).toContain("1 passed")
})

test("a Go project reuses what set-up compiled, in another worktree too", async () => {
  const site = makeSite({
    "go.mod": "module example.invalid/app\n\ngo 1.21\n",
    "main.go": "package main\n\nfunc main() { println(42) }\n",
  })
  const box = await site.open()
  const compiled = (text) => [...text.matchAll(/\/compile .*? -p (\S+)/g)].map(([, name]) => name)
  expect(compiled(await output(box.setup("go build -x 2>&1")))).toContain("runtime")
  const built = await output(box.work("go run -x . 2>&1", { tree: site.other }))
  expect(built).toMatch(/^42$/m)
  expect(compiled(built)).toEqual(["main"])
})

test("a Rust project passes, and compiles once", async () => {
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`
  const site = makeSite({
    "Cargo.toml": `${manifest("app")}[dependencies]\nanswer = { path = "answer" }\n`,
    "src/lib.rs": "#[test]\nfn answers() { assert_eq!(answer::ANSWER, 42) }\n",
    "answer/Cargo.toml": manifest("answer"),
    "answer/src/lib.rs": "pub const ANSWER: u8 = 42;\n",
  })
  const box = await site.open()
  expect(await setUpAndCheck(site, box, "cargo fetch", "cargo test 2>&1")).toMatch(/Compiling[\s\S]*1 passed/)
  expect(await output(box.work("cargo test 2>&1"))).not.toContain("Compiling")
})
