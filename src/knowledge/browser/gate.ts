import { once } from "node:events"
import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http"
import { type AddressInfo, connect, type LookupFunction } from "node:net"
import type { Duplex } from "node:stream"
import { messageOf } from "../../system/errors.ts"
import { type Address, webUrl } from "../../web/read/address.ts"
import { answering } from "../../web/read/fetch.ts"

/** The addresses that a browser may connect to for a URL. It throws the reason if there are none. */
export type Admit = (url: URL) => Promise<Address[]>

export interface Gate {
  url: string
  /** By host, why the browser did not reach it. */
  refused: Map<string, string>
  close(): void
}

/** A browser takes every name under `localhost` for this machine, where the system may not. */
export function endpointOf({ hostname, port, protocol }: URL): { host: string; port: number } {
  const host = hostname.replace(/^\[|\]$/g, "").replace(/^.*\.localhost$/, "localhost")
  return { host, port: Number(port || (protocol === "https:" ? 443 : 80)) }
}

/** A proxy that is the browser's only way out, so redirects, frames, workers and sockets are all judged alike. */
export async function openGate(admit: Admit): Promise<Gate> {
  const refused = new Map<string, string>()
  const sockets = new Set<Duplex>()

  async function admitted(url: URL): Promise<LookupFunction> {
    try {
      const addresses = await admit(url)
      refused.delete(url.host)
      return answering(addresses)
    } catch (error) {
      refused.set(url.host, messageOf(error))
      throw error
    }
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = webUrl(request.url ?? "")
    const { "proxy-connection": _, ...headers } = request.headers
    const lookup = await admitted(url)
    const outgoing = request.pipe(httpRequest(url, { method: request.method, headers, lookup, agent: false }))
    response.on("close", () => outgoing.destroy())
    const [answer] = (await once(
      outgoing.on("error", () => response.destroy()),
      "response",
    )) as [IncomingMessage]
    answer.on("error", () => response.destroy()).pipe(response.writeHead(answer.statusCode ?? 502, answer.rawHeaders))
    response.flushHeaders()
  }

  async function tunnel(request: IncomingMessage, client: Duplex): Promise<void> {
    const url = webUrl(`https://${request.url}`)
    const far = connect({ ...endpointOf(url), lookup: await admitted(url) })
    client.on("close", () => far.destroy())
    await once(
      far.on("error", () => client.destroy()),
      "connect",
    )
    client.write("HTTP/1.1 200 OK\r\n\r\n")
    client.pipe(far).pipe(client)
  }

  const server = createServer((request, response) => forward(request, response).catch(() => response.destroy()))
    .on("connect", (request, client) => tunnel(request, client).catch(() => client.destroy()))
    .on("connection", (socket) => sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket))))
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    refused,
    close() {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}
