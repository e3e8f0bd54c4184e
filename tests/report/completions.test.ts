import { join } from "node:path"
import { expect, test } from "vitest"
import { completionOf } from "../../src/cli/complete.ts"
import { createProgram } from "../../src/cli/program.ts"
import { findProgram } from "../../src/system/programs.ts"
import { shellQuote } from "../../src/system/text.ts"
import { LUFF, makeProject } from "../support/project.ts"
import { openProgram } from "../support/terminal.ts"
import { writtenRun } from "./journal.ts"

function offered(line, program = createProgram()) {
  const { candidates, takes } = completionOf(program, line.split(" "))
  return takes ?? candidates.map(({ word }) => word).join(" ")
}

test.each([
  ["comp", "completions"],
  ["__", ""],
  ["--model status stat", "status"],
  ["--model qwen3 : 8b stat", "status"],
  ["status --model-url = http : //a : 80/v1 ", "run"],
  ["help comp", "completions"],
  ["memory for", "forget"],
  ["memory list --js", "--json"],
  ["status --wa", "--watch"],
  ["status --att", ""],
  ["status --watch ", "run"],
  ["status 3 ", ""],
  ["claim 2 --run ", "run"],
  ["run --plan ", "file"],
  ["run --plan=a", "file"],
  ["run --plan = a", "file"],
  ["run --plan =", "file"],
  ["report -o ", "file"],
  ["run --check ", ""],
  ["run -- --pl", ""],
  ["completions ", "bash zsh fish"],
])("after `luff %s` comes %j", (line, expected) => expect(offered(line)).toBe(expected))

test("a new command and its options are completed by themselves", () => {
  const program = createProgram()
  program.command("zigzag").option("--zip").argument("[run]")
  expect(["zi", "zigzag --z", "zigzag "].map((line) => offered(line, program))).toEqual(["zigzag", "--zip", "run"])
})

const SHELLS = {
  bash: (file) => ["bash", "--noprofile", "--rcfile", file],
  zsh: () => ["zsh", "--no-globalrcs"],
  fish: () => ["fish"],
}
const PLACES = { bash: "luff.bash", zsh: ".zfunc/_luff", fish: ".config/fish/completions/luff.fish" }

test.each(Object.keys(SHELLS).filter((shell) => process.env.CI || findProgram(shell)))(
  "%s completes a command, a run and a file",
  async (shell) => {
    const project = makeProject({ "my plan.md": "" })
    writtenRun(project, "12-add-slugs-ab12")
    project.put("../bin/luff", `#!/bin/sh\nexec ${[process.execPath, LUFF].map(shellQuote).join(" ")} "$@"\n`, 0o755)
    project.put(join(project.home, ".zshrc"), "fpath+=~/.zfunc; autoload compinit; compinit -uD\n")
    // Or fish would read every manual page in the background.
    project.put(join(project.home, ".local/share/fish/generated_completions/none"), "")
    const file = project.put(join(project.home, PLACES[shell]), (await project.luff("completions", shell)).stdout)
    const terminal = openProgram(project, SHELLS[shell](file), { PATH: `${project.root}/bin:${project.env.PATH}` })

    terminal.type("luff --model a:b repo\t1\t--output=my\t")
    await terminal.shows(String.raw`luff --model a:b report 12-add-slugs-ab12 --output=my\ plan.md`)
  },
)
