import * as z from "zod"
import { LuffError } from "../../system/errors.ts"
import type { ForgeApi } from "../forge.ts"

export interface Result {
  name: string
  /** In the forge's own word, such as success or in_progress. */
  state: string
  commit: string
  url: string
}

const workflowRun = z
  .object({
    name: z.string().nullable(),
    status: z.string(),
    conclusion: z.string().nullable(),
    head_sha: z.string(),
    html_url: z.string(),
  })
  .transform((run) => ({
    ...{ name: run.name ?? "workflow", state: run.conclusion ?? run.status },
    ...{ commit: run.head_sha, url: run.html_url },
  }))

const pipeline = z
  .object({ status: z.string(), sha: z.string(), web_url: z.string() })
  .transform(({ status, sha, web_url }) => ({ name: "pipeline", state: status, commit: sha, url: web_url }))

const answer = z.union([
  z.object({ workflow_runs: z.array(workflowRun) }).transform((each) => each.workflow_runs),
  z.array(pipeline),
])

/** The latest result of each workflow on a branch. */
export async function latestResults(api: ForgeApi, branch: string): Promise<Result[]> {
  const path = api.kind === "github" ? "actions/runs?branch=" : "pipelines?ref="
  const { data } = answer.safeParse(await api.request(`${path}${encodeURIComponent(branch)}&per_page=50`))
  if (!data) throw new LuffError(`${api.program} gave an answer that lists no CI runs.`)
  // The newest come first.
  return data.filter(({ name }, index) => data.findIndex((other) => other.name === name) === index)
}
