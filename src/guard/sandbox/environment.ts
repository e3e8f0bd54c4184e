import { shellQuote } from "../../system/text.ts"
import { BUILD_FOLDER_VARIABLES } from "./build-folders.ts"

// These patterns are matched against upper-case names, by awk too, so they keep to POSIX syntax.
const CREDENTIAL_NAME =
  "(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY)S?([^A-Z]|$)|" +
  "(^|[^A-Z])(KEYS?|PASS|AUTH|AUTHORIZATION|COOKIE|PAT|JWT|DSN|WEBHOOK)([^A-Z]|$)|_PWD$|^(BW|OP)_SESSION"

const CREDENTIAL_VALUE = "://[^/@ ]*:[^/@ ]*@|https?://[^/@ ]+@|PRIVATE KEY-----"

/** These lead to places that do not exist inside. */
const OUTSIDE =
  "^(XDG_[A-Z]+_HOME|XDG_RUNTIME_DIR|DBUS_.*|SSH_.*|GPG_.*|DOCKER_HOST|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|TMUX|" +
  "TMP|TEMP|GIT_CONFIG_(COUNT|KEY_.*|VALUE_.*|PARAMETERS|GLOBAL)|GOENV|GOPATH|GOBIN|GOTMPDIR|GOCACHEPROG|" +
  `${BUILD_FOLDER_VARIABLES.join("|")})$`

const PROXY = "^(HTTPS?|ALL|FTP)_PROXY$"

const REGISTRY_LOGIN =
  "^(NPM_|NODE_AUTH_TOKEN$|YARN_|PNPM_|COREPACK_|BUN_|PIP_|UV_|POETRY_|CARGO_(REGISTR|HTTP)|GO(PROXY|AUTH)$|" +
  "NIX_CONFIG$|(HTTPS?|ALL)_PROXY$)"

export function looksSecret(name: string, value: string): boolean {
  return new RegExp(CREDENTIAL_NAME).test(name.toUpperCase()) || new RegExp(CREDENTIAL_VALUE).test(value)
}

export interface EnvironmentRules {
  /** Whether the logins of package registries pass. */
  registries: boolean
  network: boolean
  pass: string[]
  /** The variables that the sandbox sets. npm reads its own in any letter case, so other spellings must go. */
  replaced: string[]
}

/**
 * An awk program that prints the arguments with which `env` drops variables, one on each line. It runs with every
 * command, because the caller chooses each command's environment.
 */
export function dropProgram({ registries, network, pass, replaced }: EnvironmentRules): string {
  const matches = (subject: string, pattern: string): string => `${subject} ~ ${JSON.stringify(pattern)}`
  const among = (subject: string, names: string[]): string =>
    `index(${JSON.stringify(` ${names.join(" ")} `)}, " " ${subject} " ")`
  const secret = `(${matches("upper", CREDENTIAL_NAME)} || ${matches("ENVIRON[name]", CREDENTIAL_VALUE)})`
  const unwanted = [
    registries ? `(${secret} && !(${matches("upper", REGISTRY_LOGIN)}))` : secret,
    matches("upper", OUTSIDE),
    // With no way to the proxy, these would only divert requests to a test's own server.
    ...(network ? [] : [matches("upper", PROXY)]),
  ]
  const ours = among(
    "upper",
    replaced.map((name) => name.toUpperCase()),
  )
  const dropped = `${ours} || (!${among("name", pass)} && (${unwanted.join(" || ")}))`
  return shellQuote(
    `BEGIN { for (name in ENVIRON) { upper = toupper(name); if (name !~ /\\n/ && (${dropped})) print "-u\\n" name } }`,
  )
}
