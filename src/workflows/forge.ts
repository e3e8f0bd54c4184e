import { LuffError } from "../system/errors.ts"
import { capture } from "../system/process.ts"
import { findProgram } from "../system/programs.ts"
import { clip } from "../system/text.ts"

/** A repository on a server that has pull requests. */
export interface Forge {
  host: string
  /** As in owner/name. */
  project: string
  /** Its page. */
  page: string
  kind?: "github" | "gitlab"
}

/** What an address alone says. Undefined for a folder. */
export function forgeAt(url: string): Forge | undefined {
  const [, scheme, named = "", port = "", path = ""] =
    /^(https?|ssh|git):\/\/(?:[^/]*@)?([a-z\d][\w.-]*)(:\d+)?\/(.+)$/i.exec(url) ??
    /^()(?:[^/@:]*@)?([a-z\d][\w.-]*)():(?!\/\/)\/?(.+)$/i.exec(url) ??
    []
  const project = path.replace(/(\.git)?\/*$/i, "")
  if (!/^\w[\w.-]*(\/\.?[\w-][\w.-]*)+$/.test(project)) return undefined
  const isWeb = /^http/i.test(scheme ?? "")
  // Both offer SSH under another name, for networks that block its port.
  const host = named.toLowerCase().replace(/^(ssh|altssh|www)\.(?=git(hub|lab)\.com$)/, "") + (isWeb ? port : "")
  const kind = (["github", "gitlab"] as const).find((each) => host.split(/[.:]/).includes(each))
  return { host, project, page: `${isWeb ? scheme?.toLowerCase() : "https"}://${host}/${project}`, kind }
}

const PROGRAMS = { github: "gh", gitlab: "glab" } as const

const QUIET = {
  ...{ GH_NO_UPDATE_NOTIFIER: "1", GH_PROMPT_DISABLED: "1", GH_TELEMETRY: "false", GH_FORCE_TTY: "" },
  ...{
    GLAB_CHECK_UPDATE: "false",
    GLAB_SEND_TELEMETRY: "false",
    DO_NOT_TRACK: "1",
    NO_COLOR: "1",
    CLICOLOR_FORCE: "0",
  },
}

/** A forge's API, through its own program and the user's login there. luff never holds the token. */
export class ForgeApi {
  private constructor(
    readonly forge: Forge,
    readonly kind: keyof typeof PROGRAMS,
    private readonly signal: AbortSignal,
  ) {}

  /** The API, or a sentence on why there is none. */
  static async open(forge: Forge, signal: AbortSignal): Promise<ForgeApi | string> {
    const kinds = forge.kind ? [forge.kind] : (["github", "gitlab"] as const)
    const installed = kinds.filter((kind) => findProgram(PROGRAMS[kind]))
    for (const kind of installed) {
      const api = new ForgeApi(forge, kind, signal)
      const isKnown = (await api.run(["auth", "status", `--hostname=${forge.host}`])).exit === 0
      if (isKnown) return api
    }
    const [first] = installed.map((kind) => PROGRAMS[kind])
    return first
      ? `${first} is not logged in to ${forge.host}, or cannot reach it (${first} auth login --hostname ${forge.host}).`
      : `${kinds.map((kind) => PROGRAMS[kind]).join(" or ")} is not on PATH.`
  }

  get program(): string {
    return PROGRAMS[this.kind]
  }

  /** Reads something of the project's, or with a body makes it. */
  async request(path: string, body?: object): Promise<unknown> {
    const { host, project } = this.forge
    const root = this.kind === "github" ? `repos/${project}` : `projects/${encodeURIComponent(project)}`
    const sending = body ? ["--method=POST", "--header=Content-Type: application/json", "--input=-"] : []
    const { exit, stdout, stderr } = await this.run(["api", `--hostname=${host}`, ...sending, `${root}/${path}`], body)
    try {
      if (exit === 0) return JSON.parse(stdout)
    } catch {
      // Such as a proxy's login page, which is shown below.
    }
    throw new LuffError(`${this.program} failed: ${clip(`${stderr.trim()}\n${stdout}`.trim(), 1000)}`)
  }

  private run(args: string[], body?: object): ReturnType<typeof capture> {
    const env = { ...process.env, ...QUIET }
    return capture(this.program, args, { env, signal: this.signal, input: body && JSON.stringify(body) })
  }
}
