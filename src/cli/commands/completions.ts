import type { Command } from "commander"
import { findRepository } from "../../git/repository.ts"
import { listRuns, readRun } from "../../run/store.ts"
import { headline, printable } from "../../system/text.ts"
import { type Candidate, completionOf } from "../complete.ts"
import type { Flags, Status } from "../flags.ts"
import type { SHELLS } from "../groups/watching.ts"
import { print } from "../output.ts"

const OFFERED_RUNS = 30

/**
 * Each script asks `luff __complete`, so an installed copy never goes out of date. The answer is a candidate and its
 * meaning on each line, or the one line `:files`.
 */
const SCRIPTS: Record<(typeof SHELLS)[number], string> = {
  bash: `_luff() {
  local word
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    if [[ $word == :files ]]; then compopt -o default; else COMPREPLY+=("$word"); fi
  done < <(luff __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _luff luff`,
  zsh: `#compdef luff
_luff() {
  local -a found
  found=(\${(f)"$(luff __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  [[ $PREFIX == --*=* ]] && compset -P 1 '*='
  if [[ $found[1] == :files ]]; then _files; return; fi
  found=("\${(@)found/$'\\t'/:}")
  _describe -V luff found
}
if [[ $funcstack[1] == _luff ]]; then _luff "$@"; else compdef _luff luff; fi`,
  fish: `function __luff_complete
    set -l word (commandline -ct)
    set -l found (luff __complete -- (commandline -opc)[2..] "$word" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$word")
    if test "$found[1]" = :files
        set found (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$word"))
    end
    string join \\n -- "$flag"$found
end
complete -c luff -f -k -a '(__luff_complete)'`,
}

export async function completions(flags: Flags, shell?: string): Status {
  const script = SCRIPTS[shell as keyof typeof SCRIPTS]
  print(flags, { shell, script }, () => script)
  return 0
}

export async function complete(program: Command, words: string[]): Status {
  const { prefix, candidates, takes } = completionOf(program, words)
  const found = [...candidates, ...(takes === "run" ? await runsStartingWith(prefix) : [])]
  const lines = found.map(({ word, meaning }) => `${word}\t${headline(printable(meaning).replaceAll("\t", " "))}`)
  for (const line of takes === "file" ? [":files"] : lines) console.log(line)
  return 0
}

async function runsStartingWith(prefix: string): Promise<Candidate[]> {
  const repository = await findRepository(process.cwd())
  if (!repository) return []
  // Bash puts a candidate on the command line as it is.
  const ids = listRuns(repository).filter((id) => id.startsWith(prefix) && /^[\w-]+$/.test(id))
  return ids.slice(0, OFFERED_RUNS).map((word) => {
    try {
      const { state, plan, request } = readRun(repository, word)
      return { word, meaning: `${state}: ${plan?.title ?? request}` }
    } catch {
      return { word, meaning: "its journal cannot be read" }
    }
  })
}
