import type { Role } from "../models/routing.ts"
import type { PlanToApprove, User } from "../run/context.ts"
import { runInTerminal } from "../system/process.ts"
import { findProgram } from "../system/programs.ts"
import { approvalScreen } from "./approval-screen.ts"
import { showActivity } from "./progress.ts"
import type { Terminal } from "./terminal.ts"

/** The person at the terminal, or their absence. */
export function terminalUser(terminal: Terminal): User {
  const { attended, flags } = terminal
  const answer = async (questions: string[], asker: Role): Promise<string[]> => {
    terminal.say(`\nThe ${asker} has questions. ${flags.attached ? "Type /go" : "Press Enter alone"} to let it decide.`)
    const answers: string[] = []
    for (const question of questions) {
      if (!flags.attached) terminal.say(question)
      answers.push(await terminal.ask(flags.attached ? question : "> "))
    }
    return answers
  }
  return {
    answer: attended && !flags.yes ? answer : undefined,
    confirm: attended && !flags.yes ? (question) => terminal.confirm(question, "checkpoint") : undefined,
    away: flags.away,
    canApprove: attended || flags.yes === true,
    approve: (plan) => approve(terminal, plan),
    tell: terminal.say,
    observe: (activity) => showActivity(terminal, activity),
  }
}

async function approve(terminal: Terminal, shown: PlanToApprove): ReturnType<User["approve"]> {
  const { yes, attached } = terminal.flags
  const asks = terminal.attended && !yes
  if (attached === "go" && shown.seen) return "approved"
  if ("plan" in shown) terminal.say(approvalScreen(shown))
  else if (asks) terminal.say(`\n${shown.error.message}\n`)
  if (!asks) return yes ? "approved" : attached ? "withheld" : "unseen"
  if (attached) return "plan" in shown && (await terminal.confirm("Build this?", "approval")) ? "approved" : "withheld"
  for (;;) {
    const reply = (
      await terminal.ask("plan" in shown ? "Build this? [y]es, [e]dit, [n]ot now: " : "[e]dit, [n]ot now: ", "approval")
    ).toLowerCase()
    if (/^y(es)?$/.test(reply) && "plan" in shown) return "approved"
    if (/^(no?|not now|q)$/.test(reply)) return "withheld"
    if (/^e(dit)?$/.test(reply)) return edit(terminal, shown.file)
  }
}

async function edit(terminal: Terminal, file: string): Promise<"changed"> {
  const editor = process.env.VISUAL || process.env.EDITOR || ["nano", "vi"].find(findProgram)
  // As Git does it: the editor may come with arguments.
  if (editor) await runInTerminal("/bin/sh", ["-c", `${editor} "$1"`, "sh", file])
  else await terminal.ask(`Edit ${file}, then press Enter. `, "approval")
  return "changed"
}
