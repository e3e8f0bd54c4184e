import { once } from "node:events"
import { type IncomingMessage, STATUS_CODES } from "node:http"
import type { LookupFunction } from "node:net"
import { hasCode } from "../../system/errors.ts"
import { bodyOf, causeOf, send } from "../http.ts"
import { FETCH_MS, MAX_REDIRECTS, PageError, within } from "../limits.ts"
import { type Address, addressesOf, type Resolve, webUrl } from "./address.ts"

export interface Fetched {
  /** After redirects. */
  url: string
  contentType?: string
  bytes: Uint8Array
}

export interface FetchOptions {
  privateHosts: string[]
  signal?: AbortSignal
  timeoutMs?: number
  resolve?: Resolve
}

const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; luff)",
  // Many documentation sites give Markdown to whoever asks for it.
  accept: "text/markdown, text/html;q=0.9, application/pdf;q=0.8, */*;q=0.5",
  "accept-encoding": "gzip, br",
}

const REDIRECTS = [301, 302, 303, 307, 308]

/** Fetches a public page, with no cookie or credential. Each hop's address is judged before it is connected to. */
export async function fetchPage(start: URL, options: FetchOptions): Promise<Fetched> {
  const { timeoutMs = FETCH_MS } = options
  const signal = within(timeoutMs, options.signal)
  let url = start
  try {
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      signal.throwIfAborted()
      const aborted = once(signal, "abort").then(() => Promise.reject(signal.reason))
      const addresses = await Promise.race([addressesOf(url, options.privateHosts, options.resolve), aborted])
      const response = await send(url, { headers: HEADERS, signal, lookup: answering(addresses) })
      try {
        const { location } = response.headers
        if (!location || !REDIRECTS.includes(response.statusCode ?? 0)) return await contentOf(url, response)
        url = redirected(url, location)
      } finally {
        response.destroy()
      }
    }
    throw new PageError("remote", `${start} redirects more than ${MAX_REDIRECTS} times.`)
  } catch (error) {
    options.signal?.throwIfAborted()
    if (error instanceof PageError) throw error
    if (signal.aborted) throw new PageError("slow", `${url} did not arrive within ${timeoutMs / 1000} seconds.`)
    if (hasCode(error, "ENOTFOUND", "EAI_AGAIN"))
      throw new PageError("remote", `The name ${url.hostname} was not found. Check it, and your connection.`)
    throw new PageError("remote", `Cannot fetch ${url} (${causeOf(error)}).`)
  }
}

export function answering(addresses: Address[]): LookupFunction {
  const [first] = addresses
  return (_, { all }, answer) =>
    process.nextTick(() => (all || !first ? answer(null, addresses) : answer(null, first.address, first.family)))
}

function redirected(from: URL, location: string): URL {
  try {
    // Node gives a header's bytes as Latin-1.
    return webUrl(Buffer.from(location, "latin1").toString(), from)
  } catch (error) {
    throw new PageError("refused", `${from} redirects to where luff does not follow. ${causeOf(error)}`)
  }
}

async function contentOf(url: URL, response: IncomingMessage): Promise<Fetched> {
  const { statusCode = 0, headers } = response
  if (statusCode >= 300)
    throw new PageError("remote", `${url} answered ${statusCode} ${STATUS_CODES[statusCode] ?? ""}`.trim().concat("."))
  const contentType = headers["content-type"]
  const media = /^(image(?!\/svg)|audio|video|font)\//i.exec(contentType ?? "")?.[1]
  if (media) throw new PageError("unreadable", `${url} is ${media} data. luff reads HTML, PDF, Markdown and text.`)
  return { url: url.href, contentType, bytes: await bodyOf(response, url.href) }
}
