import { readFileSync, statSync } from "node:fs"
import { basename, isAbsolute, join } from "node:path"
import { parse, stringify, TomlError } from "smol-toml"
import { canRead } from "../../system/programs.ts"
import { CARGO_HOME, PNPM_STORE } from "./caches.ts"
import { looksSecret } from "./environment.ts"
import { userPath } from "./machine.ts"
import { hide, locate, type Mount, madeFile, show } from "./mounts.ts"
import { pathFolders } from "./toolchains.ts"

type Redact = (text: string) => string

/** The user's files that set-up reads. Work gets a redacted copy of those that also say how to build. */
const USER_FILES: [path: string, redact?: Redact][] = [
  [".npmrc"],
  [".yarnrc"],
  [".yarnrc.yml"],
  [".config/pnpm/config.yaml"],
  [".config/pnpm/auth.ini"],
  [".bunfig.toml"],
  [".pip/pip.conf"],
  [".config/pip/pip.conf"],
  [".config/uv/uv.toml"],
  [".config/pypoetry/config.toml"],
  [".config/pypoetry/auth.toml"],
  [".m2/settings.xml"],
  [".netrc"],
  [".condarc"],
  [".cargo/credentials"],
  [".cargo/credentials.toml"],
  [".cargo/config", redactToml],
  [".cargo/config.toml", redactToml],
  [".config/mise/config.toml", redactToml],
  [".config/go/env", redactLines],
  [".config/nix/nix.conf", redactLines],
  [".gitconfig", gitIdentity],
  [".config/git/config", gitIdentity],
]

const PNPM_FILE = ".config/pnpm/rc"

const SYSTEM_FILES = ["/etc/npmrc", "/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml", "/etc/nix/netrc"]

const NAMES_A_FILE = /^(npm_config_(user|global)config|pip_config_file|uv_config_file|netrc)$/i
const NAMES_PACKAGES = /^(pip|uv)_(find_links|constraint)$/i
const NAMES_CERTIFICATES = /(_CA_CERTS|_CA_BUNDLE|_CAINFO|_CAFILE|SSL_CERT_(FILE|DIR)|^PIP_CERT)$/i
const CERTIFICATE_SETTING = /(?:cafile|cafilepath|cert|certfile|keyfile|cainfo)\s*[=:]\s*["']?(\/[^"'\r\n]*)/gi

export interface ToolSettings {
  setup: Mount[]
  work: Mount[]
  /** Links for the private home, by their path in it. For work, most lead nowhere. */
  links: Record<string, string>
  /** The variables that the files refer to, as in `_authToken=${TOKEN}`. */
  variables: string[]
  /** Variables that outrank what the files say. */
  overrides: Record<string, string>
}

/** The registry, proxy and certificate settings of the user's tools. Redacted copies are written to `folder`. */
export function findToolSettings(folder: string): ToolSettings {
  const certificates = pathsIn(NAMES_CERTIFICATES).flatMap((path) => show(path))
  const found: ToolSettings = {
    setup: [...certificates],
    work: [...certificates],
    links: {},
    variables: [],
    overrides: {},
  }
  const read = (file: string): string => {
    const text = readFileSync(file, "utf8")
    for (const [, path = ""] of text.matchAll(CERTIFICATE_SETTING)) found.setup.push(...show(path.trim()))
    for (const [, name = ""] of text.matchAll(/\$\{(\w+)/g)) found.variables.push(name)
    if (/^store-dir\b/m.test(text)) found.overrides.npm_config_store_dir = PNPM_STORE
    found.work.push(...hide(file))
    return text
  }
  for (const [name, redact] of USER_FILES) {
    const source = userPath(name)
    if (!isFile(source)) continue
    const text = read(source)
    const path = placeOf(name)
    found.links[name] = path
    found.setup.push({ kind: "read", path, source })
    if (redact) found.work.push(madeFile(path, redact(text), folder))
  }
  // Left alone, pnpm would put its store in the worktree. npm warns about the variable that says otherwise.
  const store = `\nstore-dir=${PNPM_STORE}\n`
  const pnpm = isFile(userPath(PNPM_FILE)) ? read(userPath(PNPM_FILE)) : ""
  found.links[PNPM_FILE] = placeOf(PNPM_FILE)
  found.setup.push(madeFile(placeOf(PNPM_FILE), pnpm + store, folder))
  found.work.push(madeFile(placeOf(PNPM_FILE), store, folder))
  const besidePrograms = pathFolders().map((bin) => join(bin, "../etc/npmrc"))
  for (const file of [...SYSTEM_FILES, ...besidePrograms, ...pathsIn(NAMES_A_FILE)].filter(isFile)) {
    read(file)
    found.setup.push(...show(file))
  }
  found.setup.push(...pathsIn(NAMES_PACKAGES).flatMap((path) => show(path)))
  found.work.push(...hide("/etc/gitconfig"), ...redactedInPlace("/etc/nix/nix.conf", folder))
  return found
}

function redactedInPlace(file: string, folder: string): Mount[] {
  const path = locate(file)
  return path && isFile(path) ? [madeFile(path, redactLines(readFileSync(path, "utf8")), folder)] : []
}

function placeOf(name: string): string {
  return name.startsWith(".cargo/") ? join(CARGO_HOME, basename(name)) : join("/luff/settings", name)
}

function pathsIn(names: RegExp): string[] {
  return Object.entries(process.env).flatMap(([name, path = ""]) => (names.test(name) && isAbsolute(path) ? path : []))
}

function isFile(path: string): boolean {
  return canRead(path) && statSync(path).isFile()
}

function redactLines(text: string): string {
  return text.replace(/^([^=\n]*)=.*$/gm, (line, name) => (looksSecret(name, line) ? "" : line))
}

function redactToml(text: string): string {
  const keep = (name: string, value: unknown): unknown =>
    // A build folder that the user's projects share does not exist inside.
    /^(target|build)-dir$/.test(name) || looksSecret(name, typeof value === "string" ? value : "") ? undefined : value
  try {
    return stringify(JSON.parse(JSON.stringify(parse(text), keep)))
  } catch (error) {
    // The tool itself reports the fault during set-up, where it reads the original.
    if (error instanceof TomlError) return ""
    throw error
  }
}

/** Tests that make repositories of their own need a name to commit under. */
function gitIdentity(text: string): string {
  const section = /^\s*\[user\][^[]*/im.exec(text)?.[0] ?? ""
  return `[user]\n${(section.match(/^[ \t]*(name|email)\s*=.*$/gim) ?? []).join("\n")}\n`
}
