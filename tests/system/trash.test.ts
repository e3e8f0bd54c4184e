import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test, vi } from "vitest"
import { emptyTrash, moveToTrash } from "../../src/system/trash.ts"
import { scratchFolder } from "../support/project.ts"

test("a folder is gone from its place at once, and then from the trash, with what an earlier luff left there", async () => {
  const root = scratchFolder()
  const [tree, trash, kept] = ["my tree", "trash", "kept"].map((name) => join(root, name))
  for (const folder of [join(tree, "modules"), join(trash, "earlier"), kept]) mkdirSync(folder, { recursive: true })
  for (const folder of [join(tree, "modules"), kept]) writeFileSync(join(folder, "file"), "")
  chmodSync(join(tree, "modules"), 0o500)
  symlinkSync(kept, join(tree, "link"))

  moveToTrash(tree, trash)
  moveToTrash(tree, trash)
  expect([existsSync(tree), readdirSync(trash).length]).toEqual([false, 2])
  await emptyTrash(trash)
  await vi.waitFor(() => expect(readdirSync(trash)).toEqual([]), 10_000)
  expect(readdirSync(kept)).toEqual(["file"])
})
