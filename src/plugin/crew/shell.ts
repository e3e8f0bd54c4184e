import type { Context } from "@opencode/plugin/promise/plugin"
import { writeReadOnlyShell } from "../../crew/read-only.ts"
import { probeSandbox } from "../../guard/sandbox/support.ts"
import { classify } from "../../guard/shell/classify.ts"
import { commandEnvironment } from "../../system/environment.ts"
import { temporaryFolder } from "../../system/temporary.ts"
import type { Assignment, Assignments } from "./assignments.ts"

/** The hook that picks a command's shell is not told whose command it is, so the command says. */
const MARK = "# luff: read-only in "

/** Confines the shell of each specialist that may not change the project. Returns whether one can have a shell at all. */
export async function confineShells(
  ctx: Context,
  assignments: Assignments,
): Promise<(assignment: Assignment) => Promise<boolean>> {
  const launchers = new WeakMap<Assignment, Promise<string>>()
  let probed: ReturnType<typeof probeSandbox> | undefined

  const launcherOf = (assignment: Assignment): Promise<string> => {
    const launcher = launchers.get(assignment) ?? write(assignment)
    launchers.set(assignment, launcher)
    return launcher
  }

  await ctx.tool.transform((tools) =>
    tools.update("shell", (tool) => {
      const { execute } = tool
      tool.execute = async (input: { command: string }, call) => {
        const assignment = assignments.of(call.sessionID)
        if (!assignment || assignment.specialist.writes === "project") return execute(input, call)
        const { root, site } = assignment.scene
        // The sandbox stops every write. This tells the model why, and keeps sudo from running outside it.
        const { edits, sudo } = classify(input.command, { root, cwd: site.place.directory, actor: "user" })
        if (edits || sudo) throw new Error("Your shell is read-only. Write only in /tmp, and use no sudo.")
        return execute({ ...input, command: `${MARK}${call.sessionID}\n${input.command}`, background: false }, call)
      }
    }),
  )

  await ctx.shell.hook("create.before", async (command) => {
    if (!command.command.startsWith(MARK)) return
    const assignment = assignments.of(command.command.slice(MARK.length).split("\n", 1)[0] ?? "")
    if (!assignment) throw new Error("The turn has ended.")
    command.shell = await launcherOf(assignment)
    command.env = commandEnvironment(command.env)
  })

  return async ({ specialist, scene }) => {
    if (specialist.writes === "project") return true
    probed ??= probeSandbox()
    return scene.settings.sandbox && (await probed).available
  }
}

async function write({ scene: { root, site, settings }, endings }: Assignment): Promise<string> {
  const { path, remove } = temporaryFolder("shell")
  endings.push(remove)
  const [repository, { files }] = await Promise.all([site.repository(), site.secrets()])
  return writeReadOnlyShell(path, { root, commonDir: repository?.commonDir, secretFiles: files }, settings)
}
