import { parseDocument } from "yaml"
import { headline } from "../../system/text.ts"

/** A command of a CI file. */
export interface Step {
  script: string
  /** The file says that its failure does not fail the build. */
  mayFail: boolean
}

export interface CiFile {
  path: string
  /** What starts it, where the format says so. */
  triggers: string[]
  steps: Step[]
  /** Why it could not be read. */
  problem?: string
}

const CI_FILE =
  /^(\.(github|forgejo|gitea)\/workflows\/[^/]+|\.gitlab-ci|\.gitlab\/ci\/.+|\.circleci\/config|\.woodpecker(\/[^/]+)?|\.(travis|drone|build)|\.builds\/[^/]+|\.buildkite\/pipeline|(azure|bitbucket)-pipelines)\.ya?ml$|^Jenkinsfile$/

const COMMAND_KEYS = /^(run|(before_)?script|commands?|bash|tasks)$/
const ALLOWS_FAILURE = ["continue-on-error", "allow_failure", "continueOnError", "soft_fail"]

export function isCiFile(path: string): boolean {
  return CI_FILE.test(path)
}

/** False for one that only a schedule, a release or a person starts. */
export function runsOnChange({ triggers }: CiFile): boolean {
  return triggers.length === 0 || triggers.some((each) => /^(push|pull_request|merge_group|workflow_call)/.test(each))
}

export function readCiFile(path: string, text: string): CiFile {
  if (path === "Jenkinsfile") {
    const scripts = [...text.matchAll(/^\s*sh[\s(]+(?:script:\s*)?('''|"""|['"])(.*?)\1/gms)]
    return { path, triggers: [], steps: scripts.map(([, , script = ""]) => ({ script, mayFail: false })) }
  }
  try {
    const document = parseDocument(text, { merge: true, logLevel: "silent" })
    if (document.errors[0]) throw document.errors[0]
    const content: unknown = document.toJS()
    return { path, triggers: triggersOf(content), steps: stepsIn(content, false, false, []) }
  } catch (error) {
    if (!(error instanceof Error)) throw error
    return { path, triggers: [], steps: [], problem: headline(error.message, 200).replace(/:$/, "") }
  }
}

function triggersOf(content: unknown): string[] {
  const on = isRecord(content) ? content.on : undefined
  if (!isRecord(on)) return [on ?? []].flat().map(String)
  const isForTags = isRecord(on.push) && "tags" in on.push && !("branches" in on.push || "branches-ignore" in on.push)
  return Object.keys(on).map((trigger) => (trigger === "push" && isForTags ? "tags" : trigger))
}

/** Every format keeps its commands under a few names, at some depth. An anchor may contain itself, hence `above`. */
function stepsIn(value: unknown, isCommand: boolean, mayFail: boolean, above: unknown[]): Step[] {
  if (typeof value === "string") return isCommand ? [{ script: value, mayFail }] : []
  if (above.includes(value)) return []
  const path = [...above, value]
  if (Array.isArray(value)) return value.flatMap((each) => stepsIn(each, isCommand, mayFail, path))
  if (!isRecord(value) || value.if === false || value.when === "never") return []
  const isAllowed = mayFail || ALLOWS_FAILURE.some((key) => value[key] === true)
  return Object.entries(value).flatMap(([key, each]) =>
    stepsIn(each, COMMAND_KEYS.test(key) || (isCommand && key !== "name"), isAllowed, path),
  )
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value)
}
