import { execFileSync, spawnSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import * as fc from "fast-check"
import { expect, test } from "vitest"
import { Mirror } from "../../../src/proof/seeds/mirror.ts"
import { afterCopy, recipeFor } from "../../../src/proof/seeds/recipe.ts"
import { scratchFolder } from "../../support/project.ts"

const recipe = (setup, files, shell = "") =>
  recipeFor(setup, shell, {
    paths: Object.keys(files),
    sizeOf: (path) => (path in files ? 1 : undefined),
    read: async (path) => (typeof files[path] === "string" ? files[path] : JSON.stringify(files[path])),
  })

const NODE = { "package.json": {}, "web/package.json": {} }
const VENV = "python3 -m venv .venv"
const PROJECT = { "pyproject.toml": '\uFEFF[project]\r\nname = "a"\r\n', "src/a/__init__.py": "" }

test.each([
  [["npm ci", "make", "cd web && npm ci"], ["npm ci"], ["make", "cd web && npm ci"]],
  [["cd web && npm ci && npm run build"], ["cd web && npm ci"], ["cd web && npm run build"]],
  [["npm ci", "npm ci && make || true"], ["npm ci"], ["npm ci && make || true"]],
  [["npm ci && echo 'a && b'"], ["npm ci"], ["echo 'a && b'"]],
  [[`${VENV} && . .venv/bin/activate && pip install 'a>=1'`], [VENV, ". .venv/bin/activate && pip install 'a>=1'"], []],
  [[VENV, "pip install -r untracked.txt"], [VENV], ["pip install -r untracked.txt"]],
  [[VENV, "pip install 'a @ file://$ROOT/a'"], [VENV], ["pip install 'a @ file://$ROOT/a'"]],
])("set-up is divided after its installs: %j", async (setup, installs, rest) => {
  const found = await recipe(setup, NODE)
  expect([found.installs.map(({ command }) => command), found.rest]).toEqual([installs, rest])
})

test.each([
  ["make && npm ci", NODE],
  ["npm ci $FLAGS", NODE],
  ["npm install ./lib", NODE],
  ["npm ci --prefix=web", NODE],
  ["cd untracked && npm ci", NODE],
  ["pip install pytest", {}],
  ["python3 -m venv /tmp/venv", {}],
  ["npm ci", { "package.json": { scripts: { preinstall: "node generate.js" } } }],
  ["npm ci", { "package.json": {}, "binding.gyp": "" }],
  ["yarn", { "package.json": { scripts: { postinstall: "tsc" } } }],
  ["npm ci", { "package.json": { workspaces: ["a"] }, "a/package.json": { scripts: { prepare: "tsc" } } }],
  ["npm ci", { "package.json": { dependencies: { a: "file:sub" } }, ".gitmodules": "" }],
  ["pnpm i", { ...NODE, "pnpm-workspace.yaml": "injectWorkspacePackages: true" }],
])("nothing is kept of `%s` in %j", async (command, files) => {
  expect(await recipe([command], files)).toBeUndefined()
})

test("a copy serves only commits that change nothing that the installs read", async () => {
  const { reads } = await recipe(
    ["npm ci", VENV, "pip install -r deps/dev.txt"],
    {
      "package.json": { dependencies: { a: "file:vendor/a", b: "./vendor/b" } },
      ...{ "deps/dev.txt": "-r base.txt # src\r\n", "deps/base.txt": "./tools[x]\n--find-links=wheels\n-r more.txt" },
      "deps/more.txt": './egg#egg=a\n./marked; python_version > "3"\nb@file:named\n',
      "vendor/a/package.json": { dependencies: { inner: "file:../inner" } },
    },
    "sh dev-shell",
  )
  const read = ["web/.npmrc", "yarn.lock", "patches/a.patch", "vendor/a/a.js", "vendor/b/b.js", "vendor", "dev-shell"]
  const listed = ["deps/dev.txt", "deps/base.txt", "tools/a.py", "wheels/a.whl"]
  listed.push("egg/a.py", "marked/a.py", "named/a.py", "vendor/inner/a.js")
  expect([...read, ...listed, "src/a.js", "README.md", "vendor/c.js"].filter(reads)).toEqual([...read, ...listed])
})

test.each([
  ["pip install -e '.[test]'", PROJECT, "src/a/b.py", false],
  ["pip install -e .", PROJECT, "src/b.py", true],
  ["pip install -e .", PROJECT, "src/b/c.py", true],
  ["pip install -e .", { ...PROJECT, "setup.py": "" }, "README.md", true],
  ["pip install -e .", { "pyproject.toml": '[project]\ndynamic = ["version"]' }, "README.md", true],
  ["pip install -r r.txt", { ...PROJECT, "r.txt": "." }, "README.md", true],
  ["pip install -r r.txt", { ...PROJECT, "r.txt": "file:.#egg=a" }, "README.md", true],
  ["uv sync --frozen", PROJECT, "README.md", true],
])("`%s` in %j, after %s is added, runs again: %s", async (command, files, path, again) => {
  const found = await recipe([VENV, command], files)
  expect(afterCopy(found, [{ path, after: {} }])).toEqual(again ? [command] : [])
})

test("a copy is made whole again after any damage, and names its own tree", async () => {
  const root = scratchFolder()
  const [first, second] = ["proof-11111111", "build-22222222"].map((tree) => ({ tree, folder: join(root, tree) }))
  const sh = ({ folder }, script) => execFileSync("sh", ["-c", script], { cwd: folder, encoding: "latin1" })
  const contents = (site) => sh(site, "find m -printf '%p %y %m %l\\n' | sort; find m -type f | sort | xargs cat")
  for (const { folder } of [first, second]) mkdirSync(folder)
  sh(
    first,
    'mkdir -p m/a m/b; echo 1 > m/a/f; echo 2 > m/b/f; printf "\\0$PWD" > m/x; chmod +x m/x; ln -s "$PWD/s" m/l',
  )
  const mirror = await Mirror.of(first, ["m"], join(root, "store"))
  const wanted = contents(first).replaceAll(first.tree, second.tree)
  const damage = fc.constantFrom(
    ...["echo 3 > m/a/f", "cp -p m/b/f t; echo 4 > m/b/f; touch -r t m/b/f", "chmod -x m/x", "chmod 500 m/a"],
    ...["mv m/a t2; mv m/b m/a; mv t2 m/b", "rm -rf m/a; ln -s b m/a", "rm m/x; mkdir m/x", "ln -sf x m/l"],
    ...["rm -rf m", "mkdir m/a/new", "touch m/$(printf '\\377')", "rm -rf out; mv m out; ln -s out m"],
  )
  await fc.assert(
    fc.property(fc.array(damage, { maxLength: 3 }), async (steps) => {
      spawnSync("sh", ["-c", steps.join("\n")], { cwd: second.folder })
      await mirror.restore(second)
      expect(contents(second)).toBe(wanted)
    }),
    { seed: 1, numRuns: 40 },
  )
})
