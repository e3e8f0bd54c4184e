import { memoryWords, taskIn, wordsOf } from "./words.ts"

type Line = (text: string) => string[]

const same =
  (...command: string[]): Line =>
  (text) => [...command, ...wordsOf(text)]

/** The slash commands that stand for a `luff` command line. `luff ask` runs that line, and needs no OpenCode for it. */
export const COMMAND_LINES: Record<string, Line> = {
  develop: (text) => ["run", ...taskIn(text)],
  plan: (text) => (text ? ["run", "--only-plan", ...taskIn(text)] : ["plan"]),
  go: same("resume"),
  away: (text) => [text ? "run" : "resume", "--away", "--detach", ...taskIn(text)],
  orchestrate: (text) => [text ? "run" : "resume", "--detach", ...taskIn(text)],
  overhaul: (text) => ["overhaul", ...taskIn(text)],
  simplify: same("simplify"),
  publish: same("publish"),
  ci: same("ci"),
  report: same("report"),
  revise: (text) => ["revise", ...taskIn(text)],
  status: same("status"),
  watch: same("status", "--watch"),
  stop: same("stop"),
  evidence: same("evidence"),
  apply: same("apply"),
  abandon: same("abandon"),
  verify: same("verify"),
  doctor: same("doctor"),
  usage: same("usage"),
  memory: (text) => ["memory", ...memoryWords(text)],
  retro: same("memory", "retro"),
}
