import { spawn } from "node:child_process"
import { closeSync, mkdirSync, openSync } from "node:fs"
import { basename, join } from "node:path"
import type { Settings } from "../config/schema.ts"
import { API_KEY, OB1_KEY, without } from "../system/environment.ts"
import { messageOf } from "../system/errors.ts"
import { findProgram } from "../system/programs.ts"
import { type News, newsOf } from "./news.ts"
import type { Run } from "./store.ts"

/** Somebody who is at the terminal answers sooner, and needs no notification. */
const UNANSWERED_MS = 10_000
const LIMIT_SECONDS = 30

/** In a group of its own, which ends itself, so luff neither waits for it nor has to outlive it. */
const LIMITED = `(sleep ${LIMIT_SECONDS}; kill -s KILL 0) & "$@" || echo "luff: the notification failed with exit status $?"`

/** Tells the user, as their settings ask, when the run ends or waits for them. */
export function keepNotified(run: Run, settings: Settings, warn: (message: string) => void): void {
  const { notify, notifyCommand } = settings
  if (!notify && !notifyCommand) return
  const notifier = notify ? (findProgram("notify-send") ?? findProgram("osascript")) : undefined
  if (notify && !notifier)
    warn('The setting "notify" needs notify-send. Install libnotify, or set "notifyCommand" in its place.')

  const send = (news: News): void => {
    const commands = [
      ...(notifier ? [desktopCommand(notifier, `${basename(run.repository.root)}: ${news.title}`, news.message)] : []),
      ...(notifyCommand ? [["/bin/sh", "-c", notifyCommand]] : []),
    ]
    const fail = (error: unknown): void => warn(`The notification was not sent: ${messageOf(error)}`)
    try {
      for (const command of commands) launch(run, command, news, fail)
    } catch (error) {
      fail(error)
    }
  }
  let unanswered: NodeJS.Timeout | undefined
  run.watch((entry) => {
    clearTimeout(unanswered)
    const news = newsOf(run.state, entry)
    if (news?.state === "waiting") unanswered = setTimeout(send, UNANSWERED_MS, news).unref()
    else if (news) send(news)
  })
}

export function desktopCommand(notifier: string, title: string, message: string): string[] {
  if (basename(notifier) === "osascript") {
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"]
    return [notifier, ...script.flatMap((line) => ["-e", line]), "--", title, message]
  }
  // notify-send reads backslashes in a body as escapes, and the desktop reads it as markup.
  const body = message.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
  return [notifier, "--app-name=luff", "--", title, body]
}

function launch({ repository, state, folders }: Run, argv: string[], news: News, fail: (error: Error) => void): void {
  mkdirSync(folders.logs, { recursive: true, mode: 0o700 })
  const log = openSync(join(folders.logs, "notify.log"), "a", 0o600)
  const env = {
    ...without(process.env, new RegExp(`^(${API_KEY}|${OB1_KEY}|OPENCODE_.*)$`)),
    ...{ LUFF_RUN: state.run, LUFF_STATE: news.state, LUFF_CAUSE: news.cause ?? "", LUFF_PROJECT: repository.root },
    ...{ LUFF_TITLE: news.title, LUFF_MESSAGE: news.message },
  }
  try {
    spawn("/bin/sh", ["-c", LIMITED, "sh", ...argv], {
      cwd: repository.root,
      env,
      detached: true,
      stdio: ["ignore", log, log],
    })
      .on("error", fail)
      .unref()
  } finally {
    closeSync(log)
  }
}
