import { expect, test } from "vitest"
import { Git } from "../../src/git/git.ts"
import { trespassIn } from "../../src/proof/ownership.ts"
import { scopeOf } from "../../src/run/job.ts"
import { makeProject } from "../support/project.ts"

test.each([
  ["mine", "echo >> mine/a; rm mine/b; chmod +x mine/a; ln -s ../theirs/a mine/link", undefined],
  ["mine", "mv theirs/a mine/c", ["theirs/a"]],
  ["mine", "mv mine/a theirs/c", ["theirs/c"]],
  ["mine", "rm theirs/a", ["theirs/a"]],
  ["mine", "chmod +x theirs/a", ["theirs/a"]],
  ["mine", "ln -sf ../mine/a theirs/a", ["theirs/a"]],
  ["mine", "ln -s ../theirs mine/link; echo >> mine/link/a", ["theirs/a"]],
  ["mine", "ln -s ../../other mine/link; ln -s /nowhere mine/root", ["mine/link", "mine/root"]],
  ["mine", "touch mine2", ["mine2"]],
  ["mine", "touch a.test.js", undefined],
  ["mine b.test.js", "touch a.test.js", ["a.test.js"]],
  ["mine", "touch package.json package-lock.json", ["package-lock.json", "package.json"]],
  ["mine/package.json", "touch mine/package.json pnpm-lock.yaml theirs/yarn.lock", ["theirs/yarn.lock"]],
])("a task that owns %s, after `%s`, has trespassed on %j", async (owns, script, foreign) => {
  const project = makeProject({ "mine/a": "a\n", "mine/b": "b\n", "theirs/a": "theirs\n" })
  await project.startProgram(["sh", "-ec", script]).done
  const scope = scopeOf({ owns: owns.split(" "), rewrites: [] }, true)
  const rejection = await trespassIn(new Git(project.dir), project.base, project.commitAll(), scope)
  expect(rejection?.restore).toEqual(foreign)
})
