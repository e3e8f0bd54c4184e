import { stringify } from "yaml"
import type { ProjectFiles } from "../../plan/detect.ts"
import type { Commands } from "../../plan/plan.ts"
import { UsageError } from "../../system/errors.ts"
import { shellQuote } from "../../system/text.ts"

export type CiSystem = "github" | "gitlab"

type Action = { uses: string; with?: Partial<Record<string, string>> }

interface Toolchain {
  /** A word in the commands that calls for it. */
  word: RegExp
  github(has: (path: string) => boolean): Action[]
  image: string
  /** What the image lacks. */
  install?: string
}

const node: Toolchain["github"] = (has) => {
  const file = [".nvmrc", ".node-version"].find(has)
  return [{ uses: "actions/setup-node@v6", with: file ? { "node-version-file": file } : { "node-version": "lts/*" } }]
}
const python: Toolchain["github"] = (has) => [
  {
    uses: "actions/setup-python@v6",
    with: has(".python-version") ? { "python-version-file": ".python-version" } : { "python-version": "3.x" },
  },
]
const java: Toolchain["github"] = () => [
  { uses: "actions/setup-java@v5", with: { distribution: "temurin", "java-version": "21" } },
]

const COREPACK = "npm install --global --force corepack && corepack enable"

const TOOLCHAINS: Toolchain[] = [
  { word: /\b(pnpm|yarn)\b/, github: node, image: "node:lts", install: COREPACK },
  { word: /\bbun\b/, github: () => [{ uses: "oven-sh/setup-bun@v2" }], image: "oven/bun:1" },
  { word: /\b(npm|npx|node)\b/, github: node, image: "node:lts" },
  { word: /\buv\b/, github: python, image: "python:3", install: "pip install uv" },
  { word: /\bpoetry\b/, github: python, image: "python:3", install: "pip install poetry" },
  // With no set-up of its own, the project takes pytest from the machine.
  { word: /^(python3? -m )?pytest\b/m, github: python, image: "python:3", install: "pip install pytest" },
  { word: /\bpython3?\b/, github: python, image: "python:3" },
  {
    word: /\bgo (test|mod|build|vet)\b/,
    github: (has) => [
      {
        uses: "actions/setup-go@v6",
        with: has("go.mod") ? { "go-version-file": "go.mod" } : { "go-version": "stable" },
      },
    ],
    image: "golang:1",
  },
  { word: /\bcargo\b/, github: () => [], image: "rust:1" },
  { word: /\b(mvnw?|gradlew)\b/, github: java, image: "maven:3-eclipse-temurin-21" },
]

/** A CI file that runs a project's set-up and checks on each pull request, and on the main branch. */
export function workflowFor(system: CiSystem, commands: Commands, files: ProjectFiles, trunk: string): string {
  const { shell, checks } = commands
  const isNix = Boolean(shell?.startsWith("nix "))
  // A set-up command that cannot fail only warms luff's own cache.
  const plain = [...commands.setup.filter((command) => !command.endsWith("|| true")), ...checks]
  const lines = isNix
    ? plain.map(
        (command) => `${shell} ${/^[\w./-]+( [\w./=-]+)*$/.test(command) ? command : `sh -c ${shellQuote(command)}`}`,
      )
    : plain
  const tools = isNix ? [] : TOOLCHAINS.filter(({ word }) => word.test(plain.join("\n")))
  const installs = tools.flatMap(({ install }) => install ?? [])
  const has = (path: string): boolean => files.paths.includes(path)
  if (system === "gitlab") return toYaml(pipeline(isNix, tools, [...installs, ...lines], has(".gitmodules")))

  if ([...lines, trunk].some((each) => each.includes("${{")))
    throw new UsageError("GitHub would read ${{ in a command as an expression. Put that command in a script.")
  const actions = isNix ? [{ uses: "cachix/install-nix-action@v31" }] : tools.flatMap(({ github }) => github(has))
  const checkout = { "persist-credentials": false, ...(has(".gitmodules") ? { submodules: "recursive" } : {}) }
  const steps = [
    { uses: "actions/checkout@v5", with: checkout },
    ...new Map(actions.map((action) => [JSON.stringify(action), action])).values(),
    ...[...installs, ...lines].map((run) => ({ run })),
  ]
  return toYaml({
    name: "Checks",
    on: { push: { branches: [trunk.replace(/[+!]/g, "\\$&")] }, pull_request: null },
    permissions: { contents: "read" },
    jobs: { checks: { "runs-on": "ubuntu-latest", "timeout-minutes": 30, steps } },
  })
}

function pipeline(isNix: boolean, tools: Toolchain[], script: string[], hasSubmodules: boolean): object {
  const [image = isNix ? "nixos/nix" : "buildpack-deps:stable", ...others] = new Set(tools.map((tool) => tool.image))
  if (others.length > 0)
    throw new UsageError(
      `A GitLab job has one image, and these commands need ${[image, ...others].join(" and ")}. Choose some with --check and --setup.`,
    )
  const variables = {
    ...(isNix ? { NIX_CONFIG: "experimental-features = nix-command flakes" } : {}),
    ...(hasSubmodules ? { GIT_SUBMODULE_STRATEGY: "recursive" } : {}),
  }
  return { checks: { image, ...(isNix || hasSubmodules ? { variables } : {}), script } }
}

function toYaml(content: object): string {
  return stringify(content, { lineWidth: 0, nullStr: "" })
}
