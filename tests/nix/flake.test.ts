import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { build } from "esbuild"
import { beforeAll, describe, expect, test } from "vitest"
import { ROOT, scratchFolder } from "../support/project.ts"
import { evaluate, has, tool } from "./tools.ts"

const read = (path) => readFileSync(join(ROOT, path), "utf8")
const SOURCES = ["flake.nix", "nix", "modules"]
const FILES = [
  "flake.nix",
  ...SOURCES.slice(1).flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(folder, path)),
  ),
].filter((path) => path.endsWith(".nix"))

test.runIf(has("statix") && has("deadnix"))("statix and deadnix find nothing", () => {
  for (const path of SOURCES) expect(tool("statix", "check", path)).toMatchObject({ status: 0, output: "" })
  expect(tool("deadnix", "--fail", ...SOURCES)).toMatchObject({ status: 0, output: "" })
})

describe.runIf(has("nix"))("with Nix", () => {
  test("every file parses, with no undefined name", () => {
    const { status, output } = tool("nix-instantiate", "--parse", ...FILES)
    expect(status, output.slice(-1000)).toBe(0)
  })

  test("flake.lock matches the inputs, which are nixpkgs and home-manager", () => {
    const folder = scratchFolder()
    for (const file of ["flake.nix", "flake.lock"]) copyFileSync(join(ROOT, file), join(folder, file))
    const lock = () => tool("nix", "flake", "lock", "--offline", "--no-update-lock-file", `path:${folder}`)
    expect(lock()).toMatchObject({ status: 0 })
    expect(Object.keys(JSON.parse(read("flake.lock")).nodes)).toEqual(["home-manager", "nixpkgs", "root"])

    writeFileSync(join(folder, "flake.nix"), read("flake.nix").replace(/inputs\.nixpkgs\.follows.*/, ""))
    expect(lock().status).not.toBe(0)
  })

  let imported
  beforeAll(async () => {
    const { metafile } = await build({
      ...{ absWorkingDir: ROOT, entryPoints: ["src/**/*main.ts", "src/plugin/index.ts"], outdir: "unused" },
      ...{
        bundle: true,
        write: false,
        metafile: true,
        format: "esm",
        platform: "node",
        mainFields: ["module", "main"],
      },
      ...{
        loader: { ".md": "empty" },
        external: ["node-llama-cpp", "typescript-api", "effect", "supports-color", "solid-js", "@opentui/*"],
        logLevel: "error",
      },
    })
    imported = Object.keys(metafile.inputs).flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [])
  })

  test.each([
    ["x64", ["linux-x64", "linux-x64-vulkan"]],
    ["arm64", ["linux-arm64"]],
  ])("the %s package fetches what the bundle imports, and only its own binaries", async (cpu, llamaBuilds) => {
    const without = evaluate("nix/packages/dev-tools.nix")
    const { "": _, ...packages } = evaluate("nix/packages/lock.nix", { cpu, llamaBuilds, without }).packageLock.packages
    const paths = Object.keys(packages)

    expect(paths.filter((path) => !packages[path].integrity || packages[path].resolved)).toEqual([])
    expect(paths.flatMap((path) => /@(?:node-llama-cpp|esbuild)\/(.*)/.exec(path)?.[1] ?? [])).toEqual([
      `linux-${cpu}`,
      ...llamaBuilds,
    ])
    expect(paths).not.toContain("node_modules/vitest")

    expect(paths).toEqual(
      expect.arrayContaining([
        ...imported,
        ...["node-llama-cpp", "pyright", "typescript-api"].map((name) => `node_modules/${name}`),
      ]),
    )
  })

  test.runIf(has("systemd-analyze"))("systemd accepts the parser's unit and rates its exposure 2.0 or lower", () => {
    const lines = Object.entries({ ...evaluate("nix/parser-unit.nix"), ExecStart: process.execPath }).flatMap(
      ([key, value]) => [value].flat().map((each) => `${key}=${each}`),
    )
    const unit = join(scratchFolder(), "luff-parser.service")
    const analyse = (...args) => tool("systemd-analyze", ...args, unit)

    writeFileSync(unit, ["[Service]", ...lines, ""].join("\n"))
    expect(analyse("verify", "--recursive-errors=no")).toMatchObject({ status: 0 })
    expect(analyse("security", "--offline=true", "--threshold=20")).toMatchObject({ status: 0 })

    writeFileSync(unit, `[Service]\nExecStart=${process.execPath}\nProtectHom=true\n`)
    expect(analyse("verify", "--recursive-errors=no").status).not.toBe(0)
    expect(analyse("security", "--offline=true", "--threshold=20").status).not.toBe(0)
  })
})
