import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { CACHE_LINKS, CACHE_VARIABLES, createCaches, SEED_CACHES, setupCaches, workCaches } from "./caches.ts"
import { repositoryMounts, worktreeMounts } from "./git.ts"
import type { Confinement } from "./launcher.ts"
import { privatePaths, systemMounts } from "./machine.ts"
import { hide, isWithin, locate, type Mount, madeFile, show } from "./mounts.ts"
import type { Purpose, SandboxOptions } from "./options.ts"
import { openRelay, socketMounts } from "./relay.ts"
import type { Service } from "./services.ts"
import { findToolSettings } from "./settings.ts"
import type { Space } from "./space.ts"
import { limitPrefix } from "./support.ts"
import { findToolchains } from "./toolchains.ts"

/** Not the user's own path, so that no toolchain or worktree has to be mounted in a folder that commands can change. */
const HOME = "/luff/home"

const NIX_SOCKET = "/nix/var/nix/daemon-socket/socket"
const USES_NIX = /(^|[\s/])(nix|nix-shell|devenv|devbox)(\s|$)/

/** Without these, a tool that wants a download retries for a minute before it says so. */
const OFFLINE = {
  npm_config_fetch_retries: "0",
  pnpm_config_fetch_retries: "0",
  PIP_RETRIES: "0",
  UV_OFFLINE: "1",
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
}

/** What the commands of one run see of this machine. */
export interface View {
  /** What each private home starts with. */
  links: Record<string, string>
  confine(worktree: string, space: Space, purpose: Purpose): Confinement
  close(): Promise<void>
}

/** Surveys the machine once, so that starting a command costs no more than its mounts. */
export async function openView(options: SandboxOptions, services: Service[], limited: boolean): Promise<View> {
  const files = join(options.folder, "files")
  mkdirSync(files, { recursive: true, mode: 0o700 })
  const emptyFile = join(files, "empty")
  writeFileSync(emptyFile, "")
  createCaches(options.cache)

  const commonDir = realpathSync(options.gitCommonDir)
  const closed = privatePaths(options.checkout, commonDir, options.folder, options.cache)
  const toolchains = findToolchains(closed)
  const settings = findToolSettings(files)
  const nix = services.some(({ kind }) => kind === "nix") || USES_NIX.test(options.devShell ?? "")
  const common = [
    ...toolchains.mounts,
    ...systemMounts(),
    ...accountMounts(files),
    ...options.readable.filter((path) => !isWithin(locate(path) ?? path, commonDir)).flatMap((path) => show(path)),
  ]
  const granted = [
    ...(await repositoryMounts(commonDir, files)),
    ...services.flatMap((service) => (service.kind === "socket" ? socketMounts(service.path) : [])),
    ...(nix ? show(NIX_SOCKET) : []),
  ]
  const limits = limited ? await limitPrefix(options.limits) : []
  const ports = services.flatMap((service) => (service.kind === "port" && !options.network ? service.port : []))
  const relay = await openRelay([...new Set(ports)], join(options.folder, "relay"))

  return {
    links: { ...CACHE_LINKS, ...toolchains.links, ...settings.links },
    close: relay.close,
    confine(worktree, space, purpose) {
      const setup = purpose === "setup"
      const network = setup || options.network
      const mounts: Mount[] = [
        ...common,
        ...settings[purpose],
        ...closed.flatMap(hide),
        ...granted,
        // Often a link into /run.
        ...(network ? show("/etc/resolv.conf") : []),
        ...(setup ? setupCaches(options.cache) : [...workCaches(options.cache, space.caches), ...relay.mounts]),
        ...worktreeMounts(worktree, commonDir),
        ...show(space.scratch, "write"),
        { kind: "write", path: HOME, source: space.home },
      ]
      const variables = {
        ...{ HOME, TMPDIR: "/tmp", MISE_TRUSTED_CONFIG_PATHS: worktree, ...CACHE_VARIABLES, ...settings.overrides },
        ...(network ? {} : OFFLINE),
        // pnpm would install again before a script, since work does not see the settings that set-up had.
        ...(setup ? {} : { pnpm_config_verify_deps_before_run: "false" }),
        // As root, Nix would try to write to the store itself.
        ...(nix ? { NIX_REMOTE: "daemon" } : {}),
      }
      const rules = { registries: setup, network, pass: [...options.passEnv, ...(setup ? settings.variables : [])] }
      const start = setup ? [] : [...SEED_CACHES, ...relay.start]
      return { mounts, emptyFile, temp: space.temp, variables, rules, start, limits }
    },
  }
}

/** Java and ssh take the home folder from the account, not from HOME. */
function accountMounts(folder: string): Mount[] {
  const path = locate("/etc/passwd")
  if (!path) return []
  const [uid, gid] = [process.getuid?.(), process.getgid?.()]
  const accounts = readFileSync(path, "utf8").split("\n")
  const isOurs = (line: string): boolean => line.split(":")[2] === String(uid)
  // An account from a directory service has no line, and its service cannot be reached from inside.
  const name = accounts.find(isOurs)?.split(":")[0] ?? process.env.USER ?? "user"
  const lines = [`${name}:x:${uid}:${gid}::${HOME}:/bin/sh`, ...accounts.filter((line) => !isOurs(line))]
  return [madeFile(path, lines.join("\n"), folder)]
}
