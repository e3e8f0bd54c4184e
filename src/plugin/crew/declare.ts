import type { Context } from "@opencode/plugin/promise/plugin"
import type * as z from "zod"
import type { Settings } from "../../config/schema.ts"
import type { Outcome } from "../../crew/protocol.ts"
import type { Site } from "../site.ts"
import type { Desk } from "../web/desk.ts"

export type { Outcome }

/** What the code of a command, a specialist or a tool works with. */
export interface Scene {
  ctx: Context
  site: Site
  /** The repository's root, or else the folder that OpenCode was started in. */
  root: string
  settings: Settings
  web: Desk
  sessionID: string
  /** Aborted by Esc and by Ctrl-C. */
  signal: AbortSignal
  /** Shows progress, which no model reads. */
  say(text: string): Promise<void>
  /** Asks the user, whatever their permission rules allow. False where nobody is there, also with `--yes`. */
  confirm(question: string): Promise<boolean>
}

export interface ToolCall<State> extends Scene {
  state: State
  /** The specialist's prompt. */
  task: string
  /** Throws unless the agent's shell could run this now. It asks the user where the shell would. */
  clear(command: string): Promise<void>
}

/** A tool that only the specialists which list it are offered, and only they can call. Its name is unique. */
export interface Tool<State = unknown, Input = unknown> {
  name: string
  description: string
  input: z.ZodType<Input>
  /** A call that succeeds ends the turn. A specialist that stops without one is reminded once. */
  closes?: boolean
  /** What it returns or throws goes to the model. */
  execute(input: Input, call: ToolCall<State>): Promise<string> | string
}

/** An agent that does one task in a conversation of its own. `State` is what its tools gather meanwhile. */
export interface Specialist<State = unknown> {
  name: string
  description: string
  /** A few words that tell the primary agent when to hand work over. Without them only a command uses it. */
  routed?: string
  system: string
  /** Of OpenCode's tools: read, grep, glob, edit, write, shell, websearch, webfetch. */
  tools: string[]
  own?: Tool<State>[]
  /** `project`, or else the files and folders, from the root, that it may edit. With a list, its shell is read-only. */
  writes: "project" | string[]
  /** Its own tools change nothing either, so plan mode may use it. */
  readOnly?: boolean
  /** It is not shown the project's instructions, so that a page cannot get them out of it. */
  bare?: boolean
  start?(scene: Scene): Promise<State> | State
  /** Hears what each of its shell commands printed. */
  ran?(state: State, command: string, output: string): void
  /** What the user is shown. Without it: the model's last words. */
  report?(state: State, words: string, scene: Scene): Promise<Outcome | string> | Outcome | string
}

export interface Answer<State> extends Outcome {
  state: State
}

export interface CommandCall extends Scene {
  /** What follows the command's name. */
  text: string
  /** `model` if the primary agent routed here, and so wrote `text`. */
  by: "user" | "model"
  /** One turn of a fresh specialist. Throws if its model fails. `state` takes the place of its `start`. */
  ask<State>(specialist: Specialist<State>, prompt: string, state?: State): Promise<Answer<State>>
}

/** A slash command, the same in the TUI and in `luff ask`. */
export interface Command {
  name: string
  description: string
  /** A few words that tell the primary agent when to route here. Without them only the user can give it. */
  routed?: string
  /** It changes nothing, so plan mode may route here. */
  readOnly?: boolean
  /** It ends at once, so it does not wait for the conversation or keep it busy. */
  quick?: boolean
  /** It asks no specialist, or none for that text, so `luff ask` starts no model for it. */
  noModel?: boolean | ((text: string) => boolean)
  /** A string is a success. What it throws is shown: a `UsageError` exits with 2, anything else with 1. */
  run(call: CommandCall): Promise<Outcome | string> | Outcome | string
}

/** Gives `execute` the type of `input`. */
export function tool<State, Schema extends z.ZodType>(
  declared: Omit<Tool<State, z.output<Schema>>, "input"> & { input: Schema },
): Tool<State> {
  return declared
}

export function outcomeOf(result: Outcome | string): Outcome {
  return typeof result === "string" ? { text: result } : result
}
