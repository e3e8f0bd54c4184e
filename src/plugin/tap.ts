export interface Tap {
  /** Awaited before the host gets these bytes. */
  onBytes?(bytes: Uint8Array): Promise<void>
  /** The body has ended or failed, or the host has stopped reading it. */
  onEnd?(): void
}

/** The same response, overheard. */
export function tapped(response: Response, { onBytes, onEnd }: Tap): Response {
  const reader = response.body?.getReader()
  if (!reader) {
    onEnd?.()
    return response
  }
  void reader.closed.then(onEnd, onEnd)
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { value } = await reader.read()
      if (!value) return controller.close()
      await onBytes?.(value)
      controller.enqueue(value)
    },
    cancel: (reason) => reader.cancel(reason),
  })
  return new Response(body, { status: response.status, statusText: response.statusText, headers: response.headers })
}
