import { lstatSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { changedPaths } from "../git/history.ts"
import type { Worktree } from "../git/worktree.ts"
import { inFolder, updateCommands } from "../plan/detect.ts"
import { describeEvidence, passed } from "../proof/evidence.ts"
import { clip } from "../system/text.ts"
import type { BuildContext } from "./context.ts"

/**
 * A builder has no network, so luff installs what it adds to a manifest. The returned function does that for whatever
 * changed since its last call, or in the commit `work`, and says how it went.
 */
export function installerFor(
  { plan, prover }: BuildContext,
  tree: Worktree,
  base: string,
): (work?: string) => Promise<string> {
  const updates = updateCommands(plan.setup)
  const installed = new Map<string, string>()
  return async (work) => {
    if (updates.size === 0) return ""
    const commands = new Set<string>()
    for (const path of await (work ? changedPaths(tree.git, base, work) : tree.changed())) {
      const command = updates.get(basename(path))
      if (!command || !lstatSync(join(tree.path, path), { throwIfNoEntry: false })?.isFile()) continue
      const wanted = dependenciesIn(path, readFileSync(join(tree.path, path), "utf8"))
      const had =
        installed.get(path) ??
        dependenciesIn(path, (await tree.git.maybe(["cat-file", "blob", `${base}:${path}`])) ?? "")
      // A package that set-up enters has its own lockfile.
      const enter = inFolder(dirname(path), "")
      if (wanted !== had) commands.add(plan.setup.some((each) => each.startsWith(enter)) ? enter + command : command)
      installed.set(path, wanted)
    }
    const outcomes: string[] = []
    for (const command of commands) {
      const run = await prover.runner.execute(tree, {
        kind: "setup",
        command,
        commit: base,
        variant: "with the builder's manifest",
      })
      outcomes.push(
        passed(run) ? "The dependencies are installed." : `${describeEvidence(run)}:\n${clip(run.output, 1500)}`,
      )
    }
    return outcomes.join("\n")
  }
}

function dependenciesIn(path: string, manifest: string): string {
  if (basename(path) !== "package.json") return manifest.trim()
  return (
    manifest
      .match(/"\w*[dD]ependencies"\s*:\s*\{[^}]*\}/g)
      ?.join("")
      .replace(/\s/g, "") ?? ""
  )
}
