import * as fc from "fast-check"
import { expect, test } from "vitest"
import { classify } from "../../../src/guard/shell/classify.ts"
import { shellQuote } from "../../../src/system/text.ts"
import { ROOT } from "./commands.ts"
import { TABLE } from "./table.ts"

const SEEDED = { seed: 20_270_102, numRuns: 2000 }

const actors = fc.constantFrom("worker" as const, "user" as const)
const denied = actors.chain((actor) =>
  fc.constantFrom(...TABLE.filter((row) => row[actor] === "deny").map(({ command }) => ({ command, actor }))),
)

const PREFIXES = [
  ...["", "A=1", "env -i A=1", "nice -n 5", "timeout -s KILL 5", "nohup", "time", "command", "exec", "setsid"],
  ...["stdbuf -oL", "npx --yes", "xargs -n1", "uv run", "pnpm exec", "nix develop -c", "flock lock"],
]
const wrappers = fc.constantFrom<(command: string) => string>(
  ...PREFIXES.map((prefix) => (command: string) => `${prefix} bash -ec ${shellQuote(command)}`),
  (command) => `eval ${shellQuote(command)}`,
  (command) => `sh <<< ${shellQuote(command)}`,
  (command) => `printf %s ${shellQuote(command)} | sh`,
  (command) => `find . -maxdepth 0 -exec sh -c ${shellQuote(command.replaceAll("{}", "{''}"))} \\;`,
  (command) => `( ${command}\n)`,
  (command) => `{ ${command}\n} 2>&1 | cat`,
  (command) => `echo "$( ${command}\n)"`,
  (command) => `cat <( ${command}\n)`,
  (command) => `true && ${command}`,
  (command) => `if true; then ${command}\nfi`,
  (command) => `for n in 1; do ${command}\ndone`,
  (command) => `wrapped() { ${command}\n}; wrapped`,
)

test("any text gets a decision, and a worker is never asked", async () => {
  const words = TABLE.flatMap((row) => row.command.split(" "))
  const soup = fc.array(fc.constantFrom(...words), { maxLength: 12 }).map((some) => some.join(" "))
  const property = fc.property(fc.oneof(soup, fc.string({ unit: "binary" }), fc.string()), actors, (command, actor) => {
    const decision = classify(command, { root: ROOT, actor })
    if (actor === "worker") expect(decision.effect).not.toBe("ask")
    if (decision.effect !== "allow") expect(decision.reason).toMatch(/^.{10,140}\. [A-Z].{5,80}\.$/su)
  })
  await fc.assert(property, SEEDED)
})

test("a denied command stays denied inside any wrappers", async () => {
  const property = fc.property(
    denied,
    fc.array(wrappers, { minLength: 1, maxLength: 3 }),
    ({ command, actor }, all) => {
      const wrapped = all.reduce((inner, wrap) => wrap(inner), command)
      expect(classify(wrapped, { root: ROOT, actor }).effect, wrapped).toBe("deny")
    },
  )
  await fc.assert(property, SEEDED)
})

test("a denied command is allowed as quoted text", async () => {
  const property = fc.property(denied, fc.constantFrom("echo", "grep -rn", "rg -e"), ({ command, actor }, program) => {
    expect(classify(`${program} ${shellQuote(command)} docs`, { root: ROOT, actor })).toEqual({ effect: "allow" })
  })
  await fc.assert(property, SEEDED)
})
