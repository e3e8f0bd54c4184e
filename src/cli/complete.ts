import type { Argument, Command, Option } from "commander"

export interface Candidate {
  word: string
  meaning: string
}

export interface Completion {
  /** What has been typed of the word, or of the value in `--flag=value`. */
  prefix: string
  candidates: Candidate[]
  /** A kind of value that the program's definition cannot list. */
  takes?: "run" | "file"
}

/** What may stand in place of the last word, read from the definition of the commands. */
export function completionOf(program: Command, typed: string[]): Completion {
  // Bash makes three words of `--flag=value`, and of `qwen3:8b`.
  const whole = typed.join("\n").replace(/\n([:=])(\n|$)/g, "$1")
  const words = whole.split("\n").flatMap((word) => /^(--[^=]+)=(.*)$/.exec(word)?.slice(1) ?? [word])
  const prefix = words.pop() ?? ""
  const { command, awaited, operands, isPastOptions, isHelp } = read(program, words)
  const offer = (candidates: Candidate[], takes?: Completion["takes"]): Completion => ({
    prefix,
    candidates: candidates.filter(({ word }) => word.startsWith(prefix)),
    takes,
  })
  const valuesOf = ({ argChoices = [] }: Argument | Option, name: string): Completion =>
    offer(
      argChoices.map((word) => ({ word, meaning: "" })),
      name === "run" ? "run" : /file|path|folder|dir/.test(name) ? "file" : undefined,
    )

  if (awaited) return valuesOf(awaited, /[<[](.*)[>\]]/.exec(awaited.flags)?.[1] ?? "")
  const help = command.createHelp()
  if (prefix.startsWith("-") && !isPastOptions) {
    const options = lineage(command).flatMap((each) => help.visibleOptions(each))
    const byFlag = new Map(options.map(({ long, short, description }) => [long ?? short ?? "", description]))
    return offer([...byFlag].map(([word, meaning]) => ({ word, meaning })))
  }
  const commands = operands === 0 ? help.visibleCommands(command) : []
  if (commands.length > 0 || isHelp)
    return offer(commands.map((each) => ({ word: each.name(), meaning: each.description() })))
  const last = command.registeredArguments.at(-1)
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined)
  return argument ? valuesOf(argument, argument.name()) : offer([])
}

interface Place {
  command: Command
  /** The option whose value comes next. */
  awaited?: Option
  operands: number
  isPastOptions: boolean
  isHelp: boolean
}

function read(program: Command, words: string[]): Place {
  const place: Place = { command: program, operands: 0, isPastOptions: false, isHelp: false }
  for (const word of words) {
    const { command, awaited, operands, isPastOptions } = place
    const named = command.commands.find((each) => each.name() === word || each.aliases().includes(word))
    if (awaited) place.awaited = undefined
    else if (word === "--") place.isPastOptions = true
    else if (word.startsWith("-") && !isPastOptions)
      place.awaited = lineage(command)
        .flatMap((each) => each.options)
        .find(({ long, short, required }) => required && (word === long || word === short))
    else if (named && operands === 0) place.command = named
    else if (word === "help" && operands === 0 && command.commands.length > 0) place.isHelp = true
    else place.operands++
  }
  return place
}

function lineage(command: Command): Command[] {
  return [command, ...(command.parent ? lineage(command.parent) : [])]
}
