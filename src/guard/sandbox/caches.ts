import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Mount } from "./mounts.ts"

/** The paths inside are the same for set-up and work, because tools record them in what they build. */
const CACHES = "/luff/cache"
const SEEDS = "/luff/seed"
export const CARGO_HOME = "/luff/cargo"
export const PNPM_STORE = `${CACHES}/pnpm-store`

/**
 * Only set-up writes to the caches that worktrees share. For a work command, each is one of:
 * - `read`: the shared one, read-only. Programs run or compile straight from it.
 * - `seeded`: the worktree's own, which starts from the shared one.
 * - `own`: the worktree's own, which starts empty. Set-up has copied what is needed into the worktree.
 */
const KINDS: [name: string, work: "read" | "seeded" | "own", ...variables: string[]][] = [
  ["npm", "own", "npm_config_cache"],
  ["pnpm-store", "own", "pnpm_config_store_dir"],
  ["pnpm", "read", "PNPM_HOME"],
  ["corepack", "read", "COREPACK_HOME"],
  ["yarn", "own", "YARN_CACHE_FOLDER"],
  ["yarn-berry", "read", "YARN_GLOBAL_FOLDER"],
  ["bun", "own", "BUN_INSTALL_CACHE_DIR"],
  ["pip", "own", "PIP_CACHE_DIR"],
  ["uv", "own", "UV_CACHE_DIR"],
  ["uv-python", "read"],
  ["poetry", "own", "POETRY_CACHE_DIR"],
  ["playwright", "read"],
  ["go-mod", "read", "GOMODCACHE"],
  ["go-build", "seeded", "GOCACHE"],
  ["nix", "seeded"],
]

export const CACHE_VARIABLES: Record<string, string> = {
  ...Object.fromEntries(KINDS.flatMap(([name, , ...variables]) => variables.map((key) => [key, `${CACHES}/${name}`]))),
  CARGO_HOME,
  // No hard link crosses a mount, which also keeps an edit in a worktree out of the cache. uv would warn of it.
  UV_LINK_MODE: "copy",
  // With it, node_modules would only link into a store that work does not see.
  pnpm_config_enable_global_virtual_store: "false",
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
}

export const CACHE_LINKS: Record<string, string> = {
  ".cache/nix": `${CACHES}/nix`,
  ".cache/ms-playwright": `${CACHES}/playwright`,
  ".local/share/uv/python": `${CACHES}/uv-python`,
}

/**
 * Shell lines that start a worktree's seeded caches. Go never rewrites an entry, so links to read-only files will do
 * for the compiled standard library. Nix updates its databases in place and needs copies.
 */
export const SEED_CACHES = [
  `if [ ! -d ${CACHES}/go-build ] && [ -d ${SEEDS}/go-build/00 ]; then`,
  `  mkdir -p ${CACHES}/go-build && cp -Rs ${SEEDS}/go-build/?? ${CACHES}/go-build`,
  "fi 2>/dev/null",
  `[ -d ${CACHES}/nix ] || cp -R ${SEEDS}/nix ${CACHES} 2>/dev/null`,
]

const CARGO_FOLDERS = ["registry", "git"]

/** Shared, so that Cargo's own locking keeps apart two set-ups that run at once. */
const CARGO_LOCKS = [".package-cache", ".package-cache-mutate"]

export function createCaches(shared: string): void {
  for (const name of [...KINDS.map(([name]) => name), ...CARGO_FOLDERS.map((name) => `cargo/${name}`)])
    mkdirSync(join(shared, name), { recursive: true, mode: 0o700 })
  for (const name of CARGO_LOCKS) writeFileSync(join(shared, "cargo", name), "", { flag: "a" })
}

export function setupCaches(shared: string): Mount[] {
  return [
    ...KINDS.map(([name]): Mount => ({ kind: "write", path: `${CACHES}/${name}`, source: join(shared, name) })),
    ...cargoHome(shared, "write", [...CARGO_FOLDERS, ...CARGO_LOCKS]),
  ]
}

export function workCaches(shared: string, own: string): Mount[] {
  const readOnly = KINDS.filter(([, work]) => work !== "own").map(
    ([name, work]): Mount => ({
      kind: "read",
      path: `${work === "read" ? CACHES : SEEDS}/${name}`,
      source: join(shared, name),
    }),
  )
  return [{ kind: "write", path: CACHES, source: own }, ...readOnly, ...cargoHome(shared, "read", CARGO_FOLDERS)]
}

/** The rest of Cargo's home ends with the command, so no setting or subcommand left there reaches a later one. */
function cargoHome(shared: string, kind: "read" | "write", names: string[]): Mount[] {
  return [
    { kind: "memory", path: CARGO_HOME },
    ...names.map((name) => ({ kind, path: `${CARGO_HOME}/${name}`, source: join(shared, "cargo", name) })),
  ]
}
