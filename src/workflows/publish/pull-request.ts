import * as z from "zod"
import { LuffError } from "../../system/errors.ts"
import type { Forge, ForgeApi } from "../forge.ts"

export interface PullRequest {
  title: string
  body: string
  branch: string
  base: string
  draft: boolean
}

export interface Opened {
  number: number
  url: string
}

const opened = z.union([
  z.object({ number: z.int(), html_url: z.string() }).transform(({ number, html_url }) => ({ number, url: html_url })),
  z.object({ iid: z.int(), web_url: z.string() }).transform(({ iid, web_url }) => ({ number: iid, url: web_url })),
])

/** The open pull request from a branch to a base, if there is one. */
export async function findOpen(api: ForgeApi, { branch, base }: PullRequest): Promise<Opened | undefined> {
  const [owner] = api.forge.project.split("/")
  const path =
    api.kind === "github"
      ? `pulls?${new URLSearchParams({ state: "open", head: `${owner}:${branch}`, base })}`
      : `merge_requests?${new URLSearchParams({ state: "opened", source_branch: branch, target_branch: base })}`
  return read(z.array(opened), await api.request(path), api)[0]
}

export async function open(api: ForgeApi, { title, body, branch, base, draft }: PullRequest): Promise<Opened> {
  const made =
    api.kind === "github"
      ? api.request("pulls", { title, body, head: branch, base, draft })
      : api.request("merge_requests", {
          ...{ title: draft ? `Draft: ${title}` : title, description: body },
          ...{ source_branch: branch, target_branch: base },
        })
  return read(opened, await made, api)
}

export async function comment(api: ForgeApi, { number }: Opened, body: string): Promise<void> {
  await api.request(api.kind === "github" ? `issues/${number}/comments` : `merge_requests/${number}/notes`, { body })
}

/** The page on which a person opens the pull request. */
export function linkTo({ page, kind }: Forge, { branch, base }: PullRequest): string {
  const inPath = (name: string): string => name.split("/").map(encodeURIComponent).join("/")
  const query = new URLSearchParams({ "merge_request[source_branch]": branch, "merge_request[target_branch]": base })
  if (kind === "gitlab") return `${page}/-/merge_requests/new?${query}`
  return kind === "github" ? `${page}/compare/${inPath(base)}...${inPath(branch)}?expand=1` : page
}

function read<T>(schema: z.ZodType<T>, answer: unknown, { program }: ForgeApi): T {
  const { data } = schema.safeParse(answer)
  if (data === undefined) throw new LuffError(`${program} gave an answer that names no pull request.`)
  return data
}
