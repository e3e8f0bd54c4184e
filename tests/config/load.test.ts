import { renameSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { afterEach, expect, test, vi } from "vitest"
import { loadSettings } from "../../src/config/load.ts"
import { openRepository } from "../../src/git/repository.ts"
import { choiceFor } from "../../src/models/routing.ts"
import { makeProject } from "../support/project.ts"

afterEach(() => vi.unstubAllEnvs())

async function load({ user, shared, local, localIsTracked = false, isLinked = false, flags = {} }) {
  const project = makeProject({})
  vi.stubEnv("XDG_CONFIG_HOME", join(project.home, ".config"))
  if (user) project.settings(user)
  if (shared) project.put(".luff/config.jsonc", shared)
  if (local) project.put(".luff/config.local.jsonc", local)
  if (isLinked) {
    renameSync(join(project.dir, ".luff"), join(project.dir, "elsewhere"))
    symlinkSync("elsewhere", join(project.dir, ".luff"))
  }
  if (localIsTracked) project.commitAll()
  const warnings = []
  const settings = await loadSettings({
    repository: await openRepository(project.dir),
    flags,
    warn: (each) => warnings.push(each),
  })
  return { ...settings, warnings }
}

test("each layer overrides the one below, key by key", async () => {
  const layers = {
    user: { model: "a", attempts: 1, steps: 1, parallel: 1 },
    shared: { attempts: 2, steps: 2, parallel: 2 },
    local: { steps: 3, parallel: 3 },
    flags: { parallel: 4 },
  }
  expect(await load(layers)).toMatchObject({
    hosted: false,
    model: "a",
    attempts: 2,
    steps: 3,
    parallel: 4,
    warnings: [],
  })
})

test("a server's address and a list of servers replace each other", async () => {
  const [servers, modelUrl] = [[{ url: "http://a/v1", slots: 2 }], "http://b/v1"]
  expect(await load({ user: { servers }, flags: { modelUrl } })).toMatchObject({ modelUrl, servers: undefined })
  expect(await load({ user: { modelUrl }, local: { servers } })).toMatchObject({ modelUrl: undefined, servers })
})

test("a BOM, CRLF, comments and trailing commas change nothing", async () => {
  expect((await load({ user: '\ufeff// mine\r\n{\r\n  "attempts": 5, /* more */\r\n}\r\n' })).attempts).toBe(5)
})

test.each([
  ['{\n  "atempts": 2\n}', /line 2: there is no setting "atempts".*attempts/],
  ['{\n\n  "attempts": "two"\n}', /line 3: attempts: must be a whole number/],
  ['{ "tiers": {\n "strong": { "modle": "x" } } }', /line 2: there is no setting "tiers.strong.modle"/],
  ['{\n  "attempts": 2\n  "steps": 2\n}', /line 3: not valid JSON/],
  ['{ "modelUrl": "http://a",\n "servers": [{ "url": "http://b" }] }', /line 2: "servers".*only one/],
])("bad settings %# are refused with their line", async (user, message) => {
  await expect(load({ user })).rejects.toThrow(message)
})

test("a file that came with a clone can tighten privacy, and cannot loosen it or name a server", async () => {
  const risky = {
    hosted: true,
    modelUrl: "http://elsewhere.invalid/v1",
    model: "anthropic/x",
    tiers: { strong: { model: "a/b" } },
  }
  const tracked = { local: risky, localIsTracked: true }
  for (const layers of [{ shared: risky }, tracked, { ...tracked, isLinked: true }]) {
    const settings = await load(layers)
    expect([settings.hosted, settings.modelUrl, settings.model, settings.tiers, settings.warnings.length]).toEqual([
      false,
      undefined,
      undefined,
      {},
      4,
    ])
  }
  expect((await load({ user: { hosted: true }, shared: { hosted: false } })).hosted).toBe(false)
  expect((await load({ local: risky })).modelUrl).toBe(risky.modelUrl)
})

test("the profile gives each role a tier, and a model on the command line serves them all", async () => {
  const user = { model: "main", tiers: { frontier: { model: "big" }, economy: { model: "small" } } }
  const modelsOf = (settings) => ["planner", "builder", "auditor"].map((role) => choiceFor(settings, role).model)
  expect(modelsOf(await load({ user }))).toEqual(["big", "small", "main"])
  expect(modelsOf(await load({ user, shared: { profile: "quality" } }))).toEqual(["big", "main", "big"])
  expect(modelsOf(await load({ user, flags: { model: "one" } }))).toEqual(["one", "one", "one"])
})

test("an agent program and its models are left together, and leaving none keeps the local model", async () => {
  const user = { cli: "claude", model: "opus" }
  for (const flags of [{ cli: "none" }, { modelUrl: "http://127.0.0.1:1/v1" }]) {
    const { cli, model } = await load({ user, flags })
    expect([cli, model]).toEqual([undefined, undefined])
  }
  expect((await load({ user: { model: "local" }, flags: { cli: "none" } })).model).toBe("local")
})
