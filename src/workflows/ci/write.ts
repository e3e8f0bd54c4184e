import { stringify } from "yaml"
import type { ProjectFiles } from "../../plan/detect.ts"
import type { Commands } from "../../plan/plan.ts"
import { UsageError } from "../../system/errors.ts"
import { shellQuote } from "../../system/text.ts"
import { CURRENT, type Language, type Version, versionOf } from "./versions.ts"

export type CiSystem = "github" | "gitlab"

type Step = { uses: string; with?: Record<string, string> } | { run: string }

/** How each system gets a language. */
interface Runtime {
  steps: Step[]
  image: string
}

const setUp = (action: string, language: string, { number, file }: Version): Step => ({
  uses: `actions/setup-${action}`,
  with: file ? { [`${language}-version-file`]: file } : { [`${language}-version`]: number },
})

const RUNTIMES: Record<Language, (version: Version) => Runtime> = {
  node: (version) => ({ steps: [setUp("node@v7", "node", version)], image: `node:${version.number}` }),
  python: (version) => ({ steps: [setUp("python@v7", "python", version)], image: `python:${version.number}` }),
  go: (version) => ({ steps: [setUp("go@v7", "go", version)], image: `golang:${version.number}` }),
  // rustup itself puts a project's toolchain file first.
  rust: ({ number }) => ({ steps: [{ run: `rustup default ${number}` }], image: `rust:${number}` }),
  java: ({ number }) => ({
    steps: [{ uses: "actions/setup-java@v6", with: { distribution: "temurin", "java-version": number } }],
    image: `maven:${CURRENT.maven}-eclipse-temurin-${number}`,
  }),
}
const BUN: Runtime = { steps: [{ uses: "oven-sh/setup-bun@v2" }], image: "oven/bun:1" }

/** A word in the commands, the language that it calls for, and how to get what that language's runtime lacks. */
const TOOLS: [word: RegExp, language: Language | "bun", install?: string][] = [
  [/\b(pnpm|yarn)\b/, "node", "npm install --global --force corepack && corepack enable"],
  [/\bbun\b/, "bun"],
  [/\b(npm|npx|node)\b/, "node"],
  [/\buv\b/, "python", "pip install uv"],
  [/\bpoetry\b/, "python", "pip install poetry"],
  // With no set-up of its own, the project takes pytest from the machine.
  [/^(python3? -m )?pytest\b/m, "python", "pip install pytest"],
  [/\bpython3?\b/, "python"],
  [/\bgo (test|mod|build|vet)\b/, "go"],
  [/\bcargo\b/, "rust"],
  [/\b(mvnw?|gradlew)\b/, "java"],
]

/** A CI file that runs a project's set-up and checks on each pull request, and on the main branch. */
export async function workflowFor(
  system: CiSystem,
  commands: Commands,
  files: ProjectFiles,
  trunk: string,
): Promise<string> {
  const { shell, checks } = commands
  const isNix = Boolean(shell?.startsWith("nix "))
  // A set-up command that cannot fail only warms luff's own cache.
  const plain = [...commands.setup.filter((command) => !command.endsWith("|| true")), ...checks]
  const lines = isNix
    ? plain.map(
        (command) => `${shell} ${/^[\w./-]+( [\w./=-]+)*$/.test(command) ? command : `sh -c ${shellQuote(command)}`}`,
      )
    : plain
  const tools = isNix ? [] : TOOLS.filter(([word]) => word.test(plain.join("\n")))
  const script = [...tools.flatMap(([, , install]) => install ?? []), ...lines]
  const runtimes = await Promise.all(
    [...new Set(tools.map(([, language]) => language))].map(async (language) =>
      language === "bun" ? BUN : RUNTIMES[language](await versionOf(language, files)),
    ),
  )
  const hasSubmodules = files.paths.includes(".gitmodules")
  if (system === "gitlab") return toYaml(pipeline(isNix, runtimes, script, hasSubmodules))

  if ([...lines, trunk].some((each) => each.includes("${{")))
    throw new UsageError("GitHub would read ${{ in a command as an expression. Put that command in a script.")
  const checkout = { "persist-credentials": false, ...(hasSubmodules ? { submodules: "recursive" } : {}) }
  const steps = [
    { uses: "actions/checkout@v7", with: checkout },
    ...(isNix ? [{ uses: "cachix/install-nix-action@v31" }] : runtimes.flatMap((runtime) => runtime.steps)),
    ...script.map((run) => ({ run })),
  ]
  return toYaml({
    name: "Checks",
    on: { push: { branches: [trunk.replace(/[+!]/g, "\\$&")] }, pull_request: null },
    permissions: { contents: "read" },
    jobs: { checks: { "runs-on": "ubuntu-latest", "timeout-minutes": 30, steps } },
  })
}

function pipeline(isNix: boolean, runtimes: Runtime[], script: string[], hasSubmodules: boolean): object {
  const [image = isNix ? "nixos/nix" : "buildpack-deps:stable", ...others] = runtimes.map((each) => each.image)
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
