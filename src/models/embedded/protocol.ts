/** What luff and the model's process say to each other. Each job gets one process and one outcome. */

export interface Wanted {
  /**
   * A GGUF path or a Hugging Face name: "owner/repo", "owner/repo:QUANT" or "hf:owner/repo/file.gguf".
   * By default, a catalogue model that fits, preferring one that is already downloaded.
   */
  model?: string
  /** By default the largest size that fits, up to 32768 and to the size that the model was trained for. */
  context?: number
  /** The weights are loaded for the first request, and not before. */
  lazy?: boolean
}

export interface Endpoint {
  /** Ends in /v1. */
  url: string
  apiKey: string
  model: string
  context: number
}

export interface Finding {
  ok: boolean
  detail: string
  fix?: string
}

export interface Outcomes {
  serve: Endpoint
  inspect: Finding
}

export interface User {
  /** Asked before a download. */
  confirm(question: string): Promise<boolean>
  /** Plain text, already throttled. */
  progress(line: string): void
}

export type ToChild = { type: "job"; job: keyof Outcomes; wanted: Wanted } | { type: "answer"; agreed: boolean }

export type FromChild =
  | { type: "progress"; line: string }
  | { type: "question"; question: string }
  | { type: "done"; outcome: Outcomes[keyof Outcomes] }
  | { type: "failed"; message: string; usage: boolean }
