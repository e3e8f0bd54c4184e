import { basename, dirname, join } from "node:path"
import { readText, writeAtomically } from "../../system/files.ts"
import { findProgram } from "../../system/programs.ts"
import { shellQuote } from "../../system/text.ts"
import { ownBuildFolders } from "./build-folders.ts"
import { dropProgram, type EnvironmentRules } from "./environment.ts"
import { arrange, type Mount, mountArguments } from "./mounts.ts"
import { absoluteProgram, ISOLATION, KERNEL_FILES } from "./support.ts"

export interface Confinement {
  mounts: Mount[]
  emptyFile: string
  /** The folder that is /tmp inside. */
  temp: string
  variables: Record<string, string>
  rules: Omit<EnvironmentRules, "replaced">
  /** Shell lines to run inside, before the command. */
  start: string[]
  /** The words that apply memory and CPU limits. */
  limits: string[]
}

/** Writes the program that runs commands. It is named after the real shell, because OpenCode picks a parser by that. */
export function writeLauncher(folder: string, devShell: string | undefined, confinement?: Confinement): string {
  const shell = findProgram("bash") ?? "/bin/sh"
  const enter = `exec ${devShell ? `env ${devShell} ` : ""}${shellQuote(shell)} "$@"`
  const launcher = join(folder, basename(shell))
  const text = ["#!/bin/sh", ...(confinement ? confine(enter, confinement) : [...ownBuildFolders(), enter]), ""].join(
    "\n",
  )
  // Each command asks for its launcher, and a write waits for the disk.
  if (readText(launcher) !== text) writeAtomically(launcher, text, 0o700)
  return launcher
}

function confine(enter: string, confinement: Confinement): string[] {
  const { emptyFile, temp, variables, rules, start, limits } = confinement
  const mounts = arrange([{ kind: "write", path: "/tmp", source: temp }, ...confinement.mounts])
  const words = (...list: string[]): string => list.map(shellQuote).join(" ")
  const steps = [
    [absoluteProgram("bwrap"), ...ISOLATION, ...(rules.network ? ["--share-net"] : []), ...KERNEL_FILES],
    ...mountArguments(mounts, emptyFile),
    ...Object.entries(variables).map((variable) => ["--setenv", ...variable]),
  ]
  // An earlier command may have left a link where a mount goes, and older versions of bubblewrap would follow it.
  const inTemp = mounts.filter(({ path }) => dirname(path) === "/tmp").map(({ path }) => join(temp, basename(path)))
  return [
    "set -ef",
    "cd -P .",
    ...inTemp.map((path) => `[ ! -L ${words(path)} ] || ${words(absoluteProgram("rm"), path)}`),
    `luff_dropped=$(${words(absoluteProgram("awk"))} ${dropProgram({ ...rules, replaced: Object.keys(variables) })})`,
    "IFS='\n'",
    // Dropped before bubblewrap starts: its own environment can be read from inside, in /proc/1.
    `exec ${words(...limits, absoluteProgram("env"))} $luff_dropped \\`,
    ...steps.map((step) => `  ${words(...step)} \\`),
    `  --chdir "$PWD" -- ${words("/bin/sh", "-c", [...start, enter].join("\n"), "sh")} "$@"`,
  ]
}
