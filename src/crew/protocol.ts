/** What `luff ask` and the plugin agree on about slash commands. */

export interface Outcome {
  text: string
  /** The exit status of `luff ask`. Without it: 0. */
  exit?: number
  /** More fields for `--json`. */
  data?: object
  /** A model that reads `text` is to take it as data. */
  fromWeb?: boolean
}

export interface Order {
  sessionID: string
  name: string
  text: string
  /** luff gives it for a flag, so it holds whatever the user has done to the command of that name. */
  isOwn?: boolean
}

export const INTERRUPTED = 130

const anyObject = { type: "object" } as const
const method = { input: anyObject, output: anyObject }

/**
 * `describe` takes `{ name, text }` and returns `{ noModel }`.
 * `run` takes an `Order` and returns `{ started }`, which is false unless the command is luff's.
 * `said` then has `{ sessionID, text }` for its progress, and `ended` has `{ sessionID, outcome }`.
 */
export const CREW_RPC = {
  id: "luffCrew",
  methods: { describe: method, run: method },
  events: { said: { schema: anyObject }, ended: { schema: anyObject } },
} as const

/** Begins the action of a permission request that is a question of luff's own. The TUI shows nothing but the action. */
export const CONFIRM = "confirm: "

/** The commands that the plugin carries out itself. The others are in `COMMAND_LINES`. */
export const COMMAND_NAMES = [
  ...["critique", "audit", "security-review", "consult", "danger", "research", "local-web"],
  ...["docs", "study", "graph", "design", "test-ui", "skill"],
]

export const SPECIALIST_NAMES = [
  ...["critic", "debugger", "benchmarker", "paper-explainer"],
  ...["optimizer", "webdev", "security", "skillfinder"],
]
