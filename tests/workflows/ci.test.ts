import { expect, test } from "vitest"
import { parse } from "yaml"
import { detectCommands } from "../../src/plan/detect.ts"
import { coverageOf } from "../../src/workflows/ci/coverage.ts"
import { readCiFile, runsOnChange } from "../../src/workflows/ci/files.ts"
import { versionOf } from "../../src/workflows/ci/versions.ts"
import { workflowFor } from "../../src/workflows/ci/write.ts"
import { BLOG, makeProject } from "../support/project.ts"
import { addRemote } from "../support/remote.ts"

const filesOf = (texts) => ({ paths: Object.keys(texts), read: async (path) => texts[path] })
const PROJECT = filesOf({
  "package.json": JSON.stringify({ scripts: { test: "tsc && vitest run", all: "npm run lint && npm test" } }),
  Makefile: "ci: unit\r\n\t@echo done\r\nunit:\r\n\tgo test -race ./...\r\nlax:\r\n\t-go test ./...\r\n",
  "tools/check": "#!/bin/bash\n# cargo test\nnpm run all\n",
})

async function standing(check, text, path = "ci.yml", files = PROJECT) {
  const [{ runBy, ignoredBy }] = await coverageOf([check], [readCiFile(path, text)], files)
  return runBy.length > 0 ? "run" : ignoredBy.length > 0 ? "ignored" : "missing"
}

test.each([
  ["npm test", "run: CI=1 npm run test -- --coverage", "run"],
  ["npm test", "run: npx tsc && npx vitest run", "run"],
  ["npm test", "run: npx tsc", "missing"],
  ["npm test", "run: ./tools/check", "run"],
  ["npm test", "run: npm run test:lint", "missing"],
  ["npm test", "run: echo npm test", "missing"],
  ["npm test", "name: npm test", "missing"],
  ["npm test", "run: npm test || true", "ignored"],
  ["npm test", "{ continue-on-error: true, steps: [{ run: npm test }] }", "ignored"],
  ["npm test", "{ if: false, run: npm test }", "missing"],
  ["npm test", "a: &a { script: [npm test], b: *a }", "run"],
  ["cargo test", "run: bash tools/check", "missing"],
  ["cargo test", "run: { name: Test, command: cargo +nightly nextest run }", "run"],
  ["cargo test", "run: cargo test --no-run", "missing"],
  ["go test ./...", "run: make ci", "run"],
  ["go test ./...", "run: make lax", "ignored"],
  [".venv/bin/python -m pytest", "script:\r\n  - uv run pytest -q tests\r\n", "run"],
  [".venv/bin/python -m pytest", "run: pip install pytest", "missing"],
  ["./gradlew test", "run: gradle build", "run"],
  ["pytest tests/unit tests/api", "run: pytest tests/unit", "missing"],
])("%s in %j is %s", async (check, text, expected) => {
  expect(await standing(check, text)).toBe(expected)
})

test("a check that CI spells in its own way is shown so", async () => {
  const ci = [readCiFile("ci.yml", "run: cd api && pytest tests/unit")]
  expect(await coverageOf(["python3 -m pytest"], ci, PROJECT)).toMatchObject([{ as: "pytest tests/unit" }])
})

test("a nightly or a release workflow guards no change", () => {
  const guards = (text) => runsOnChange(readCiFile("ci.yml", text))
  expect(["on: { schedule: [] }", "on: { push: { tags: [v*] } }"].filter(guards)).toEqual([])
  expect(["on: pull_request", "on: { push: { tags: [v*], branches: [main] } }", "script: x"].every(guards)).toBe(true)
})

test("a file that is no YAML is reported, and a Jenkinsfile is read", async () => {
  expect(readCiFile("ci.yml", "run: [npm test").problem).toMatch(/line 1/)
  expect(await standing("npm test", "steps {\n  sh 'npm test'\n}", "Jenkinsfile")).toBe("run")
})

test.each([
  [{ "package.json": '{"scripts": {"test": "x"}}', "pnpm-lock.yaml": "" }, "corepack enable"],
  [{ "test_a.py": "" }, "pip install pytest"],
  [{ "go.mod": "" }, "go mod download"],
  [{ "Cargo.toml": "", "flake.nix": "devShells" }, "nix develop -c cargo fetch"],
])("what is written for %j runs its checks", async (texts, needed) => {
  const files = filesOf(texts)
  const commands = await detectCommands(files, () => true)
  for (const system of ["github", "gitlab"]) {
    const text = await workflowFor(system, commands, files, "main")
    expect([await standing(commands.checks[0], text, "ci.yml", files), text]).toEqual([
      "run",
      expect.stringContaining(needed),
    ])
  }
})

test.each([
  ["node", {}, "26"],
  ["node", { ".nvmrc": "v22.3.0\r\n" }, "22.3.0"],
  ["node", { "package.json": '{"engines": {"node": ">=18"}}' }, "26"],
  ["node", { "package.json": '{"engines": {"node": "^22.12 || ^24"}}' }, "22"],
  ["node", { ".tool-versions": "python 3.12.1\nnodejs 24.1.0\n" }, "24.1.0"],
  ["python", { "pyproject.toml": 'requires-python = ">=3.9"' }, "3.15"],
  ["python", { "pyproject.toml": 'requires-python = ">=3.11,<3.13"' }, "3.11"],
  ["python", { ".python-version": "3.14\n", "pyproject.toml": 'requires-python = ">=3.9"' }, "3.14"],
  ["go", { "go.mod": "module a\n\ngo 1.24\n" }, "1.24"],
  ["rust", { "rust-toolchain.toml": '[toolchain]\nchannel = "nightly-2026-01-01"' }, "1.100"],
  ["java", { "pom.xml": "<maven.compiler.target>1.8</maven.compiler.target>" }, "8"],
  ["java", { "build.gradle": "languageVersion = JavaLanguageVersion.of(17)" }, "17"],
])("the version of %s in %j is %s", async (language, texts, number) => {
  expect(await versionOf(language, filesOf(texts))).toMatchObject({ number })
})

test("both systems take the project's version, and else the current one", async () => {
  const written = (system, texts) => workflowFor(system, { setup: [], checks: ["npm test"] }, filesOf(texts), "main")
  expect(await written("github", {})).toContain('node-version: "26"')
  expect(await written("github", { ".nvmrc": "22" })).toContain("node-version-file: .nvmrc")
  expect(await written("gitlab", { ".nvmrc": "22" })).toContain("image: node:22")
})

test("a command stays one command in a workflow", async () => {
  const written = (check) => workflowFor("github", { setup: [], checks: [check] }, filesOf({}), "main")
  expect(parse(await written("a: b # c\n- d")).jobs.checks.steps.at(-1)).toEqual({ run: "a: b # c\n- d" })
  await expect(written(`echo $\{{ secrets.KEY }}`)).rejects.toThrow("expression")
})

test("luff ci writes beside what is there, once, and asks the forge only when told to", async () => {
  const theirs = "\ufeffon: [push]\r\njobs: { lint: { steps: [{ run: npm run lint }] } }\r\n"
  const project = makeProject({ ...BLOG, ".github/workflows/ci.yml": theirs })
  const remote = addRemote(project)
  expect((await project.luff("ci")).stdout).toMatch(/ci.yml {2}on push.*`npm test` was not found/s)
  expect((await project.luff("ci", "--write", "--json")).json.written).toBe(".github/workflows/checks.yml")
  expect((await project.luff("ci", "--write")).stdout).toMatch(
    /run by .github\/workflows\/checks.yml.*Nothing was written/s,
  )
  const full = await project.luff("ci", "--write", "--check", "make more")
  expect([full.code, project.read(".github/workflows/ci.yml")]).toEqual([1, theirs])

  const run = (conclusion, head_sha) => ({ name: "Checks", status: "completed", conclusion, head_sha, html_url: "url" })
  project.put(`${remote.gh}.answer`, { workflow_runs: [run("success", "0123456789"), run("failure", project.base)] })
  const { stdout } = await project.luff("ci", "--results")
  expect(stdout).toMatch(/on main\n {2}success {2}Checks, at 01234567, NOT your last commit {2}url\n$/)
  expect(remote.asked()).toEqual(["repos/me/blog/actions/runs?branch=main&per_page=50"])
})
