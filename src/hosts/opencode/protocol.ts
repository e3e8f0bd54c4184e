/** What the `luff` process and the plugin inside its OpenCode agree on. */
import shared from "./settings.json"

export const PLUGIN_ID = "luff"

/** Raised with any change here, so that another installed copy of the plugin is not taken for this one. */
export const PROTOCOL_VERSION = 1

/** Set for a server whose conversations are a run's. Other servers keep role names free for the user's own agents. */
export const WORKERS_ENABLED = "OPENCODE_LUFF_WORKERS"

/** Provider headers that ask the plugin to adapt a request. The plugin removes them. */
export const OLLAMA_WINDOW_HEADER = "x-luff-ollama-window"
export const GRAMMAR_HEADER = "x-luff-grammar"

/** The key, in a tool result's metadata, of a call that ends the turn. */
export const CLOSING_KEY = "luffClosing"

const anyObject = { type: "object" } as const

const method = { input: anyObject, output: anyObject }

/**
 * `attach` takes a `Workplace` and returns `{ protocol }`. An answer proves that the plugin loaded in that directory.
 * After an edit to a manifest, the plugin emits `edited` with `{ sessionID, id }` and waits for `proceed` with `{ id, text }`.
 * `used` has `{ sessionID, usage }` for a model call that OpenCode does not count as a step of that conversation.
 * `cached` has `{ sessionID, tokens }`, before the end of a step whose provider reported its cache reads.
 * `waiting` has `{ sessionID, reason }` when a conversation waits for another process's slot, and no reason once it has one.
 */
export const LUFF_RPC = {
  id: PLUGIN_ID,
  methods: { attach: method, proceed: method },
  events: {
    edited: { schema: anyObject },
    used: { schema: anyObject },
    cached: { schema: anyObject },
    waiting: { schema: anyObject },
  },
} as const

/** The `luff` command with this server's model, as a JSON list of words. */
export const LUFF_COMMAND = "OPENCODE_LUFF_COMMAND"

/** The setting `parallel`, where a flag may have given it. */
export const PARALLEL = "OPENCODE_LUFF_PARALLEL"

/** A host on this machine or the user's own network. */
export const NEARBY = new RegExp(`^(${shared.nearbyHost})$`)

/** The user's own data folder, where OpenCode was given another. */
export const USER_DATA_HOME = "OPENCODE_LUFF_DATA_HOME"

/** A run's settings, as JSON. Its plugin reads no settings file, since a builder could write one in its worktree. */
export const RUN_SETTINGS = "OPENCODE_LUFF_SETTINGS"

/**
 * `luff --attached MODE` belongs to a TUI. It writes one `Told` on each line of standard error, reads each answer as a
 * JSON string, and stops when its input closes. `go` approves a plan that the user has seen,
 * and `model` is a tool call, for which nobody answers.
 */
export const ATTACHED_MODES = ["user", "go", "model"] as const
export type AttachedMode = (typeof ATTACHED_MODES)[number]
export type Told = { say: string } | { ask: string } | { run: string }
