/** The commands that count as luff's own checks and packaging. */

const EVERYTHING = [".ci/run", "./.ci/run"]

export const CHECK_SCRIPTS = ["test", "lint", "typecheck"]

export const PACKAGING = ["npm pack --dry-run", "npm pack", ...scriptCommands("test:install")]

export function scriptCommands(name: string): string[] {
  return [...(name === "test" ? ["npm test"] : []), `npm run ${name}`, ...EVERYTHING]
}

/**
 * Whether a shell line can succeed only if one of the commands did, whole and at the project's root. So it is a plain
 * chain of `&&` among npm commands: a filter, a pipe, `|| true`, `cd` or `exit` does not count.
 */
export function runsOneOf(line: string, commands: string[]): boolean {
  const chain = line.split("&&").map((part) =>
    part
      .trim()
      .split(/[ \t]+/)
      .filter((word) => !/^(-s|--silent|--json)$/.test(word))
      .join(" "),
  )
  const isPlain = (command: string): boolean => /^np[mx] [\w ./:=@-]+$/.test(command) || EVERYTHING.includes(command)
  return chain.every(isPlain) && chain.some((command) => commands.includes(command))
}
