import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, onTestFinished, vi } from "vitest"
import { shellQuote } from "../../src/system/text.ts"
import { LUFF } from "./project.ts"

/** Runs luff in a real terminal, on a tmux server of its own. */
export function openTerminal(project, args, env = {}) {
  return openProgram(project, [process.execPath, LUFF, ...args], env)
}

export function openProgram(project, argv, env = {}) {
  const options = { cwd: project.dir, env: { ...project.env, ...env }, encoding: "utf8" }
  const socket = join(project.root, `tmux-${crypto.randomUUID().slice(0, 8)}`)
  const tmux = (...words) => execFileSync("tmux", ["-S", socket, ...words], options)
  const command = argv.map(shellQuote).join(" ")
  tmux("new-session", "-d", "-x", "140", "-y", "50", `${command}; echo "luff exited with $?"; sleep 120`)
  onTestFinished(() => tmux("kill-server"))

  const screen = () => tmux("capture-pane", "-p", "-J", "-S", "-500")
  const shows = (text) =>
    vi.waitFor(
      () => {
        expect(screen()).toContain(text)
        return screen()
      },
      { timeout: 45_000, interval: 100 },
    )
  const type = (text) => tmux("send-keys", "-l", text)
  const press = (key) => tmux("send-keys", key)
  const answer = async (question, text) => {
    await shows(question)
    type(text)
    press("Enter")
  }
  const resize = (columns, rows) => tmux("resize-window", "-x", String(columns), "-y", String(rows))
  return { resize, screen, shows, type, press, answer }
}
