import { expect, test } from "vitest"
import { sharedCrew } from "../support/crew.ts"
import { call, steps, write } from "../support/model.ts"
import { BLOG } from "../support/project.ts"

const crew = sharedCrew({ ...BLOG, "AGENTS.md": "Indent with tabs.\n" })

test("a specialist has its own prompt and tools, and stays in the project", async () => {
  const { text, requests } = await crew.run("/consult debugger why?", {
    debugger: steps(write("a.txt", "a"), write(".git/x", "a"), "Because."),
  })
  expect(text).toBe("Because.")
  expect(requests[0].tools).toEqual(["edit", "glob", "grep", "obs_recall", "read", "shell", "write"])
  expect(requests[0].system).toContain("Indent with tabs.")
  expect([crew.project.has("a.txt"), crew.project.has(".git/x")]).toEqual([true, false])
})

test("the primary agent hands work over", async () => {
  const { results } = await crew.run("help", {
    luff: steps(call("delegate", { to: "debugger", task: "why?" }), "Done."),
    debugger: "Because.",
  })
  expect(results[0]).toContain("Because.")
})
