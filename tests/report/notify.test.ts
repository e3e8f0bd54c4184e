import { join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { openRepository } from "../../src/git/repository.ts"
import { desktopCommand, keepNotified } from "../../src/run/notify.ts"
import { Run } from "../../src/run/store.ts"
import { patiently } from "../support/loop.ts"
import { makeProject } from "../support/project.ts"

test("only a question that stays unanswered is sent, and a missing notifier is named", async () => {
  const project = makeProject({})
  const run = Run.create(await openRepository(project.dir), { request: "Add", base: project.base, leftOut: [] })
  run.folders.logs = join(project.root, "logs")
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs())
  const warnings = []
  vi.stubEnv("PATH", project.root).useFakeTimers()
  const notifyCommand = 'echo "$LUFF_STATE $LUFF_CAUSE$LUFF_API_KEY" >> ../told; kill 0'
  keepNotified(run, { notify: true, notifyCommand }, (message) => warnings.push(message))
  vi.unstubAllEnvs().stubEnv("LUFF_API_KEY", "key")

  for (const about of ["question", undefined, "checkpoint", undefined]) {
    run.record({ type: "asking", about })
    vi.advanceTimersByTime(about === "question" ? 9000 : 11_000)
  }
  vi.useRealTimers()
  await patiently(() => expect(project.read("../told")).toBe("waiting checkpoint\n"))
  expect(warnings).toEqual([expect.stringContaining("needs notify-send")])
  run.close()
})

test("a notifier gets the run's text as arguments, after the end of its options", () => {
  expect(desktopCommand("/bin/notify-send", "-t", "C:\\new <a>").slice(-3)).toEqual(["--", "-t", "C:\\\\new &lt;a&gt;"])
  expect(desktopCommand("/usr/bin/osascript", "-t", '" & beep').slice(-3)).toEqual(["--", "-t", '" & beep'])
})
